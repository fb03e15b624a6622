"""Chooses a Python that a project allows and that existed on the day of its fix."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from builder._execution.environments import Environments
from builder._execution.errors import SetupError
from builder._execution.toolchains import from_conda

# What the driver and uv need.
_OLDEST = 8
_ASK = "import sys; print(*sys.version_info[1:3], sys.base_prefix)"


class Interpreter(NamedTuple):
    minor: int
    micro: int
    prefix: Path

    @property
    def program(self) -> str:
        return f"{self.prefix}/bin/python3.{self.minor}"

    @property
    def version(self) -> str:
        return f"3.{self.minor}.{self.micro}"


def choose(
    allowed: SpecifierSet, declared: set[int], date: datetime, environments: Environments
) -> Interpreter:
    """`declared` holds the minor versions that the project says it is tested on."""
    # A version comes each October, and has wheels by the next spring.
    settled = max(_OLDEST, date.year - 2012 + (date.month > 4))

    def rank(minor: int) -> tuple[bool, bool, int]:
        return minor <= settled, minor in declared, minor if minor <= settled else -minor

    if present := [each for each in _installed() if each.version in allowed]:
        return max(present, key=lambda each: (rank(each.minor), each.micro))
    minors = [
        n for n in range(_OLDEST, settled + 4) if any(f"3.{n}.{m}" in allowed for m in (0, 99))
    ]
    if not minors:
        raise SetupError(
            f"a toolchain is missing: it needs Python {allowed}, and ours start at 3.8"
        )
    prefix = from_conda(environments, f"python=3.{max(minors, key=rank)}")
    if not (found := _inspected(prefix / "bin/python3")):
        raise SetupError(f"a toolchain is missing: the Python in {prefix} does not start")
    return found


@cache
def _installed() -> list[Interpreter]:
    """This one, those of pyenv and uv, and those on the PATH."""
    home = Path.home()
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    managers = (
        Path(os.environ.get("PYENV_ROOT") or home / ".pyenv", "versions"),
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python"),
    )
    folders = [each for manager in managers for each in sorted(manager.glob("*/bin"))]
    folders += [Path(each) for each in os.get_exec_path() if Path(each).name != "shims"]
    found = {sys.version_info.minor: Interpreter(*sys.version_info[1:3], Path(sys.base_prefix))}
    for program in (each for folder in folders for each in sorted(folder.glob("python3.*"))):
        name = re.fullmatch(r"python3\.(\d+)", program.name)
        is_new = name and int(name[1]) >= _OLDEST and int(name[1]) not in found
        if is_new and (interpreter := _inspected(program)):
            found[interpreter.minor] = interpreter
    return list(found.values())


def _inspected(program: Path) -> Interpreter | None:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        answer = subprocess.check_output([program, "-ISc", _ASK], text=True, timeout=60)
        minor, micro, prefix = answer.rstrip("\n").split(" ", 2)
        found = Interpreter(int(minor), int(micro), Path(prefix))
        return found if Path(found.program).exists() else None
    return None
