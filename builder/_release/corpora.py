"""Finds the defects that other corpora already hold."""

import gzip
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from builder._errors import BuilderError
from builder._records import Defect
from builder._release.shingles import shingles, tokens

_CONTEXT_LINES = 3
_MIN_SHINGLES = 12
_MIN_OVERLAP = 0.7
# A longer text is read in parts of about this many characters.
_PART = 1_000_000
_COMMIT = re.compile(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")


def found_in_corpora(defects: Collection[Defect], corpora: Collection[str]) -> set[str]:
    """The ids of the defects whose commit, or whose code around the fault, a corpus holds."""
    if not corpora:
        return set()
    by_commit = {defect.commit: defect.id for defect in defects}
    passages = [(each.id, passage) for each in defects for passage in _passages(each)]
    index = defaultdict(list)
    for number, (_, passage) in enumerate(passages):
        for shingle in passage:
            index[shingle].append(number)
    found: set[str] = set()
    for text in _texts(corpora):
        found.update(by_commit[each] for each in _COMMIT.findall(text) if each in by_commit)
        shared = index.keys() & shingles(tokens(text)).tolist()
        for number, hits in Counter(n for shingle in shared for n in index[shingle]).items():
            defect_id, passage = passages[number]
            if hits >= _MIN_OVERLAP * len(passage):
                found.add(defect_id)
    return found


def _passages(defect: Defect) -> Iterator[list[int]]:
    """The shingles of the lines that a patch would show, before the fix and after it."""
    lines = defect.before.split("\n")
    faulty: set[int] = set()
    fixed: set[int] = set()
    for edit in defect.edits:
        head = lines[max(edit.start - _CONTEXT_LINES, 0) : edit.start]
        tail = lines[edit.end : edit.end + _CONTEXT_LINES]
        for passage, middle in ((faulty, lines[edit.start : edit.end]), (fixed, edit.added)):
            passage.update(shingles(tokens("\n".join([*head, *middle, *tail]))).tolist())
    return (list(passage) for passage in (faulty, fixed) if len(passage) >= _MIN_SHINGLES)


def _texts(corpora: Iterable[str]) -> Iterator[str]:
    for corpus in map(Path, corpora):
        if not corpus.exists():
            raise BuilderError(f"{corpus}, named in release.exclude, does not exist.")
        for path in sorted(corpus.rglob("*")) if corpus.is_dir() else [corpus]:
            if path.is_file() and ".git" not in path.relative_to(corpus).parts:
                for text in _read(path, named=path == corpus):
                    yield from _sides(text)


def _read(path: Path, named: bool) -> Iterator[str]:
    """A file's texts. A folder of code may hold images, but a data set must be readable."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            if suffix in (".json", ".jsonl", ".ndjson"):
                for line in file:
                    yield from _strings(line)
            else:
                while lines := file.readlines(_PART):
                    yield "".join(lines)
    except (UnicodeError, gzip.BadGzipFile, EOFError, zlib.error):
        if named or suffix in (".jsonl", ".csv", ".parquet", ".arrow"):
            raise BuilderError(
                f"{path} is not UTF-8 text, so it cannot be excluded. Export it as JSONL."
            ) from None


def _strings(line: str) -> Iterator[str]:
    """The strings in one line of JSON, which may be a whole row or part of a larger value."""
    for literal in re.finditer(r'"(?:[^"\\]++|\\.)*+"', line):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(literal[0], type=str)


def _sides(text: str) -> Iterator[str]:
    """A text or, for a unified diff, its old and its new side."""
    if not re.search(r"(?m)^@@ -\d", text):
        yield text
        return
    for other in "+-":
        lines = (line for line in text.split("\n") if not line.startswith(other))
        yield "\n".join(line[1:] if line.startswith(("+", "-")) else line for line in lines)
