"""Installs a Python project from its own manifest, and runs its tests with pytest."""

import platform
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from email.parser import HeaderParser
from pathlib import Path

from builder import _limits
from builder._execution.checkout import ROOT, Checkout, find, read_text
from builder._execution.environments import Environments, InstallError, install
from builder._execution.installers import pip_settings
from builder._execution.python_requirements import read_pyproject, requirements
from builder._execution.running import REPORTERS, Report, Selection, run_reported
from builder._execution.sandbox import View, toolchain

_PACKAGES, _PROJECT = "/env/packages", "/env/project"
_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_SITE = f"lib/{_PYTHON}/site-packages"
_INTERPRETER = (sys.base_prefix, sys.version, platform.machine())
_PIP = (f"{_PACKAGES}/bin/python", "-m", "pip", "install")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# A checkout has no .git from which a build could work out its version.
_VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
)
# `python -m pytest`, without the garbage collection and clean-up that slow a short run.
_START = (
    "import gc, os, sys; gc.set_threshold(100_000); sys.path[0] = os.getcwd(); import pytest;"
    " os._exit(pytest.main())"
)
# The project's own `addopts` asks for coverage, workers and the like.
_OPTIONS = (
    "-p builder_reporter -p no:cacheprovider -p no:unraisableexception -o addopts="
    " -o required_plugins= -o minversion=0 -W ignore::pytest.PytestWarning --tb=no --no-header -qq"
    f" --rootdir={ROOT} --continue-on-collection-errors"
)


@dataclass(frozen=True)
class Pytest:
    view: View
    options: tuple[str, ...] = ()
    hash_seed: int = 0

    def run(self, selection: Selection, seconds: float) -> Report:
        files = [f"./{path}" for path in selection.files if path.endswith(".py")]
        if not files:
            return Report()
        command = ["python", "-c", _START, *_OPTIONS.split(), *self.options, *files]
        variables = {"PYTHONPATH": REPORTERS, "OMP_NUM_THREADS": "1"}
        variables["PYTHONHASHSEED"] = str(self.hash_seed)
        variables["BUILDER_TEST_CPU_SECONDS"] = str(_limits.PYTEST_CPU_SECONDS)
        return run_reported(command, self.view | View(variables=variables), selection, seconds)


def set_up(checkout: Checkout, repo: str, environments: Environments) -> Pytest:
    """The project and its dependencies are cached apart, since the dependencies change less."""
    view, name, declared = View(), "", list[str]()
    if {"project", "build-system"} & read_pyproject(checkout).keys() or checkout.text("setup.py"):
        built = _project(checkout, repo, environments)
        checkout.import_new(built / "generated")
        view = View(readable={_PROJECT: built / "prefix"}, programs=(f"{_PROJECT}/bin",))
        for path in find(built, f"prefix/{_SITE}/*.dist-info/METADATA"):
            metadata = HeaderParser().parsestr(read_text(built, path))
            name, declared = str(metadata["Name"]), metadata.get_all("Requires-Dist", [])
    packages = _packages(requirements(checkout, name, declared), environments)
    settings = "".join(map(checkout.text, (*_MANIFESTS, "pytest.ini", "tox.ini")))
    options = re.findall(r"--import-mode=(?:importlib|append)", settings)[:1]
    return Pytest(view | packages | checkout.view, tuple(options))


def _project(checkout: Checkout, repo: str, environments: Environments) -> Path:
    """An editable installation, which points at whatever checkout stands at ROOT."""

    def build(folder: Path) -> None:
        (folder / "prefix").mkdir()
        view = _packages(["pytest"], environments) | pip_settings() | checkout.view
        view |= View(
            writable={_PROJECT: folder / "prefix"},
            variables=dict.fromkeys(_VERSION_VARIABLES, "999.0") | {"PYTHONDONTWRITEBYTECODE": "1"},
        )
        known = checkout.paths()
        options = "--no-deps --no-compile --ignore-installed --ignore-requires-python"
        install([*_PIP, *options.split(), "--prefix", _PROJECT, "--editable", ROOT], view)
        checkout.export_new(known, folder / "generated")

    manifests = [*_MANIFESTS, *find(checkout.folder, "requirements*.txt")]
    key = ["python project", _INTERPRETER, repo, (checkout.folder / "src").exists()]
    return environments.get([*key, *map(checkout.text, manifests)], build)


def _packages(wanted: list[str], environments: Environments) -> View:
    """A virtual environment. No checkout is in view while it is built, so projects can share it."""
    python = toolchain(Path(sys.base_prefix)) | View(programs=(f"{_PACKAGES}/bin",))

    def build(folder: Path) -> None:
        view = python | pip_settings() | View(writable={_PACKAGES: folder})
        install([f"{sys.base_prefix}/bin/{_PYTHON}", "-m", "venv", _PACKAGES], view)
        # The project's own folders come last, for one that has no manifest.
        paths = f"import site; site.addsitedir('{_PROJECT}/{_SITE}')\n{ROOT}/src\n"
        (folder / _SITE / "project.pth").write_text(paths, encoding="utf-8")
        try:
            install([*_PIP, "--prefer-binary", *wanted], view)
        except InstallError:
            # Old pins often have no build for this Python, and few tests need every package.
            install([*_PIP, "pytest"], view)
            for name in sorted({re.split(r"[<>=!~]", each)[0] for each in wanted} - {"pytest"}):
                with suppress(InstallError):
                    install([*_PIP, "--prefer-binary", name], view)

    folder = environments.get(["python packages", _INTERPRETER, wanted], build)
    return python | View(readable={_PACKAGES: folder})
