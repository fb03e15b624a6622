"""Chooses a Node.js that a project allows: one on this machine, or else one from conda-forge."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from semantic_version import NpmSpec, Version

from builder._execution import sandbox
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.node.packages import Package, table
from builder._execution.errors import SetupError
from builder._execution.sandbox import View
from builder._execution.toolchains import from_conda

# What our reporters need.
_OLDEST = ">=18"
_VERSION_MANAGERS = (
    ".nvm/versions/node/*",
    ".local/share/fnm/node-versions/*/installation",
    ".local/share/mise/installs/node/*",
    ".asdf/installs/nodejs/*",
    ".volta/tools/image/node/*",
)


@dataclass(frozen=True)
class Node:
    version: Version
    view: View

    def satisfies(self, ranges: Iterable[str]) -> bool:
        return all(self.version in spec for spec in _specs(ranges))


def required_by(package: Package) -> list[str]:
    runtime = table(table(package.manifest.get("devEngines")).get("runtime"))
    ranges = [table(package.manifest.get("engines")).get("node")]
    ranges += [runtime.get("version")] if runtime.get("name") == "node" else []
    return [each for each in ranges if isinstance(each, str)]


def preferred_by(package: Package, project: Project) -> list[str]:
    """At least the major version that the project's developers pin."""
    pins = [project.checkout.text(package.path(name)) for name in (".nvmrc", ".node-version")]
    pins.append(str(table(package.manifest.get("volta")).get("node")))
    return [f">={found[1]}" for pin in pins if (found := re.match(r"\s*v?(\d\d)\b", pin))]


def choose(project: Project, required: Sequence[str], preferred: Sequence[str] = ()) -> Node:
    """What is only preferred is given up if it cannot be had."""
    for ranges in ([*required, *preferred, _OLDEST], [*required, _OLDEST]):
        for node in _installed():
            if node.satisfies(ranges):
                return node
        with suppress(SetupError):
            return _from_conda(project, ranges)
    return _from_conda(project, [*required, _OLDEST])


def _from_conda(project: Project, ranges: Sequence[str]) -> Node:
    """The oldest line that fits, and one with long-term support (an even one) if possible."""
    needed = " and ".join(dict.fromkeys(ranges[:-1])) or _OLDEST
    missing = f"a toolchain is missing: it needs Node.js {needed}"
    for major in sorted(range(18, 100), key=lambda major: major % 2):
        versions = (Version(major=major, minor=minor, patch=0) for minor in range(99, -1, -1))
        fitting = next((each for each in versions if Node(each, View()).satisfies(ranges)), None)
        if fitting is not None:
            line = major if fitting.minor == 99 else f"{major}.{fitting.minor}"
            try:
                prefix = from_conda(project.environments, f"nodejs={line}")
            except SetupError as error:
                raise SetupError(f"{missing} ({str(error).partition('(')[2]}") from error
            view = sandbox.shown(prefix) | View(programs=(str(prefix / "bin"),))
            if version := _version(prefix):
                return Node(version, view)
    raise SetupError(missing)


def _specs(ranges: Iterable[str]) -> Iterator[NpmSpec]:
    for text in ranges:
        with suppress(ValueError):  # npm too ignores a range that it cannot read.
            yield NpmSpec(re.sub(r"(?<=[<>=^~]) v?", "", " ".join(text[:200].split())))


def _installed() -> Iterator[Node]:
    found = (shutil.which("node", path=folder) for folder in os.get_exec_path())
    prefixes = [Path(program).resolve().parents[1] for program in found if program]
    prefixes += [path for each in _VERSION_MANAGERS for path in sorted(Path.home().glob(each))]
    for prefix in dict.fromkeys(prefixes):
        if version := _version(prefix):
            yield Node(version, sandbox.toolchain(prefix))


@cache
def _version(prefix: Path) -> Version | None:
    with suppress(OSError, ValueError):
        ended = subprocess.run([prefix / "bin/node", "--version"], capture_output=True, text=True)
        return Version(ended.stdout.strip().removeprefix("v"))
    return None
