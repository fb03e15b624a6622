"""Runs the commands that builder.toml gives for a repository, and reads their JUnit XML."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from builder import _limits
from builder._errors import BuilderError
from builder._execution import sandbox
from builder._execution.checkout import ROOT, find
from builder._execution.ecosystem import Project, Request, Runner, Selection
from builder._execution.ecosystems import every_index
from builder._execution.environments import install
from builder._execution.failures import last_words
from builder._execution.reports import Report, read_junit, summarise
from builder._execution.sandbox import View
from builder._execution.selection import usual_selections
from builder._records import Recipe

_HOME = "/env/home"
_MANIFEST = re.compile(
    r"(.*/)?(go\.(mod|sum)|Cargo\.(toml|lock)|pom\.xml|.*\.(gradle(\.kts)?|[cf]sproj|props|gemspec)"
    r"|libs\.versions\.toml|Gemfile(\.lock)?|composer\.(json|lock)|CMakeLists\.txt|meson\.build"
    r"|vcpkg\.json|conanfile\..*|package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|pyproject\.toml"
    r"|setup\.(py|cfg)|.*requirements.*\.txt)"
)
# From here up, a shell's exit status means a missing command or a signal.
_NOT_RUN = 126


class _Commands(Runner):
    def __init__(self, recipe: Recipe, project: Project, view: View, environment: str) -> None:
        self.recipe, self.project, self.checkout = recipe, project, project.checkout
        self.view, self.environment = view, environment

    def selections(self) -> list[Selection]:
        return [each for each in usual_selections(self.project) if not each.names + each.mentions]

    def run(self, request: Request) -> Report:
        for path in find(self.checkout.folder, self.recipe.results):
            with suppress(PermissionError):
                (self.checkout.folder / path).unlink()
        if find(self.checkout.folder, self.recipe.results):
            return Report(lost="an earlier report cannot be removed")
        # Paths are arguments, never part of the command's text.
        files = [f"./{path}" for path in request.selection.files]
        command = ["sh", "-c", self.recipe.test, "sh", *files]
        # The command may build too, and a build that takes longer than the last is no hang.
        seconds = max(request.seconds, _limits.RECIPE_SECONDS)
        ended = sandbox.run(command, self.view, seconds=seconds, folder=ROOT)
        if ended.exceeded:
            return summarise([], ended)
        reports = find(self.checkout.folder, self.recipe.results)
        try:
            events = [each for path in reports for each in read_junit(self.checkout.text(path))]
        except ElementTree.ParseError as error:
            return Report(lost=f"{self.recipe.results} is not XML ({error})")
        if events:
            return summarise(events, ended)
        cause = last_words(ended.output) or f"exit status {ended.code}"
        if 0 < ended.code < _NOT_RUN:
            return Report(load_error=cause, output=ended.output)
        lost = cause if ended.code else f"no test is in {self.recipe.results}"
        return Report(lost=lost, output=ended.output)


def check_recipe(recipe: Recipe) -> None:
    pattern = PurePosixPath(recipe.results)
    misplaced = any("**" in part and part != "**" for part in pattern.parts)
    if not pattern.parts or pattern.is_absolute() or ".." in pattern.parts or misplaced:
        raise BuilderError(f"`results` must name files within the checkout: {recipe.results!r}")
    if not recipe.test.strip() or "\0" in recipe.test + recipe.install + recipe.results:
        raise BuilderError("`test` and `install` must be shell commands.")
    for tool in map(Path, recipe.tools):
        if not sandbox.shown(tool).readable:
            raise BuilderError(f"`tools` names {tool}, which does not exist.")


def set_up(project: Project, recipe: Recipe) -> Runner:
    checkout = project.checkout
    programs = (*(f"{tool}/bin" for tool in recipe.tools), f"{_HOME}/bin")
    view = sandbox.shown(*map(Path, recipe.tools)) | checkout.view | View(programs=programs)
    if not recipe.install:
        return _Commands(recipe, project, view, "recipe")
    view |= View(variables={"HOME": _HOME})
    known = checkout.paths()

    def build(folder: Path) -> None:
        (folder / "home").mkdir()
        settings, indexes = every_index()
        writable = View(writable={_HOME: folder / "home"})
        indexes = [*indexes, *recipe.indexes]
        install(["sh", "-c", recipe.install], view | settings | writable, ROOT, indexes)
        checkout.export_new(known, folder / "generated")

    manifests = {path: checkout.text(path) for path in known if _MANIFEST.fullmatch(path)}
    key = ["recipe", project.repo, recipe.install, recipe.tools, manifests]
    built = project.environments.get(key, build)
    checkout.import_new(built / "generated")
    # A cache in the checkout lasts for all of this defect's runs.
    cache = {"XDG_CACHE_HOME": f"{ROOT}/.cache"}
    view |= View({_HOME: built / "home"}, variables=cache)
    return _Commands(recipe, project, view, built.name)
