"""Which packages a fix's tests import, directly or through the project's own modules."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from posixpath import dirname, join

from builder._execution.checkout import Checkout

_MOST_MODULES = 500
_IMPORT = re.compile(
    r"""(?mx)^([ \t]*)(?:import\ ([\w.]+) | from\ ([\w.]+)\ import\ (\([^)]*|.*))
    | importorskip\(["'](\w+)"""
)


def import_root(checkout: Checkout, path: str) -> str:
    """The folder above a module's outermost package."""
    folder = dirname(path)
    while folder and checkout.fixed(join(folder, "__init__.py")) is not None:
        folder = dirname(folder)
    return folder


def imported_by(checkout: Checkout, paths: Iterable[str]) -> set[str]:
    """Top-level names. Beyond the given files, an indented import is taken to be optional."""
    first = [path for path in paths if path.endswith(".py")]
    first += [str(up / "conftest.py") for path in first for up in PurePosixPath(path).parents]
    roots = sorted({"", *(import_root(checkout, path) for path in first)})
    known = set(checkout.paths())
    queue, found = list(dict.fromkeys(first)), set()
    for path in queue:  # Grows as modules import others.
        for indent, plain, module, names, skipped in _IMPORT.findall(checkout.text(path)):
            if path in first or not indent:
                module = module or plain or skipped
                found.add(module.partition(".")[0])
                files = known.intersection(_files(path, roots, module, re.findall(r"\w+", names)))
                queue += sorted(files.difference(queue))[: max(0, _MOST_MODULES - len(queue))]
    return found - {""}


def _files(importer: str, roots: list[str], module: str, names: list[str]) -> Iterator[str]:
    """Those that an import would run, if they exist."""
    if level := len(module) - len(module.lstrip(".")):
        roots = ["/".join(importer.split("/")[:-level])]
    parts = list(filter(None, module.split(".")))
    stems = [parts[: n + 1] for n in range(len(parts))] + [[*parts, name] for name in names]
    for stem in (join(root, *each) for root in roots for each in stems):
        yield from (f"{stem}.py", f"{stem}/__init__.py")
