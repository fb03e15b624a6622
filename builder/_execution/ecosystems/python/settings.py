"""What a Python project says about where and how its tests run."""

import configparser
import re
from collections.abc import Iterable
from contextlib import suppress
from posixpath import join

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from builder._execution.checkout import ROOT, Checkout, find
from builder._execution.ecosystems.python.requirements import read_toml, table

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_PYTEST_FILES = (*_MANIFESTS[:2], "pytest.ini", "pytest.toml", ".pytest.ini", "tox.ini")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_DJANGO = re.compile(
    r"""(?:DJANGO_SETTINGS_MODULE["'\]]*\s*[,=:]|--settings[= ]|--ds[= ])\s*["']?(\w[\w.]*)"""
)


def is_package(checkout: Checkout, home: str) -> bool:
    pyproject = read_toml(checkout, join(home, "pyproject.toml"))
    has_table = {"project", "build-system"} & pyproject.keys() or table(pyproject, "tool", "poetry")
    return bool(has_table or checkout.text(join(home, "setup.py")))


def home_of(checkout: Checkout, path: str) -> str:
    """The folder of the package that holds a file. The root is ""."""
    home = checkout.nearest(path, *_MANIFESTS, "manage.py")
    while home and not (is_package(checkout, home) or checkout.text(join(home, "manage.py"))):
        home = checkout.nearest(home, *_MANIFESTS, "manage.py")
    return home or ""


def ignores_data(checkout: Checkout, package: str) -> bool:
    """Whether git ignores a data file of the package by name, as it would a generated one."""
    data = r"[\w/*-]+\.(?!py|so$|c$|cpp$|h$|html$|log$|egg)\w+\s*$"
    return bool(re.search(rf"(?m)^/?{re.escape(package)}/{data}", checkout.text(".gitignore")))


def allowed_pythons(checkout: Checkout, home: str) -> tuple[SpecifierSet, set[int]]:
    """The versions that it allows, and the minor versions that its classifiers name."""
    text = "\n".join(checkout.text(join(home, name)) for name in _MANIFESTS)
    declared = {int(minor) for minor in re.findall(r"Python :: 3\.(\d{1,2})\b", text)}
    found = re.search(
        r"""(?m)(?:^requires-python|python_requires|^python)\s*=\s*["']?([\d<>=!~^*., ]+)""", text
    )
    with suppress(InvalidSpecifier):
        # Poetry writes ^3.9 and ~3.9.
        written = re.sub(r"~(3\.\d+)", r"==\1.*", found[1].replace("^", ">=")) if found else ""
        return SpecifierSet(written.strip(", ")), declared
    return SpecifierSet(), declared


def pythons_for(tests: str) -> SpecifierSet:
    """The versions on which these tests do not skip themselves."""
    skips = re.findall(r"skip[iI]f\(\s*sys\.version_info(?:\[:2\])? (<|>=) \(3, (\d\d?)\b", tests)
    return SpecifierSet(",".join(f"{'>=' if sign == '<' else '<'}3.{n}" for sign, n in skips))


def locked_versions(checkout: Checkout, home: str) -> list[str]:
    for path in (join(folder, name) for folder in (home, "") for name in _LOCKS):
        # Read by pattern: a lock file is large, and mostly hashes.
        entries = r'(?m)^\[\[packages?\]\]\r?\nname = "(\w[\w.-]*)"\r?\nversion = "(\d[\w.!+]*)"'
        if pins := re.findall(entries, checkout.text(path)):
            return [f"{name}=={version}" for name, version in pins]
    return []


def variables(checkout: Checkout, home: str) -> dict[str, str]:
    """Those that tox, hatch or a Makefile would set for the tests."""
    found: dict[str, object] = {}
    pyproject = read_toml(checkout, join(home, "pyproject.toml"))
    for name in ("default", "test", "hatch-test"):
        found |= table(pyproject, "tool", "hatch", "envs", name, "env-vars")
    found |= table(pyproject, "tool", "tox", "env_run_base", "set_env")
    found |= table(read_toml(checkout, join(home, "tox.toml")), "env_run_base", "set_env")
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error):
        parser.read_string(checkout.text(join(home, "tox.ini")))
        lines = [parser.get("testenv", key, fallback="") for key in ("setenv", "set_env")]
        found |= dict(re.findall(r"(?m)^(\w+) *= *(.*)$", "\n".join(lines)))
    commands = r"(?m)^\t@?((?:\w+=[\w/.:+,-]+ )+).*\b(?:pytest|unittest|manage\.py test)\b"
    if command := re.search(commands, checkout.text(join(home, "Makefile"))):
        found = dict(word.split("=", 1) for word in command[1].split()) | found
    folder = join(ROOT, home)
    texts = {k: re.sub(r"\{(toxinidir|tox_root|root)\}", folder, str(v)) for k, v in found.items()}
    ours = re.compile(r"PATH|HOME|TMPDIR|PYTHONHASHSEED|(COV|BUILDER|PYTEST_|PIP_|UV_).*")
    return {
        name: value
        for name, value in texts.items()
        if name.isidentifier() and not ours.fullmatch(name) and not set(value) & set("{\0")
    }


def django_variables(checkout: Checkout, home: str) -> dict[str, str]:
    """Names the settings that `manage.py test` would use, unless pytest is told of some."""
    conftests = [join(home, "conftest.py"), *find(checkout.folder, join(home, "*/conftest.py"))]
    own = "\n".join(map(checkout.text, [*(join(home, n) for n in _PYTEST_FILES), *conftests]))
    if re.search(r"(?m)^DJANGO_SETTINGS_MODULE|--ds[= ]|settings\.configure\(", own):
        return {}
    patterns = "runtests.py tox.ini Makefile manage.py */manage.py */runtests.py noxfile.py"
    for pattern in [*patterns.split(), "conftest.py", "*/conftest.py", ".github/workflows/*"]:
        for path in find(checkout.folder, join(home, pattern)):
            folder = path.rpartition("/")[0] if path.endswith(".py") else home
            for module in _DJANGO.findall(checkout.text(path)):
                # A script may name the settings of an example that stands somewhere else.
                if _holds_module(checkout, (folder, home, join(home, "src")), module):
                    return {"DJANGO_SETTINGS_MODULE": module, "PYTHONPATH": join(ROOT, folder)}
    for path in find(checkout.folder, join(home, "test*/*settings.py")):
        module = path.removeprefix(home).strip("/").removesuffix(".py").replace("/", ".")
        return {"DJANGO_SETTINGS_MODULE": module}
    return {}


def _holds_module(checkout: Checkout, folders: Iterable[str], module: str) -> bool:
    stems = (join(folder, *module.split(".")) for folder in folders)
    return any(find(checkout.folder, stem + end) for stem in stems for end in (".py", "/*.py"))
