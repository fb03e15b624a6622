"""Runs the commands that builder.toml gives for a repository, and reads their JUnit XML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from builder._errors import BuilderError
from builder._execution import sandbox
from builder._execution.checkout import ROOT, Checkout, find
from builder._execution.environments import Environments, install
from builder._execution.failures import last_words
from builder._execution.installers import npm_settings, pip_settings
from builder._execution.running import Event, Report, Selection, summarise
from builder._execution.sandbox import View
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


@dataclass(frozen=True)
class _Commands:
    recipe: Recipe
    checkout: Checkout
    view: View

    def run(self, selection: Selection, seconds: float) -> Report:
        for path in find(self.checkout.folder, self.recipe.results):
            with suppress(PermissionError):
                (self.checkout.folder / path).unlink()
        if find(self.checkout.folder, self.recipe.results):
            return Report(lost="an earlier report cannot be removed")
        # Paths are arguments, never part of the command's text.
        files = [f"./{path}" for path in selection.files]
        command = ["sh", "-c", self.recipe.test, "sh", *files]
        ended = sandbox.run(command, self.view, seconds=seconds, folder=ROOT)
        if ended.exceeded:
            return Report(lost=f"they passed the limit on {ended.exceeded}")
        reports = find(self.checkout.folder, self.recipe.results)
        try:
            events = [each for path in reports for each in read_junit(self.checkout.text(path))]
        except ElementTree.ParseError as error:
            return Report(lost=f"{self.recipe.results} is not XML ({error})")
        if events:
            return summarise(events)
        cause = last_words(ended.output) or f"exit status {ended.code}"
        if 0 < ended.code < _NOT_RUN:
            return Report(load_error=cause)
        return Report(lost=cause if ended.code else f"no test is in {self.recipe.results}")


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


def set_up(checkout: Checkout, repo: str, environments: Environments, recipe: Recipe) -> _Commands:
    programs = (*(f"{tool}/bin" for tool in recipe.tools), f"{_HOME}/bin")
    view = sandbox.shown(*map(Path, recipe.tools)) | checkout.view | View(programs=programs)
    if not recipe.install:
        return _Commands(recipe, checkout, view)
    view |= View(variables={"HOME": _HOME})
    known = checkout.paths()

    def build(folder: Path) -> None:
        (folder / "home").mkdir()
        settings = pip_settings() | npm_settings()
        writable = View(writable={_HOME: folder / "home"})
        install(["sh", "-c", recipe.install], view | settings | writable, ROOT)
        checkout.export_new(known, folder / "generated")

    manifests = {path: checkout.text(path) for path in known if _MANIFEST.fullmatch(path)}
    built = environments.get(["recipe", repo, recipe.install, recipe.tools, manifests], build)
    checkout.import_new(built / "generated")
    # A cache in the checkout lasts for all of this defect's runs.
    cache = {"XDG_CACHE_HOME": f"{ROOT}/.cache"}
    return _Commands(recipe, checkout, view | View({_HOME: built / "home"}, variables=cache))


def read_junit(text: str) -> Iterator[Event]:
    for case in ElementTree.fromstring(text).iter("testcase"):
        group, name = case.get("classname", ""), case.get("name", "")
        test = f"{group}::{name}" if group else name
        faults = [*case.findall("failure"), *case.findall("error")]
        for fault in faults:
            kind, message = fault.get("type", ""), fault.get("message", "")
            # How pytest and gotestsum report code that does not load.
            if message == "collection failure" or "[build failed]" in (fault.text or ""):
                yield Event("unloadable", test, last_words(fault.text or ""))
                continue
            if message.lower() in ("", "failed", "failure"):
                message = fault.text or case.findtext("system-out", "")
            yield Event("failed", test, message if kind in message else f"{kind}: {message}")
        if not faults and case.find("skipped") is None:
            yield Event("passed", test)
