"""The part of a project's build that its tests need."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from builder._execution.ecosystems.node.frameworks import NAMES, Launch
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.packages import Package
from builder._execution.ecosystems.node.scripts import Step, package_variables, steps

_SCRIPTS = ("build", "compile", "prepare", "prepack", "prepublishOnly")
_IRRELEVANT = re.compile(
    r"lint|prettier|biome|husky|git-hooks|\b(docs?|man|readme|size|format|xo|standard|tsd|attw)\b"
    r"|--noEmit|--emitDeclarationOnly|dts-|typedoc|api-extractor"
    r"|^(yarn|npm|pnpm)( install| i| ci)?$"
    r"|^(cd|lerna|turbo|nx) |pnpm (-r|--filter)|--workspaces"
)
_OUTPUT = re.compile(r"(^|/)(dist|build|lib|out|cjs|esm)/")


class BuildStep(NamedTuple):
    package: Package
    text: str
    variables: tuple[tuple[str, str], ...]


def candidates(launch: Launch, needed: Sequence[Package], typescript: str) -> list[BuildStep]:
    """The builds of the packages needed, and whatever precedes the tests in their script."""
    found = []
    for package in needed:
        own = list(_before_tests(launch)) if package is launch.package else []
        own += next(filter(None, (steps(package, each) for each in build_scripts(package))), [])
        for step in own:
            if is_relevant(step) and not _is_test(step):
                variables = package_variables(package) | dict(step.variables)
                found.append(BuildStep(package, _text(step, typescript), tuple(variables.items())))
    return list(dict.fromkeys(found))


def build_scripts(package: Package) -> list[str]:
    """The likeliest first. A project with no whole build may have parts, such as "build:node"."""
    whole = [name for name in _SCRIPTS if name in package.scripts]
    parts = [name for name in package.scripts if re.match(r"(build|compile)\W", name)]
    parts.sort(key=lambda name: not re.search("node|cjs|lib", name))
    return whole if whole[:1] in (["build"], ["compile"]) else parts + whole


def is_relevant(step: Step) -> bool:
    return not _IRRELEVANT.search(step.script) and not _IRRELEVANT.search(step.text)


def _before_tests(launch: Launch) -> Iterator[Step]:
    for step in steps(launch.package, launch.script):
        if _is_test(step):
            return
        yield step


def _is_test(step: Step) -> bool:
    return step.program in (*NAMES, "_mocha", "borp") or "--test" in step.words


def _text(step: Step, typescript: str) -> str:
    """Without a package manager in front, since pnpm and yarn are not there when tests run."""
    text = re.sub(r"^(npx|(yarn|pnpm)( run| exec)?) (-\S+ )*", "", step.text)
    if step.program != "tsc" or set(text) & set("|>"):
        return text
    # Checking types takes most of the time, and changes nothing in the output.
    can_skip_checks = [int(each) for each in re.findall(r"\d+", typescript)[:2]] >= [5, 6]
    return f"{text} --sourceMap --inlineSourceMap false" + " --noCheck" * can_skip_checks


def uses_committed_output(imports: Imports, tests: Sequence[str], source: str) -> bool:
    """Whether tests load a build that is kept in the repository, in place of its source."""
    imported = imports.reached_from(tests)
    folders = tuple({path[: found.end()] for path in imported if (found := _OUTPUT.search(path))})
    if not folders or _OUTPUT.search(source) or source in imported:
        return False
    # A folder that imports the source was not made from it, whatever it is called.
    return source not in imports.reached_from(imports.scripts_in(folders))
