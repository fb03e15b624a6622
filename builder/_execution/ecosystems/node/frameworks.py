"""Finds how a project runs one test file, and turns that into a command that reports to us."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from builder._execution.ecosystem import Request, Selection
from builder._execution.ecosystems.node.packages import Package, Packages, table
from builder._execution.ecosystems.node.scripts import Step, package_variables, steps
from builder._execution.exchange import REPORTERS

_OURS = f"{REPORTERS}/node"
# For each framework, the options that say how tests are loaded: with a value, and without.
_KEPT = {
    "vitest": ("-c --config -r --root --dir --environment --mode --pool", "--globals --dom"),
    "jest": ("-c --config --env --rootDir --preset --testRegex --testMatch", ""),
    "mocha": (
        "-r --require --import --loader --experimental-loader -u --ui --config --opts --file"
        " --compilers -n --node-option --extension -C --conditions",
        "--expose-gc --no-config --delay",
    ),
    "tape": ("-r --require", ""),
    "jasmine": ("--require", ""),
    "node:test": ("", ""),
    "ava": ("--config", ""),
    "tap": ("--node-arg", "--ts"),
    "lab": ("--require", ""),
    "uvu": ("-r --require", ""),
}
NAMES = tuple(_KEPT)
WARM = ("vitest", "jest")
# These are followed only through what they print.
TAP_OPTIONS = {
    "ava": ("--tap", "--serial"),
    "tap": ("--reporter=tap",),
}
# In place of a framework, for a test file that is a plain program.
NO_FRAMEWORK = "script"
_PROGRAMS = {"_mocha": "mocha", "ts-mocha": "mocha", "borp": "node:test", "vp": "vitest"}
_NODE_VALUES = "-r --require --import --loader --experimental-loader -C --conditions --env-file"
_NODE_FLAGS = re.compile(
    r"--(no-)?(experimental-(?!test-coverage|loader$)|harmony|expose[-_]|stack[-_]size=|max[-_]old"
    r"|strip-types|disallow-code|allow-natives|unhandled-rejections=)"
)
_INTERPRETERS = {
    "node": (),
    "tsx": ("--import", "tsx"),
    "ts-node": ("--require", "ts-node/register"),
    "babel-node": ("--require", "@babel/register"),
}
_IMPORT = re.compile(
    r"""(?:from|require\()\s*['"](?:@hapi/(?=lab)|@(?=jest/globals))?"""
    r"""(vitest|tape|node:test|ava|tap|lab|uvu|jest|mocha)(?:/globals)?['"]"""
)
_MOST_PATTERNS = 100
_PATTERN = re.compile(r"(?!-).*[/*].*|tests?|spec|src|.*\.[cm]?[jt]sx?")


@dataclass(frozen=True)
class Launch:
    """How the project starts its test framework."""

    framework: str
    package: Package
    node_options: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    # The script that does so.
    script: str = "test"

    def command(self, request: Request | None = None) -> list[str]:
        """A warm process is started without a request."""
        node = ["node", *self.node_options]
        if self.framework in TAP_OPTIONS:
            own = [self.framework, *self.options, *TAP_OPTIONS[self.framework]]
            return ["node", f"{_OURS}/tap.cjs", *own]
        if request is None:
            return [*node, f"{_OURS}/{self.framework}.cjs", *self.options]
        limit = round(request.test_seconds * 1000)
        if self.framework == "mocha":
            ours = ["--exit", "--full-trace", f"--timeout={limit}"]
            ours += ["--reporter", f"{_OURS}/mocha.cjs", "--require", f"{_OURS}/mocha.cjs"]
            files = [
                posixpath.relpath(f"/{path}", f"/{self.package.folder}")
                for path in request.selection.files
            ]
            return [
                "mocha",
                *self.node_options,
                *self.options,
                *ours,
                *(f"./{each}" for each in files),
            ]
        node += [*self.options, "--enable-source-maps"]
        if self.framework != "node:test":
            return [*node, f"{_OURS}/{self.framework}.cjs"]
        node += ["--test-force-exit", f"--test-reporter={_OURS}/node_reporter.cjs"]
        return [*node, *_name_patterns(request.selection), f"{_OURS}/node_test.cjs"]


def _name_patterns(selection: Selection) -> list[str]:
    """For node:test, which matches a test's own title. Only its words are compared."""
    titles = [test.partition("::")[2].rpartition(" > ")[2] for test in selection.tests]
    patterns = {re.sub(r"(?a)\W+", r"\\W+", each[:200]) for each in titles or selection.names}
    if len(patterns) > _MOST_PATTERNS:
        return []
    return [f"--test-name-pattern={each or '^'}" for each in sorted(patterns)]


def launch_of(path: str, packages: Packages) -> Launch:
    """The script that fits a test file best, or else the plain framework, or else none."""
    around = packages.around(path)
    imported = _IMPORT.search(packages.checkout.text(path))
    declared = [name.removeprefix("@hapi/") for each in around for name in each.dependencies]
    ranked = []
    for depth, package in enumerate(around):
        inside = posixpath.relpath(f"/{path}", f"/{package.folder}")
        for launch, words in _launches(package, packages):
            if not imported or launch.framework == imported[1]:
                is_main = launch.script == "test"
                ranked.append(((_misfit(inside, words), depth, not is_main), launch))
    if ranked:
        return min(ranked, key=lambda pair: pair[0])[1]
    framework = imported[1] if imported else next((n for n in NAMES if n in declared), NO_FRAMEWORK)
    home = next((each for each in around if framework in each.dependencies), around[0])
    needs_loader = framework not in WARM and path.endswith("ts") and "tsx" in declared
    options = _INTERPRETERS["tsx"] if needs_loader else ()
    return Launch(framework, home, options)


def _preloads(package: Package, packages: Packages) -> list[str]:
    """nyc is left out, but not the loaders that its settings name."""
    if not any("nyc" in script.split() for script in package.scripts.values()):
        return []
    settings = table(package.manifest.get("nyc"))
    for name in (".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml"):
        settings = packages.settings(package, name) or settings
    named = settings.get("require", [])
    modules = named if isinstance(named, list) else [named]
    return [word for module in modules for word in ("--require", str(module))]


def _launches(package: Package, packages: Packages) -> Iterator[tuple[Launch, Sequence[str]]]:
    preloads = _preloads(package, packages)
    for script in sorted(package.scripts, key=lambda name: ("test" not in name, len(name))):
        for step in steps(package, script):
            if launch := _launch(package, script, step):
                if launch.framework not in WARM:
                    launch = replace(launch, node_options=(*preloads, *launch.node_options))
                kept = {*launch.options, *launch.node_options}
                yield (
                    launch,
                    [w for w in step.words[1:] if w not in kept and "node_modules" not in w],
                )


def _launch(package: Package, script: str, step: Step) -> Launch | None:
    program, arguments, node_options = step.program, step.words[1:], list[str]()
    if program in _INTERPRETERS:
        starts = [
            index
            for index, word in enumerate(arguments)
            if "node_modules/" in word and _framework(word)
        ]
        end = starts[0] if starts else len(arguments)
        node_options = [*_INTERPRETERS[program], *_kept(arguments[:end], _NODE_VALUES, "")]
        program = arguments[end] if starts else "node:test" * ("--test" in arguments)
        arguments = arguments[end + 1 :]
    if not (framework := _framework(program)):
        return None
    if program == "ts-mocha":
        node_options += _INTERPRETERS["ts-node"]
    options = tuple(_kept(arguments, *_KEPT[framework]))
    variables = tuple((package_variables(package) | dict(step.variables)).items())
    return Launch(framework, package, tuple(node_options), options, variables, script)


def _framework(program: str) -> str:
    name = program.rpartition("/")[2].partition(".")[0]
    return name if name in NAMES else _PROGRAMS.get(name, "")


def _kept(arguments: Sequence[str], with_value: str, without: str) -> Iterator[str]:
    for index, word in enumerate(arguments):
        if word in with_value.split():
            yield from arguments[index : index + 2]
        elif word.partition("=")[0] in f"{with_value} {without}".split() or _NODE_FLAGS.match(word):
            yield word


def _misfit(path: str, words: Sequence[str]) -> bool:
    """Whether a command names files, and not this one."""
    patterns = [word.removeprefix("./").rstrip("/") for word in words if _PATTERN.fullmatch(word)]
    loose = [re.sub(r"\*\*/|\{.*?\}|[@+?]\(.*?\)", "*", each) for each in patterns]
    return bool(loose) and not any(fnmatchcase(path, f"{each}*") for each in loose)
