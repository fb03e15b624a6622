"""Looks up definitions and calls across the files of one commit."""

import re
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from builder._records import Objects
from builder._syntax.calls import Usage, parameters_of
from builder._syntax.languages import Language, file_role, language_of
from builder._syntax.outline import SourceFile, Span
from builder._syntax.tree import parse_function

# Only the files nearest the defect are searched, and few of those are parsed.
_NEAREST_FILES = 250
_PARSED_PER_NAME = 3
_CACHED_BYTES = 40_000_000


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
def _source_file(language: Language, data: bytes) -> SourceFile:
    text = language.decode(data) or ""
    return SourceFile(language, "" if "\0" in text else text)


def is_distinctive(name: str) -> bool:
    """A name of several words is unlikely to mean two things in one project; `get` is not."""
    return bool(re.search(r"[a-z0-9]_+[a-z]|[a-z][A-Z]", name)) and not name.endswith("__")


def owner_of(symbol: str) -> str:
    return symbol.replace("::", ".").rpartition(".")[0]


def _could_answer(call: Usage, path: str, span: Span) -> bool:
    """A call such as `Math.floorMod` or `os.getEnv` names the class or module that it reaches."""
    qualifier = call.receiver.replace("::", ".").rpartition(".")[2]
    return not call.is_static or qualifier in re.findall(r"\w+", f"{path} {span.symbol}")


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
    """The source files of one language at one commit, nearest to `home` first."""

    def __init__(self, objects: Objects, commit: str, language: Language, home: str) -> None:
        self._objects = objects
        self._language = language
        grammars = language.settings.grammars
        extensions = tuple(each for grammar in grammars for each in grammar.extensions)
        self._blobs = objects.files(commit)
        paths = _nearest_first(self._blobs, home)
        sources = (p for p in paths if p.endswith(extensions) and file_role(p) == "source")
        self._paths = list(islice(sources, _NEAREST_FILES))

    def _bytes(self, path: str) -> bytes:
        return _BLOBS.read(self._blobs.get(path, ""), self._objects)

    def file(self, path: str) -> SourceFile:
        same = path.endswith(self._language.grammar.extensions)
        language = self._language if same else language_of(path) or self._language
        return _source_file(language, self._bytes(path))

    def definition(self, call: Usage, user: str, owner: str) -> Found | None:
        """The function that a call reaches from file `user` and class `owner`, if that is clear."""
        if call.is_foreign and not is_distinctive(call.name):
            return None
        for path in self._likely_homes(call.name, user):
            file = self.file(path)
            spans = [span for span in file.functions_named(call.name) if not span.is_test]
            if spans := [span for span in spans if _could_answer(call, path, span)]:
                own = [span for span in spans if owner_of(span.symbol) == owner]
                spans = own if own and not call.is_foreign else spans
                if len(spans) > 1:
                    spans = [span for span in spans if _arity(file, span) == call.arity]
                return Found(path, file, spans[0]) if len(spans) == 1 else None
        return None

    def _likely_homes(self, name: str, user: str) -> Iterator[str]:
        yield user
        text, word = self._bytes(user), name.encode()
        # A definition's name follows a space or a `::`, where a method call's follows a dot.
        defines = re.compile(re.escape(word) + rb"(?<=[ *&:\n]" + re.escape(word) + rb")\b")
        homes = [
            (not mentioned, path)
            for path in self._paths
            if path != user and word in self._bytes(path) and defines.search(self._bytes(path))
            if (mentioned := _stem(path) in text) or is_distinctive(name)
        ]
        homes.sort(key=lambda home: home[0])
        yield from (path for _, path in homes[:_PARSED_PER_NAME])

    def users(self, name: str, home: str) -> Iterator[Found]:
        """The functions that mention a name defined in file `home`."""
        word = name.encode()
        others = [
            path
            for path in self._paths
            if path != home and word in self._bytes(path)
            if is_distinctive(name) or _stem(home) in self._bytes(path)
        ]
        for path in [*others[:_PARSED_PER_NAME], home]:
            file = self.file(path)
            spans = file.functions_at(file.lines_naming(name)[:8])
            yield from (Found(path, file, span) for span in spans[:3] if not span.is_test)


@lru_cache(maxsize=12096)
def _stem(path: str) -> bytes:
    return PurePosixPath(path).stem.encode()
