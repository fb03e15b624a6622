"""Interpreters and compilers that this machine lacks, installed from conda-forge."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

from builder import _limits
from builder._execution.environments import Environments
from builder._execution.errors import InstallError, SetupError
from builder._execution.failures import last_words

# A name and versions. A project's manifest may have chosen it, so it names no channel or file.
_PACKAGE = re.compile(r"[a-z][\w.-]*( ?[<>=!~][\w.*<>=!~,|]+)?")
_INSTALLERS = ("micromamba", "mamba", "conda")


def from_conda(environments: Environments, *packages: str) -> Path:
    """The prefix of an installation. It works only at its own path: see `sandbox.shown`."""
    missing = f"a toolchain is missing: it needs {' and '.join(packages)}"
    if not all(map(_PACKAGE.fullmatch, packages)):
        raise SetupError(missing)

    def build(folder: Path) -> None:
        installer = next(filter(None, map(shutil.which, _INSTALLERS)), None)
        if not installer:
            raise InstallError("micromamba could install it, and is not on the PATH")
        command = [installer, "create", "--yes", "--quiet", "--prefix", str(folder / "prefix")]
        command += ["--override-channels", "--channel", "conda-forge", *packages]
        try:
            ended = subprocess.run(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=_limits.INSTALL_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InstallError("conda-forge did not answer in time") from None
        if ended.returncode:
            raise InstallError(last_words(ended.stdout), ended.stdout)

    try:
        return environments.get(["conda", platform.machine(), packages], build) / "prefix"
    except InstallError as error:
        raise SetupError(f"{missing} ({error.detail})") from error
