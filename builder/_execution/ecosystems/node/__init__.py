"""JavaScript and TypeScript: npm, pnpm or yarn, and the project's own test framework."""

import re
from collections.abc import Iterable

from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.node import builds, dependencies, interpreter
from builder._execution.ecosystems.node.frameworks import WARM, Launch, launch_of
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.managers import indexes
from builder._execution.ecosystems.node.packages import SCRIPT, Packages
from builder._execution.ecosystems.node.runner import NodeRunner
from builder._execution.ecosystems.node.selections import by_title, whole_files
from builder._execution.sandbox import View
from builder._records import digest

__all__ = ["LANGUAGES", "NAME", "indexes", "owns", "set_up"]

NAME = "node"
LANGUAGES: tuple[str, ...] = ("javascript", "typescript", "tsx")
_CHOOSE_BY_TITLE = ("vitest", "jest", "mocha", "lab", "uvu", "node:test")
# Tools whose own demands on Node.js count, since the tests cannot run without them.
_TOOLS = ("vite", "jsdom", "eslint", "typescript", "tsx", "tsdown", "rolldown", "@babel/core")


def owns(project: Project) -> bool:
    return bool(SCRIPT.search(project.sources[0]))


def set_up(project: Project) -> Runner:
    packages = Packages(project.checkout)
    selections = whole_files(project, packages)
    files = dict.fromkeys(path for each in selections for path in each.files)
    launches = {path: launch_of(path, packages) for path in files}
    around = [each for path in (*project.sources, *launches) for each in packages.around(path)]
    needed = packages.with_local_dependencies(around)

    required = [text for each in dict.fromkeys(around) for text in interpreter.required_by(each)]
    preferred = [text for each in around for text in interpreter.preferred_by(each, project)]
    preferred += _demands(launches.items(), Imports(packages))
    node = interpreter.choose(project, required, preferred)
    installations = dependencies.installed(project, packages, needed, node)
    tools = {*_TOOLS, *(launch.framework for launch in launches.values())}
    manifests = [each.manifest_of(name) for each in installations for name in sorted(tools)]
    preferred += [text for each in manifests for text in interpreter.required_by(each)]
    if not node.satisfies(preferred):
        node = interpreter.choose(project, required, preferred)
        installations = dependencies.installed(project, packages, needed, node)
    dependencies.link(packages, needed, installations)

    typescript = next(
        (str(each.manifest["version"]) for each in manifests if each.name == "typescript"), ""
    )
    build = [
        step
        for each in dict.fromkeys(launches.values())
        for step in builds.candidates(each, needed, typescript)
    ]
    view = node.view | View({each.mount: each.folder for each in installations})
    if all(launch.framework in _CHOOSE_BY_TITLE for launch in launches.values()):
        selections = by_title(project, selections) + selections
    runner = NodeRunner(project, packages, selections, launches, list(dict.fromkeys(build)), view)
    runner.environment = digest(str(node.version), [each.folder.name for each in installations])
    return runner


def _demands(launches: Iterable[tuple[str, Launch]], imports: Imports) -> Iterable[str]:
    for path, launch in launches:
        if launch.framework == "node:test":
            yield ">=20.16"  # For the full name of a test.
        words = " ".join([*launch.node_options, *launch.options, *dict(launch.variables).values()])
        has_loader = re.search(r"(^| )(-r|--require|--import|--(experimental-)?loader)\b", words)
        is_plain = launch.framework not in (*WARM, "mocha", "ava", "tap", "lab") and not has_loader
        is_typed = is_plain and any(each.endswith("ts") for each in imports.reached_from([path]))
        if is_typed or re.search("(strip|transform)-types", words):
            yield ">=22.18"  # Node.js itself reads the TypeScript.
