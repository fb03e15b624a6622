"""Which of a repository's files import which, by relative paths."""

import posixpath
import re
from collections.abc import Iterable

from builder._execution.ecosystems.node.packages import SCRIPT, Packages

_IMPORT = re.compile(r"""(?:from|import|require)\s*\(?\s*['"](\.[^'"\n]*)['"]""")
_TYPES = re.compile(r"""(?m)^(import|export) type [\w\s{},*$]+ from\s*['"]""")
_SUFFIXES = ("", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts")


class Imports:
    def __init__(self, packages: Packages) -> None:
        self._checkout, self._known = packages.checkout, set(packages.paths)
        self._direct: dict[str, set[str]] = {}

    def reached_from(self, paths: Iterable[str]) -> set[str]:
        seen = set(paths)
        waiting = list(seen)
        while waiting:
            found = self._imported_by(waiting.pop()) - seen
            seen |= found
            waiting += found
        return seen

    def scripts_in(self, folders: tuple[str, ...]) -> list[str]:
        return [path for path in self._known if path.startswith(folders) and SCRIPT.search(path)]

    def _imported_by(self, path: str) -> set[str]:
        if path not in self._direct:
            self._direct[path] = set()
            for name in _IMPORT.findall(_TYPES.sub("", self._checkout.text(path))):
                base = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                stems = [base, SCRIPT.sub("", base), posixpath.normpath(f"{base}/index")]
                options = [stem + suffix for stem in stems for suffix in _SUFFIXES]
                self._direct[path].update([each for each in options if each in self._known][:1])
        return self._direct[path]
