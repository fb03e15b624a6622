"""Reads what a Python project's tests need, from wherever the project says it."""

import configparser
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import dirname, join, normpath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from builder._execution.checkout import Checkout, find

_TESTING = re.compile(r"((unit|dev)[-_]?)?test(s|ing)?([-_]?(core|base|common|min|minimal|unit))?")
_DEVELOPMENT = re.compile(r"dev(el|elop|elopment)?")
# Groups that serve a project's developers, and not an optional feature of the project.
_NO_FEATURE = re.compile(
    r"test|dev|tox|doc|lint|typ(e|ing)|mypy|style|check|format|cov|bench|build|release|^(all|ci)?$"
)
# Tools that no test imports. Leaving them out makes environments fewer and quicker to build.
_TOOLS = re.compile(
    r"types-.*|.*-stubs|(.*-)?(mypy|pyright|sphinx|mkdocs|flake8|tox|pre-commit)(-(?!ext).*)?"
    r"|ruff|black|isort|autoflake|pylint|pyupgrade|bandit|ty|nox|uv|pdoc3?|furo|twine|build|wheel"
    r"|maturin|pip-tools|ipython|ipdb|jupyter.*|coverage|coveralls|codecov|pyperf|setuptools-scm"
    r"|pytest-(cov|xdist|randomly|random-order|sugar|rerunfailures|testmon|clarity|icdiff)"
)


def read_toml(checkout: Checkout, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(checkout.text(path))
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


class Needs:
    """What has to come from the index, for one or more packages of a checkout."""

    def __init__(self, checkout: Checkout, python: str, imported: Iterable[str] = ()) -> None:
        """An optional dependency counts if it is among the modules `imported`."""
        self._checkout, self._imported = checkout, {_bare(name) for name in imported}
        short = python.rpartition(".")[0]
        self._markers = {"python_version": short, "python_full_version": python}
        self._needed = [Requirement("pytest")]
        # The names of the checkout's own packages.
        self.own: list[str] = []

    def require(self, line: str) -> None:
        self._needed += _parse([line])

    def names(self) -> list[str]:
        return sorted({canonicalize_name(each.name) for each in self._needed})

    def lines(self) -> list[str]:
        needed = (each for each in self._needed if canonicalize_name(each.name) not in self.own)
        return sorted(set(map(_plain, needed)))

    def add(self, home: str, name: str, declared: Iterable[str], *, with_tests: bool) -> None:
        """`declared` is the Requires-Dist of the built package, which includes its extras."""
        pyproject = read_toml(self._checkout, join(home, "pyproject.toml"))
        name = canonicalize_name(name or str(table(pyproject, "project").get("name", "")))
        self.own += [name] * bool(re.fullmatch(r"\w[\w-]*", name))
        own = list(_parse([*declared, *_listed(pyproject, "project", "dependencies")]))
        own += _parse(_requirements_file(self._checkout, join(home, "requirements.txt"), set()))
        asked = [
            x for each in self._needed if canonicalize_name(each.name) == name for x in each.extras
        ]
        self._needed += [each for each in own if self._applies(each, ["", *asked])]
        if with_tests:
            self.add_tests(home, name, own)

    def add_tests(self, home: str, name: str = "", own: Iterable[Requirement] = ()) -> None:
        groups = _groups(self._checkout, home, own)
        chosen = [group for group in groups if _TESTING.fullmatch(group)]
        chosen = chosen or [group for group in groups if _DEVELOPMENT.fullmatch(group)]
        chosen += ["tox", *_extras_in_workflows(self._checkout)]
        self._add_groups(groups, chosen, name)
        for group in sorted(groups, key=lambda group: len(groups[group])):
            for each in groups[group]:
                is_plugin = each.name.startswith("pytest") and not _TOOLS.fullmatch(each.name)
                is_used = _bare(each.name) in self._imported
                is_new = canonicalize_name(each.name) not in (*self.names(), *self.own, "self")
                if not is_new or not self._applies(each, ["", group]):
                    continue
                if is_used and not _NO_FEATURE.search(group):
                    self._add_groups(groups, [group], name)  # A feature needs all of its extra.
                elif is_used or (is_plugin and _DEVELOPMENT.fullmatch(group)):
                    self._needed.append(each)

    def _add_groups(
        self, groups: dict[str, list[Requirement]], chosen: list[str], name: str
    ) -> None:
        for group in chosen:  # Grows as groups name other groups.
            for each in groups.get(group, []):
                is_tool = _NO_FEATURE.search(group) and _TOOLS.fullmatch(
                    canonicalize_name(each.name)
                )
                if canonicalize_name(each.name) in (name, "self"):
                    chosen += sorted(each.extras.difference(chosen))
                elif not is_tool and self._applies(each, ["", group]):
                    self._needed.append(each)

    def _applies(self, requirement: Requirement, extras: Iterable[str]) -> bool:
        marker = requirement.marker
        try:
            return not marker or any(marker.evaluate(self._markers | {"extra": x}) for x in extras)
        except (ValueError, KeyError):
            return False


def _extras_in_workflows(checkout: Checkout) -> list[str]:
    """The optional features that the project's own CI installs, as in `pip install .[cli]`."""
    text = "\n".join(map(checkout.text, find(checkout.folder, ".github/workflows/*.y*ml")))
    lists = re.findall(r"""install .*[ "']\.\[([\w, -]+)\]|--extra[ =]([\w-]+)""", text)
    names = {name for found in lists for name in re.findall(r"[\w-]+", " ".join(found))}
    return sorted(name for name in names if not _NO_FEATURE.search(name))


def _bare(name: str) -> str:
    """What a package's name and its module's most often share: PyYAML and yaml, say."""
    return re.sub(r"^(python|py)|(python|py|s)$", "", re.sub(r"[-_.]", "", name.lower()))


def _groups(
    checkout: Checkout, home: str, own: Iterable[Requirement]
) -> dict[str, list[Requirement]]:
    """Extras, dependency groups and requirements files, merged by name."""
    pyproject = read_toml(checkout, join(home, "pyproject.toml"))
    lines: list[tuple[str, str]] = []
    for each in own:
        lines += [(extra, str(each)) for extra in re.findall(r'extra == "(.+?)"', str(each.marker))]
    tables = ("dependency-groups", "project optional-dependencies", "tool pdm dev-dependencies")
    for path in tables:
        for group, entries in table(pyproject, *path.split()).items():
            for entry in entries if isinstance(entries, list) else []:
                included = isinstance(entry, dict) and f"self[{entry.get('include-group')}]"
                lines.append((group, included or str(entry)))
    lines += [("dev", line) for line in _listed(pyproject, "tool", "uv", "dev-dependencies")]
    for group, hatch in (("dev", "default"), ("test", "test"), ("test", "hatch-test")):
        for key in ("dependencies", "extra-dependencies"):
            entries = _listed(pyproject, "tool", "hatch", "envs", hatch, key)
            lines += [(group, line) for line in entries]
    # Poetry has its own syntax for versions, so its groups give names alone.
    poetry = table(pyproject, "tool", "poetry")
    lines += [("dev", name) for name in table(poetry, "dev-dependencies")]
    for group in table(poetry, "group"):
        lines += [(group, name) for name in table(poetry, "group", group, "dependencies")]
    for pattern in ("*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt"):
        for path in find(checkout.folder, join(home, pattern)):
            group = re.sub(r"requirements|\.txt|[/_-]", "", path.removeprefix(home))
            lines += [(group, line) for line in _requirements_file(checkout, path, set())]
    lines += [("tox", line) for line in _tox(checkout, home)]
    groups: dict[str, list[Requirement]] = {}
    for group, line in lines:
        groups.setdefault(group, []).extend(_parse([line]))
    return groups


def _tox(checkout: Checkout, home: str) -> list[str]:
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error):
        parser.read_string(checkout.text(join(home, "tox.ini")))
        extras = parser.get("testenv", "extras", fallback="").split()
        deps = parser.get("testenv", "deps", fallback="").split("\n")
        extras += parser.get("testenv", "dependency_groups", fallback="").split()
        for path in re.findall(r"(?m)^-r *(?:\{\w+\}/)?(\S+)", "\n".join(deps)):
            deps.extend(_requirements_file(checkout, normpath(join(home, path)), set()))
        return deps + [f"self[{extra.strip(',')}]" for extra in extras]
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


def _plain(requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{canonicalize_name(requirement.name)}{extras}{requirement.specifier}"


def table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _listed(value: Any, *keys: str) -> list[str]:
    entries = table(value, *keys[:-1]).get(keys[-1])
    return [str(entry) for entry in entries] if isinstance(entries, list) else []
