"""A Go that the project allows, and where modules come from."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from builder._execution import sandbox
from builder._execution.ecosystems.compiled import version_numbers
from builder._execution.environments import Environments, install
from builder._execution.errors import InstallError, SetupError
from builder._execution.network import passed_on
from builder._execution.sandbox import View
from builder._execution.toolchains import from_conda

# The first that can fetch another, and that marks its own lines among those that tests print.
_OLDEST = (1, 21)
_SETTINGS = ("GOROOT", "GOVERSION", "GOPROXY", "GOSUMDB", "GONOSUMDB")


def choose(environments: Environments, manifests: str) -> tuple[Path, str]:
    """The program `go`, at least as new as the `go` lines of these go.mod and go.work files."""
    asked = re.findall(r"(?m)^go[ \t]+(1\.\d+(?:\.\d+)?)", manifests)
    needed = max(_OLDEST, *map(version_numbers, asked), ())
    name = ".".join(map(str, (*needed, 0)[:3]))
    installed = shutil.which("go")
    if installed and (have := version_numbers(_settings(installed)["GOVERSION"])) >= _OLDEST:
        if have >= needed:
            return Path(installed), _settings(installed)["GOVERSION"]
        try:
            return _download(environments, Path(installed), name), f"go{name}"
        except InstallError:
            pass
    program = from_conda(environments, f"go-nocgo>={name}") / "bin/go"
    return program, _settings(str(program))["GOVERSION"]


def view(program: Path) -> View:
    root = Path(_settings(str(program))["GOROOT"])
    shown = sandbox.shown(root, (root / "bin/go").resolve(), (root / "src").resolve())
    variables = {"GOROOT": str(root), "GOTOOLCHAIN": "local", "GOVCS": "*:off"}
    return shown | View(variables=variables, programs=(str(root / "bin"),))


def indexes(program: Path | None = None) -> tuple[View, list[str]]:
    """The module proxies and the checksum database. No module is fetched from its own host."""
    if not (go := program or shutil.which("go")):
        raise SetupError("a toolchain is missing: it needs Go")
    settings = _settings(str(go))
    proxies = [url for url in re.split("[,|]", settings["GOPROXY"]) if "://" in url]
    proxies = [url for url in proxies if not set(url) & set("@?")]
    database = settings["GOSUMDB"].rpartition(" ")[2].partition("+")[0]
    variables = passed_on({name: settings[name] for name in ("GOSUMDB", "GONOSUMDB")})
    variables |= View(variables={"GOPROXY": ",".join(proxies) or "off"})
    local = [Path(url.removeprefix("file://")) for url in proxies if url.startswith("file://")]
    databases = [database if "://" in database else f"https://{database}"] * (database != "off")
    return variables | sandbox.shown(*local), proxies + databases


def _download(environments: Environments, program: Path, version: str) -> Path:
    def build(folder: Path) -> None:
        settings, urls = indexes(program)
        variables = {"GOTOOLCHAIN": f"go{version}", "GOMODCACHE": str(folder)}
        own = View(writable={str(folder): folder}, variables=variables)
        install(["go", "version"], view(program) | settings | own, indexes=urls)

    return next(environments.get(["go", version], build).glob("*/toolchain@*/bin/go"))


@cache
def _settings(program: str) -> dict[str, str]:
    """Asked from the root folder, so that no project's own files count."""
    variables = {**os.environ, "GOTOOLCHAIN": "local", "GOROOT": ""}
    command = [program, "env", *_SETTINGS]
    ended = subprocess.run(command, cwd="/", env=variables, capture_output=True, text=True)
    values = ended.stdout.split("\n") + [""] * len(_SETTINGS)
    return dict(zip(_SETTINGS, values, strict=False))
