"""Every limit on what is read. docs/limits.md says what happens past each."""

FILE_BYTES = 2_000_000
# Levels of syntax within one function. The rest of its file may nest deeper.
NESTING = 150
# Files of any kind that one commit changes.
COMMIT_FILES = 200
# Files and folders at one commit.
TREE_ENTRIES = 500_000
# What git may use to list one commit's changes: room for TREE_ENTRIES of them. Linux only.
DIFF_MEMORY_BYTES = 400_000_000
LICENSE_BYTES = 200_000
MESSAGE_BYTES = 20_000
FUNCTION_LINES = 400
# A bigger change is a rewrite, in which no line can be called the faulty one.
FIX_SOURCE_FILES = 4
FIX_FUNCTIONS = 3
FIX_LINES = 40
# A larger commit is not kept for its tests to untangle.
TANGLED_FILES = 10
TANGLED_HUNKS = 40
# The tests vouch for each function of an untangled fix, so it may have more than another.
UNTANGLED_FUNCTIONS = 6

# One packed file of a corpus or benchmark.
UNPACKED_BYTES = 10_000_000_000
ARCHIVE_DEPTH = 5

CLONE_SECONDS = 1800
# How long a server may send nothing.
SILENCE_SECONDS = 30
# How long a Dask scheduler may take to answer, and then to have a worker.
SCHEDULER_SECONDS = 20
# Work on one commit, or on one defect's questions.
STEP_SECONDS = 300
# Work on one repository's commits in one run, summed over the workers.
REPOSITORY_SECONDS = 3600

PROMPT_CHARACTERS = 16_000
RUN_PROMPT_CHARACTERS = 28_000
REVIEW_PROMPT_CHARACTERS = 32_000
HARD_PROMPT_CHARACTERS = 100_000
# A variation's code, and what it shows.
VARIATION_CHARACTERS = 1000
VARIATION_RESULT_CHARACTERS = 300
# What one cell of a grid shows, and the project's code that a grid needs.
SHOWN_CHARACTERS = 2000
GRID_CODE_CHARACTERS = 80_000
# A step is a line of Python that runs, or about as much JavaScript. One cell's, and all those of
# one defect's search for grids.
CELL_STEPS = 200_000
GRID_STEPS = 600_000_000
# One run of variations or of grids. It stops only what would never end.
SCENARIO_SECONDS = 120
HARD_PROMPT_LINES = 2000

# One sandboxed command of `verify`, with all the processes that it starts.
INSTALL_SECONDS = 1200
TEST_SECONDS = 300
BUILD_SECONDS = 900
# One test within such a command, where its runner can stop one.
ONE_TEST_SECONDS = 30
# A version other than the fix gets a multiple of the fix's time, and on top of that so much for
# all its tests, for one test, or at least for a recipe's command, which may build too.
MUTANT_FACTOR = 5
MUTANT_SECONDS = 10
MUTANT_TEST_SECONDS = 1
# The crafted mutants that are run for one defect; fewer where each has to be compiled.
MUTANTS = 72
COMPILED_MUTANTS = 24
RECIPE_SECONDS = 60
SANDBOX_MEMORY_BYTES = 4_000_000_000
SANDBOX_DISK_BYTES = 4_000_000_000
SANDBOX_OUTPUT_BYTES = 20_000_000
SANDBOX_PROCESSES = 500
# The cache of environments, and the free space below which even recent ones are removed.
ENVIRONMENTS_BYTES = 20_000_000_000
SPARE_DISK_BYTES = 4_000_000_000
# What the proof of one defect records.
PROOF_TESTS = 50
FAILURE_CHARACTERS = 2000
