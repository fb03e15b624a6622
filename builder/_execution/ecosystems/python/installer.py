"""Builds a Python project's environment with uv."""

import platform
import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from posixpath import join

from builder._execution.checkout import ROOT, Checkout, find, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.python.index import indexes, uv_program
from builder._execution.ecosystems.python.interpreters import Interpreter
from builder._execution.environments import install
from builder._execution.errors import InstallError
from builder._execution.sandbox import View, toolchain
from builder._execution.scratch import remove_tree

PACKAGES, BUILT = "/env/packages", "/env/project"
_UV, _WORK = "/env/uv/uv", "/env/work"
_IN_PACKAGES = {"UV_PYTHON": f"{PACKAGES}/bin/python"}
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_NATIVE = (".c", ".cc", ".cpp", ".h", ".pyx", ".pxd", ".rs")
_CODE = re.compile(r"\.(py\w?|so[\d.]*)$")
# A checkout has no .git from which a build could work out its version.
_VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
    "PBR_VERSION",
)
# Failures that come of the packages asked for, and would come again. Others may be the network's.
_LASTING = re.compile(
    r"No solution found|build backend returned an error|doesn't have a source distribution or wheel"
    r"|Failed to parse|not a valid package|URL dependenc"
)


class Installer:
    def __init__(self, project: Project, python: Interpreter) -> None:
        self._project, self._python = project, python
        self._key = ["python", python.program, python.version, platform.machine(), project.repo]
        self.site = f"lib/python3.{python.minor}/site-packages"
        self.view = View(toolchain(python.prefix).readable)
        self._day = f"--exclude-newer={project.date + timedelta(days=1):%Y-%m-%d}T23:59:59Z"

    def build(self, home: str) -> Path:
        """An editable installation of the package in a folder, for any checkout at ROOT.

        Its `prefix` stays empty if the package cannot be built, as its sources may run unbuilt.
        """
        checkout = self._project.checkout
        known = checkout.paths()

        def build(folder: Path) -> None:
            for name in ("prefix", "python"):
                (folder / name).mkdir()
            # Its scripts name the Python that builds it, so that stands where the tests' will.
            python = View(writable={PACKAGES: folder / "python"})
            self._uv(["venv", "--allow-existing", PACKAGES], python)
            variables = dict.fromkeys(_VERSION_VARIABLES, "999.0") | _IN_PACKAGES
            view = (
                checkout.view
                | python
                | View(
                    writable={BUILT: folder / "prefix"},
                    variables=variables | {"PYTHONDONTWRITEBYTECODE": "1"},
                )
            )
            options = [
                "--no-deps",
                "--no-sources",
                "--no-compile",
                "--prefix",
                BUILT,
                "--reinstall",
            ]
            command = ["pip", "install", *options, "--editable", f"{ROOT}/{home}"]
            self._first_that_works([[*command, self._day], command], view, may_fail=True)
            checkout.export_new(known, folder / "generated")

        inputs = [f"{home}/{name}".lstrip("/") for name in _MANIFESTS]
        inputs += find(checkout.folder, f"{home}/*requirements*.txt".lstrip("/"))
        inputs += [path for path in known if path.endswith(_NATIVE) and path.startswith(home)]
        packages = [path for path in known if re.fullmatch(r"([^/]+/){1,2}__init__\.py", path)]
        key = [*self._key, "editable", home, packages, [checkout.text(path) for path in inputs]]
        built = self._project.environments.get(key, build)
        checkout.import_new(built / "generated")
        return built / "prefix"

    def resolve(self, wanted: list[str], locked: list[str], own: list[str]) -> list[str]:
        """The lock file's versions where it has them, and else the newest of the fix's day."""

        def build(folder: Path) -> None:
            names = sorted({re.split(r"[<>=!~]", each)[0] for each in wanted})
            (folder / "exact.in").write_text("\n".join(wanted), encoding="utf-8")
            (folder / "loose.in").write_text("\n".join(names), encoding="utf-8")
            (folder / "pins.txt").write_text("\n".join(locked), encoding="utf-8")
            # The index's copy of the project must never stand in for the checkout.
            command = [
                "pip",
                "compile",
                "--quiet",
                "--no-header",
                "--no-annotate",
                "-o",
                "pins.txt",
            ]
            command += [f"--no-emit-package={name}" for name in own]
            view = View(writable={_WORK: folder})
            tries = [["exact.in", self._day], ["exact.in"], ["loose.in", self._day]]
            if self._first_that_works([command + each for each in tries], view, may_fail=True):
                return
            # Few tests need every package, so those that cannot be had are left out.
            kept: list[str] = []
            for name in sorted(names, key=lambda name: name != "pytest"):
                (folder / "loose.in").unlink()
                (folder / "loose.in").write_text("\n".join([*kept, name]), encoding="utf-8")
                tries = [[*command, "loose.in", self._day]] + [[*command, "loose.in"]] * (not kept)
                kept += [name] * self._first_that_works(tries, view, may_fail=bool(kept))

        key = [*self._key, "pins", wanted, locked, own, self._day]
        pins = read_text(self._project.environments.get(key, build), "pins.txt")
        return re.findall(r"(?m)^\w[\w.-]*==[\w.!+]+", pins)

    def install(self, pins: list[str]) -> Path:
        """A virtual environment. No checkout is in view, so all fixes with these pins share it."""

        def build(folder: Path) -> None:
            view = View(writable={PACKAGES: folder})
            self._uv(["venv", "--allow-existing", PACKAGES], view)
            # Where the project's own packages stand differs from fix to fix.
            hook = (
                "import os, site; [*map(site.addsitedir, os.getenv('BUILDER_SITES', '').split())]"
            )
            (folder / self.site / "builder.pth").write_text(f"{hook}\n", encoding="utf-8")
            view |= View(variables=_IN_PACKAGES)
            command = ["pip", "install", "--no-deps"]
            if not self._first_that_works([[*command, *pins]], view, may_fail=True):
                for pin in pins:
                    tries = [[*command, pin], [*command, "--no-build", pin.partition("==")[0]]]
                    self._first_that_works(tries, view, may_fail=not pin.startswith("pytest=="))

        return self._project.environments.get([*self._key, "packages", pins], build)

    def add_released_data(self, name: str, package: str) -> None:
        """Gives a package's folder the data files that its last release has and git ignores."""
        parent, _, module = package.rpartition("/")

        def build(folder: Path) -> None:
            command = ["pip", "install", "--no-deps", "--no-build", "--target", f"{_WORK}/all"]
            view = View(writable={_WORK: folder})
            self._first_that_works([[*command, name, self._day]], view, may_fail=True)
            release = Checkout(folder / "all")
            paths = [path for path in release.paths() if path.startswith(f"{module}/")]
            data = {join(parent, p): release.read(p) for p in paths if not _CODE.search(p)}
            (folder / "data").mkdir()
            Checkout(folder / "data").put(data)
            remove_tree(folder / "all")

        key = [*self._key, "data", name, package, f"{self._project.date:%Y-%m}"]
        self._project.checkout.import_new(self._project.environments.get(key, build) / "data")

    def _first_that_works(self, tries: Sequence[list[str]], view: View, *, may_fail: bool) -> bool:
        for arguments in tries:
            try:
                self._uv(arguments, view)
                return True
            except InstallError as error:
                is_last = arguments is tries[-1] and not may_fail
                if is_last or not _LASTING.search(" ".join(error.output.split())):
                    raise
        return False

    def _uv(self, arguments: list[str], view: View) -> None:
        settings, urls = indexes()
        cache = self._project.environments.shared("uv", self._project.repo)
        variables = {
            "UV_PYTHON": self._python.program,
            "UV_CACHE_DIR": "/env/cache",
            "UV_LINK_MODE": "copy",
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_HTTP_TIMEOUT": "180",
            "NO_COLOR": "1",
        }
        tool = View({_UV: uv_program()}, {"/env/cache": cache}, variables)
        folder = _WORK if _WORK in view.writable else "/tmp"
        install([_UV, *arguments], self.view | settings | tool | view, folder, urls)
