"""Looks up definitions and calls across the files of one commit."""

import re
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import PurePosixPath

from builder._records import Objects
from builder._syntax.calls import Usage, parameters_of
from builder._syntax.languages import Language, file_role, language_of
from builder._syntax.lines import has_word, word_offsets
from builder._syntax.outline import SourceFile, Span
from builder._syntax.tree import parse_function

# Only the files nearest the defect are searched, and few of those are parsed.
_NEAREST_FILES = 250
_PARSED_PER_NAME = 3
_CACHED_BYTES = 40_000_000
_LETTER = re.compile(rb"\w")
_IMPORTS = (
    re.compile(r"from [\w.]*?(?P<module>\w+) import (?P<names>\([^()]*\)|.*)"),
    re.compile(
        r"""\{(?P<names>[\w\s,]*+)\} (?:from |= require\()"""
        r"""["'][^"'\n]*?(?P<module>[\w-]+)(?:\.\w+)?["']"""
    ),
    re.compile(r"use [\w:]*?(?P<module>\w+)::(?P<names>\{[\w\s,]*\}|\w+);"),
)
# These hand on what is defined anywhere.
_ANY_MODULE = ("index", "crate", "super", "self")


@dataclass(frozen=True)
class Found:
    path: str
    file: SourceFile
    span: Span

    @property
    def text(self) -> str:
        return self.file.text_of(self.span)


class _Blobs:
    """Neighbouring commits share most files, so recent ones are kept."""

    def __init__(self) -> None:
        self._data: OrderedDict[str, bytes] = OrderedDict()
        self._size = 0

    def read(self, blob: str, objects: Objects) -> bytes:
        if blob not in self._data:
            data = objects.read(blob)
            if data is None:
                return b""
            self._data[blob] = data
            self._size += len(data)
            while self._size > _CACHED_BYTES:
                self._size -= len(self._data.popitem(last=False)[1])
        self._data.move_to_end(blob)
        return self._data[blob]


_BLOBS = _Blobs()


@lru_cache(maxsize=120)
def _source_file(language: Language, path: str, data: bytes) -> SourceFile:
    text = language.decode(data) or ""
    return SourceFile(language, "" if "\0" in text else text, path)


@lru_cache(maxsize=4096)
def is_distinctive(name: str) -> bool:
    """A name of several words is unlikely to mean two things in one project; `get` is not."""
    return bool(re.search(r"[a-z0-9]_+[a-z]|[a-z][A-Z]", name)) and not name.endswith("__")


def _may_define(data: bytes, word: bytes) -> bool:
    """A definition's name follows a space or a `::`, where a method call's follows a dot."""
    start = data.find(word, 1)
    while start > 0:
        end = start + len(word)
        if data[start - 1] in b" *&:\n" and not _LETTER.match(data, end):
            return True
        start = data.find(word, end)
    return False


@lru_cache(maxsize=16)
def _imports(file: SourceFile) -> list[tuple[str, str]]:
    """The last part of the module's name, and the names taken, for each import that lists them."""
    found = (match for pattern in _IMPORTS for match in pattern.finditer(file.text))
    return [(match["module"], match["names"]) for match in found]


def _module_of(name: str, file: SourceFile) -> str:
    modules = {module for module, names in _imports(file) if has_word(name, names)}
    return modules.pop() if len(modules) == 1 and modules.isdisjoint(_ANY_MODULE) else ""


def owner_of(symbol: str) -> str:
    return symbol.replace("::", ".").rpartition(".")[0]


def _encloses(owner: str, symbol: str) -> bool:
    return not owner or f"{symbol.replace('::', '.')}.".startswith(f"{owner}.")


def _arity(file: SourceFile, span: Span) -> int | None:
    function = parse_function(file.language, file.text_of(span))
    return len(parameters_of(function)) if function else None


def _nearest_first(paths: Iterable[str], home: str) -> Iterator[str]:
    """The paths under each folder around `home` in turn, from the innermost."""
    remaining = sorted(paths)
    for folder in PurePosixPath(home).parents[:-1]:
        # "0" is the character after "/".
        inside = slice(bisect_left(remaining, f"{folder}/"), bisect_left(remaining, f"{folder}0"))
        yield from remaining[inside]
        del remaining[inside]
    yield from remaining


class Project:
    """The files of one language and one role at one commit, nearest to `home` first."""

    def __init__(
        self,
        objects: Objects,
        commit: str,
        language: Language,
        home: str,
        role: str = "source",
        most_files: int = _NEAREST_FILES,
    ) -> None:
        self._objects = objects
        self._language = language
        self._blobs = objects.files(commit)
        self._home, self._role, self._most_files = home, role, most_files
        self._data: dict[str, bytes] = {}
        self._seen: dict[str, tuple[list[str], list[str]]] = {}

    @cached_property
    def paths(self) -> list[str]:
        grammars = self._language.settings.grammars
        extensions = tuple(each for grammar in grammars for each in grammar.extensions)
        paths = _nearest_first((p for p in self._blobs if p.endswith(extensions)), self._home)
        return list(islice((p for p in paths if file_role(p) == self._role), self._most_files))

    def _bytes(self, path: str) -> bytes:
        if path not in self._data:
            self._data[path] = _BLOBS.read(self._blobs.get(path, ""), self._objects)
        return self._data[path]

    def file(self, path: str) -> SourceFile:
        same = path.endswith(self._language.grammar.extensions)
        language = self._language if same else language_of(path) or self._language
        return _source_file(language, path, self._bytes(path))

    def mentions(self, path: str, name: str) -> bool:
        return name.encode() in self._bytes(path)

    def definition(self, call: Usage, user: str, caller: str, declared: str = "") -> Found | None:
        """The function that a call reaches from file `user` and symbol `caller`, if that is sure.

        `declared` is the type of the call's receiver, where the code states it.
        """
        if call.is_foreign and not (is_distinctive(call.name) or call.is_static or declared):
            return None
        found: list[Found] = []
        module = "" if call.receiver else _module_of(call.name, self.file(user))
        for path in self._likely_homes(call.name, user, module):
            file = self.file(path)
            named = (Found(path, file, s) for s in file.functions_named(call.name) if not s.is_test)
            here = [each for each in named if self._answers(call, user, caller, declared, each)]
            own = [each for each in here if _encloses(owner_of(each.span.symbol), caller)]
            if own and path == user and not call.is_foreign:
                innermost = max(len(each.span.symbol) for each in own)
                found = [each for each in own if len(each.span.symbol) == innermost]
                break
            found += here
        if len(found) > 1 and len({(each.path, each.span.symbol) for each in found}) == 1:
            found = [each for each in found if _arity(each.file, each.span) == call.arity]
        return found[0] if len(found) == 1 else None

    def _answers(self, call: Usage, user: str, caller: str, declared: str, found: Found) -> bool:
        """Whether a call could reach a function of its name, rather than a namesake."""
        owner = owner_of(found.span.symbol)
        kind = owner.rpartition(".")[2]
        text = self.file(user).text
        is_known = has_word(kind, text)
        if declared:
            return kind in re.findall(r"\w+", declared)
        if call.is_static:
            # A call such as `Math.floorMod` or `os.getEnv` names the class or module it reaches.
            qualifier = call.receiver.replace("::", ".").rpartition(".")[2]
            return qualifier in re.findall(r"\w+", f"{found.path} {found.span.symbol}")
        if call.receiver:
            return is_known and (is_distinctive(call.name) or not call.is_foreign)
        if not kind:
            is_imported = (
                not text.startswith(("(", "!", "?"), start + len(call.name))
                for start in word_offsets(call.name, text)
            )
            return found.path == user or is_distinctive(call.name) or any(is_imported)
        if self._language.settings.implicit_receiver:
            return _encloses(owner, caller) or (is_known and is_distinctive(call.name))
        # With no receiver, only an inner function can be meant, and no method.
        return _encloses(owner, caller) and bool(found.file.functions_named(kind))

    def _likely_homes(self, name: str, user: str, module: str) -> Iterator[str]:
        """`module` is the file or folder that the name is imported from, or ""."""
        yield user
        word, (mentioned, others) = name.encode(), self._seen_from(user)
        paths = mentioned + others if is_distinctive(name) else mentioned
        if module:
            paths = [path for path in paths if module in path and module in re.split("[/.]", path)]
        homes = (p for p in paths if word in (data := self._bytes(p)) and _may_define(data, word))
        yield from islice(homes, _PARSED_PER_NAME)

    def _seen_from(self, user: str) -> tuple[list[str], list[str]]:
        """The other files: those whose names a file mentions, and the rest."""
        if user not in self._seen:
            text, self._seen[user] = self._bytes(user), ([], [])
            for path in self.paths:
                if path != user:
                    self._seen[user][stem_of(path) not in text].append(path)
        return self._seen[user]

    def users(self, name: str, home: str) -> Iterator[Found]:
        """The functions that mention a name defined in file `home`."""
        word = name.encode()
        others = (
            path
            for path in self.paths
            if path != home and word in self._bytes(path)
            if is_distinctive(name) or stem_of(home) in self._bytes(path)
        )
        for path in [*islice(others, _PARSED_PER_NAME), home]:
            file = self.file(path)
            spans = file.functions_at(file.lines_naming(name)[:8])
            yield from (Found(path, file, span) for span in spans[:3] if not span.is_test)


@lru_cache(maxsize=12096)
def stem_of(path: str) -> bytes:
    return PurePosixPath(path).stem.encode()
