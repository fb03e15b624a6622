"""A JDK that the project allows."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from builder._execution import sandbox
from builder._execution.ecosystem import Project
from builder._execution.environments import Environments
from builder._execution.errors import InstallError, SetupError
from builder._execution.network import PROXY_HOST, PROXY_PORT
from builder._execution.sandbox import View
from builder._execution.toolchains import from_conda

# For a process that lives for seconds, the optimising compiler and parallel collectors only cost.
QUICK = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
# For the tools, and never for tests. They start sooner if their classes are not checked.
TRUSTING = (*QUICK, "-XX:+IgnoreUnrecognizedVMOptions", "-Xverify:none")
_RELEASED = {8: "", 11: "2018-09", 17: "2021-09", 21: "2023-09", 25: "2025-09"}
_LONG_TERM = tuple(_RELEASED)
_TRUSTED = ("/etc/ssl/certs/java/cacerts", "/etc/pki/ca-trust/extracted/java/cacerts")
_RELEASE = re.compile(
    r"release version (\d+) not supported|invalid (?:target|source) release: (\d+)"
)
_CLASS_VERSION = re.compile(r"class file (?:has wrong )?version (\d+)")
_TOO_NEW = re.compile(r"(?:option|version) (?:1\.)?[5-7] (?:is no longer|not) supported")
_INCOMPATIBLE = re.compile(r"Compilation fail|com\.sun\.tools\.javac|class file major version")
_COMPILER_ERROR = re.compile(r"\.java:\d+: error: (?!package )")

Built = TypeVar("Built")


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: int
    # What it needs to see: its home, or the whole of a conda installation.
    prefix: Path

    @property
    def view(self) -> View:
        own = View(variables={"JAVA_HOME": str(self.home)}, programs=(str(self.home / "bin"),))
        return sandbox.shown(self.prefix) | own


def online_options() -> list[str]:
    """A JVM reads neither the proxy nor the machine's certificates from the usual variables."""
    proxy = {"proxyHost": PROXY_HOST, "proxyPort": PROXY_PORT}
    options = [f"-D{scheme}.{key}={proxy[key]}" for scheme in ("http", "https") for key in proxy]
    return options + [f"-Djavax.net.ssl.trustStore={p}" for p in _TRUSTED if Path(p).exists()][:1]


def with_jdk(project: Project, needed: int, build: Callable[[Jdk], Built]) -> Built:
    """Builds with the oldest JDK here that is new enough, then with one that a failure asks for."""
    environments = project.environments
    jdk = at_least(environments, needed)
    try:
        return build(jdk)
    except InstallError as error:
        asked = [int("".join(found)) for found in _RELEASE.findall(error.output)]
        asked += [int(found) - 44 for found in _CLASS_VERSION.findall(error.output)]
        if max(asked, default=0) > jdk.version:
            return build(at_least(environments, max(asked)))
        if _TOO_NEW.search(error.output):
            return build(_exactly(environments, 8))
        if _INCOMPATIBLE.search(error.output) and _long_term(needed) < jdk.version:
            with suppress(SetupError):
                return build(_exactly(environments, _long_term(needed)))
        # A build that names no release uses whichever JDK was current.
        current = max(v for v, month in _RELEASED.items() if month < f"{project.date:%Y-%m}")
        if _COMPILER_ERROR.search(error.output) and current > jdk.version:
            with suppress(SetupError):
                return build(at_least(environments, current))
        raise


def at_least(environments: Environments, needed: int) -> Jdk:
    allowed = [jdk for jdk in installed() if jdk.version >= needed]
    return allowed[0] if allowed else _exactly(environments, _long_term(max(needed, 17)))


@cache
def installed() -> list[Jdk]:
    """The oldest first."""
    homes = [*Path("/usr/lib/jvm").glob("*"), *Path.home().glob(".sdkman/candidates/java/*")]
    homes += [Path(value) for name, value in os.environ.items() if name.startswith("JAVA_HOME")]
    if program := shutil.which("javac"):
        homes.append(Path(program).resolve().parents[1])
    found = (_describe(home, home) for home in sorted({home.resolve() for home in homes}))
    return sorted(filter(None, found), key=lambda jdk: jdk.version)


def _long_term(needed: int) -> int:
    return next((version for version in _LONG_TERM if version >= needed), needed)


def _exactly(environments: Environments, version: int) -> Jdk:
    if here := [jdk for jdk in installed() if jdk.version == version]:
        return here[0]
    prefix = from_conda(environments, f"openjdk={version}")
    return Jdk((prefix / "bin/javac").resolve().parents[1], version, prefix)


def _describe(home: Path, prefix: Path) -> Jdk | None:
    with suppress(OSError):
        found = re.search(rb'JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_bytes())
        if found and int(found[1]) >= _LONG_TERM[0] and (home / "bin/javac").exists():
            return Jdk(home, int(found[1]), prefix)
    return None
