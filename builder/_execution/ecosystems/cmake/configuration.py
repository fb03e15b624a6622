"""Configures a project with its tests on, and reads which programs it builds."""

import posixpath
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec

from builder._execution import sandbox
from builder._execution.checkout import ROOT, Checkout, find, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.compiled import BuildError, compile_with
from builder._execution.errors import InstallError, SetupError
from builder._execution.sandbox import View
from builder._execution.toolchains import from_conda

BUILD = "/cache/build"
_API = ".cmake/api/v1"
_OPTION = re.compile(r"(?im)^\s*(?:cmake_dependent_)?option\s*\(\s*([\w${}]+)")
_TESTS = re.compile(r"(?i)(^|_)(BUILD_?|ENABLE_?|WITH_?|UNIT_?)*TEST(S|ING)?$")
_COSTLY = re.compile(r"(?i)WERROR|AS_ERROR|EXAMPLE|BENCH|POST_BUILD|_DOCS?$")
_GOOGLETEST = Path("/usr/src/googletest")


@dataclass(frozen=True)
class Program:
    name: str
    path: str
    sources: frozenset[str]


class _Path(msgspec.Struct):
    path: str


class _Target(msgspec.Struct):
    name: str
    type: str
    sources: list[_Path] = []
    artifacts: list[_Path] = []


def configure(project: Project, build: Path) -> tuple[View, list[Program]]:
    checkout = project.checkout
    above = [
        each
        for each in PurePosixPath(project.sources[0]).parents
        if checkout.text(f"{each}/CMakeLists.txt")
    ]
    root = str(above[-1]) if above else "."
    view = checkout.view | sandbox.shown(_GOOGLETEST) | View(writable={BUILD: build})
    if not shutil.which("cc", path="/usr/local/bin:/usr/bin"):
        raise SetupError("a toolchain is missing: it needs a C compiler")
    Checkout(build).switch({f"{_API}/query/codemodel-v2": b"", "CMakeCache.txt": None})
    command = ["cmake", "-S", f"{ROOT}/{root}", "-B", BUILD, "-Wno-dev", *options(checkout, root)]
    command += ["-GNinja"] * bool(shutil.which("ninja", path="/usr/local/bin:/usr/bin"))
    if _GOOGLETEST.is_dir():
        command.append(f"-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST={_GOOGLETEST}")
    diagnostic = r"(?s)CMake Error.*?\n\n"
    try:
        try:
            compile_with(command, view, ROOT, diagnostic)
        except BuildError as error:
            if not re.search(r"CMake [\d.]+ or higher is required|cmake: not found", error.output):
                raise
            prefix = from_conda(project.environments, "cmake")
            view |= sandbox.shown(prefix) | View(programs=(str(prefix / "bin"),))
            compile_with(command, view, ROOT, diagnostic)
    except BuildError as error:
        raise InstallError(" ".join(str(error).split())[:400], error.output) from error
    programs = []
    for path in find(build, f"{_API}/reply/target-*.json"):
        with suppress(msgspec.DecodeError):
            target = msgspec.json.decode(read_text(build, path), type=_Target)
            if target.type == "EXECUTABLE" and target.artifacts:
                sources = frozenset(
                    posixpath.normpath(f"{root}/{each.path}") for each in target.sources
                )
                programs.append(
                    Program(target.name, posixpath.join(BUILD, target.artifacts[0].path), sources)
                )
    return view, programs


def options(checkout: Checkout, root: str) -> list[str]:
    """Tests and assertions on; warnings, optimisation and whatever else takes time off."""
    lists = checkout.text(f"{root}/CMakeLists.txt")
    name = re.search(r"(?im)^\s*project\s*\(\s*([\w-]+)", lists)
    modules = [path for path in checkout.paths() if re.fullmatch(r"(.*/)?cmake/[^/]+\.cmake", path)]
    text = lists + "\n".join(map(checkout.text, modules))
    names = _OPTION.findall(text.replace("${PROJECT_NAME}", name[1] if name else ""))
    settings = {
        "BUILD_TESTING": "ON",
        "CMAKE_BUILD_TYPE": "Debug",
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
    }
    settings |= {f"CMAKE_{language}_FLAGS_DEBUG": "-w" for language in ("C", "CXX")}
    settings |= {"FETCHCONTENT_TRY_FIND_PACKAGE_MODE": "ALWAYS"}
    settings |= {
        each: "ON"
        for each in names
        if _TESTS.search(each) and not re.search("(?i)DISABLE|SKIP|NO_|FUZZ", each)
    }
    settings |= {each: "OFF" for each in names if _COSTLY.search(each) and "DISABLE" not in each}
    return [f"-D{key}={value}" for key, value in settings.items()]
