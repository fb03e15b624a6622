"""Reads what a Python project's tests need, from wherever the project says it."""

import configparser
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from posixpath import dirname, join, normpath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from builder._execution.checkout import Checkout, find

_TESTING = re.compile(r"(unit[-_]?)?test(s|ing)?")
_DEVELOPMENT = re.compile(r"dev(el|elop|elopment)?")
# Tools that no test imports. Leaving them out makes environments fewer and quicker to build.
_TOOLS = re.compile(
    r"types-.*|.*-stubs|(.*-)?(mypy|pyright|sphinx|mkdocs|flake8|tox|pre-commit)(-(?!ext).*)?"
    r"|ruff|black|isort|autoflake|pylint|pyupgrade|bandit|ty|nox|uv|pdoc3?|furo|twine|build|wheel"
    r"|maturin|pip-tools|ipython|ipdb|jupyter.*|coverage|coveralls|codecov|pyperf|setuptools-scm"
    r"|pytest-(cov|xdist|randomly|random-order|sugar|rerunfailures|testmon|clarity|icdiff)"
)


def read_pyproject(checkout: Checkout) -> dict[str, Any]:
    try:
        return tomllib.loads(checkout.text("pyproject.toml"))
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def requirements(checkout: Checkout, name: str, declared: Iterable[str]) -> list[str]:
    """`declared` is the Requires-Dist of the built project, which includes its extras."""
    pyproject = read_pyproject(checkout)
    own = list(_parse([*declared, *_listed(pyproject, "project", "dependencies")]))
    groups = _groups(checkout, pyproject, own)
    chosen = [group for group in groups if _TESTING.fullmatch(group)]
    chosen = chosen or [group for group in groups if _DEVELOPMENT.fullmatch(group)]
    needed = [each for each in own if _applies(each, "")]
    needed += _parse(_requirements_file(checkout, "requirements.txt", set()))
    chosen += ["tox"]
    for group in chosen:  # Grows as groups name other groups.
        for each in groups.get(group, []):
            if canonicalize_name(each.name) in (canonicalize_name(name), "self"):
                chosen += sorted(each.extras.difference(chosen))
            elif not _TOOLS.fullmatch(canonicalize_name(each.name)):
                needed.append(each)
    found = {
        _plain(each)
        for each in needed
        if canonicalize_name(each.name) != canonicalize_name(name)
        and any(_applies(each, extra) for extra in ("", *chosen))
    }
    return sorted(found | {"pytest"})


def _groups(
    checkout: Checkout, pyproject: Mapping[str, Any], own: list[Requirement]
) -> dict[str, list[Requirement]]:
    """Extras, dependency groups and requirements files, merged by name."""
    lines: list[tuple[str, str]] = []
    for each in own:
        lines += [(extra, str(each)) for extra in re.findall(r'extra == "(.+?)"', str(each.marker))]
    tables = ("dependency-groups", "project optional-dependencies", "tool pdm dev-dependencies")
    for path in tables:
        for group, entries in _table(pyproject, *path.split()).items():
            for entry in entries if isinstance(entries, list) else []:
                included = isinstance(entry, dict) and f"self[{entry.get('include-group')}]"
                lines.append((group, included or str(entry)))
    lines += [("dev", line) for line in _listed(pyproject, "tool", "uv", "dev-dependencies")]
    for group, hatch in (("dev", "default"), ("test", "test"), ("test", "hatch-test")):
        for key in ("dependencies", "extra-dependencies"):
            entries = _listed(pyproject, "tool", "hatch", "envs", hatch, key)
            lines += [(group, line) for line in entries]
    # Poetry has its own syntax for versions, so its groups give names alone.
    poetry = _table(pyproject, "tool", "poetry")
    lines += [("dev", name) for name in _table(poetry, "dev-dependencies")]
    for group in _table(poetry, "group"):
        lines += [(group, name) for name in _table(poetry, "group", group, "dependencies")]
    for pattern in ("*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt"):
        for path in find(checkout.folder, pattern):
            group = re.sub(r"requirements|\.txt|[/_-]", "", path)
            lines += [(group, line) for line in _requirements_file(checkout, path, set())]
    lines += [("tox", line) for line in _tox(checkout)]
    groups: dict[str, list[Requirement]] = {}
    for group, line in lines:
        groups.setdefault(group, []).extend(_parse([line]))
    return groups


def _tox(checkout: Checkout) -> list[str]:
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error):
        parser.read_string(checkout.text("tox.ini"))
        extras = parser.get("testenv", "extras", fallback="").split()
        deps = parser.get("testenv", "deps", fallback="").split("\n")
        return deps + [f"self[{extra}]" for extra in extras]
    return []


def _requirements_file(checkout: Checkout, path: str, seen: set[str]) -> Iterator[str]:
    seen.add(path)
    for line in checkout.text(path).split("\n"):
        line = re.split(r"(?:^|\s)#|\s--|\\", line)[0].strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[\s=]*(\S+)", line):
            other = normpath(join(dirname(path), included[1]))
            if other not in seen and len(seen) < 50:
                yield from _requirements_file(checkout, other, seen)
        else:
            yield re.sub(r"\A(-e\s*)?\.\[", "self[", line)


def _parse(lines: Iterable[str]) -> Iterator[Requirement]:
    """Only packages of the index: no options, paths or addresses."""
    for line in lines:
        with suppress(InvalidRequirement):
            if not (requirement := Requirement(line)).url:
                yield requirement


def _applies(requirement: Requirement, extra: str) -> bool:
    try:
        return not requirement.marker or requirement.marker.evaluate({"extra": extra})
    except (ValueError, KeyError):
        return False


def _plain(requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{canonicalize_name(requirement.name)}{extras}{requirement.specifier}"


def _table(table: Any, *keys: str) -> Mapping[str, Any]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _listed(table: Any, *keys: str) -> list[str]:
    entries = _table(table, *keys[:-1]).get(keys[-1])
    return [str(entry) for entry in entries] if isinstance(entries, list) else []
