"""Maven projects, of one module or many."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath

from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.java import sources
from builder._execution.ecosystems.java.build import Build
from builder._execution.ecosystems.java.jdk import Jdk, with_jdk
from builder._execution.ecosystems.java.runner import JavaRunner
from builder._execution.ecosystems.maven.command import Maven, indexes
from builder._execution.errors import InstallError

__all__ = ["LANGUAGES", "NAME", "indexes", "owns", "set_up"]

NAME = "maven"
LANGUAGES: tuple[str, ...] = ("java",)
_RELEASE = re.compile(
    r"<(?:maven\.compiler\.)?(?:release|source|target|testRelease|testSource)>\s*(?:1\.)?(\d+)\s*<"
    r"|<(?:java|jdk)\.?[vV]ersion>\s*(?:1\.)?(\d+)\s*<"
    r"|<requireJavaVersion>\s*<version>\[?(?:1\.)?(\d+)"
)
_MODULES = 4


def owns(project: Project) -> bool:
    return project.checkout.nearest(project.sources[0], "pom.xml") is not None


def set_up(project: Project) -> Runner:
    checkout, selections = project.checkout, sources.selections(project)
    files = [path for selection in selections[:3] for path in selection.files]
    folders = (checkout.nearest(path, "pom.xml") for path in files or project.sources)
    modules = list(dict.fromkeys(each for each in folders if each is not None))[:_MODULES]
    above = [
        str(each) for path in (project.sources[0], *files) for each in PurePosixPath(path).parents
    ]
    poms = {folder: text for folder in above if (text := checkout.text(f"{folder}/pom.xml"))}
    root = next(
        folder
        for folder in reversed(PurePosixPath(project.sources[0]).parents)
        if str(folder) in poms
    )
    build = partial(_build, project, str(root), [module or "." for module in modules])
    return JavaRunner(project, with_jdk(project, needed_jdk(poms.values()), build), selections)


def needed_jdk(poms: Iterable[str]) -> int:
    """Profiles are left out, since most of them serve one JDK or another."""
    text = re.sub(r"(?s)<!--.*?-->|<profiles>.*?</profiles>", "", "".join(poms))
    return max([8, *(int("".join(found)) for found in _RELEASE.findall(text))])


def _build(project: Project, root: str, modules: list[str], jdk: Jdk) -> Build:
    maven = Maven(project, jdk)
    try:
        return maven.build(root, modules)
    except InstallError as error:
        if "Could not find the selected project" in error.output:
            return maven.build(modules[0], modules[:1])
        if len(modules) > 1:
            return maven.build(root, modules[:1])
        raise
