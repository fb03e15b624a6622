"""Every limit on what is read. docs/limits.md says what happens past each."""

FILE_BYTES = 2_000_000
# Levels of syntax within one function. The rest of its file may nest deeper.
NESTING = 150
# Files of any kind that one commit changes.
COMMIT_FILES = 200
FUNCTION_LINES = 400
# A bigger change is a rewrite, in which no line can be called the faulty one.
FIX_SOURCE_FILES = 4
FIX_FUNCTIONS = 3
FIX_LINES = 40

CLONE_SECONDS = 1800
REPOSITORY_SECONDS = 3600

PROMPT_CHARACTERS = 16_000
HARD_PROMPT_CHARACTERS = 200_000
