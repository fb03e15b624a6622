"""Finds the defects that other corpora already hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path

from builder._records import Defect
from builder._release.corpus_texts import texts_in
from builder._release.shingles import shingles, tokens

_CONTEXT_LINES = 3
_MIN_SHINGLES = 12
_MIN_OVERLAP = 0.7
# Git shortens a commit's id to this many digits at least.
_SHORT_ID = 7
_COMMIT = re.compile(rf"(?i)(?<![0-9a-z])g?([0-9a-f]{{{_SHORT_ID},64}})(?![0-9a-z])")
_HUNK = re.compile(r"(?m)^@@(?: -\d|$)")
_NOT_A_DIFF_LINE = re.compile(r"(?m)^[^-+ @\\\r\n]")


def found_in_corpora(
    defects: Collection[Defect],
    corpora: Collection[str],
    tell: Callable[[str], None] = lambda _: None,
) -> set[str]:
    """The ids of the defects whose commit, or whose code around the fault, a corpus holds."""
    if not corpora:
        return set()
    by_commit = defaultdict(list)
    for defect in defects:
        by_commit[defect.commit[:_SHORT_ID]].append(defect)
    passages = [(each.id, passage) for each in defects for passage in _passages(each)]
    index = defaultdict(list)
    for number, (_, passage) in enumerate(passages):
        for shingle in passage:
            index[shingle].append(number)
    found: set[str] = set()
    texts = (text for corpus in corpora for text in texts_in(Path(corpus), tell))
    for text in chain.from_iterable(map(_sides, texts)):
        for commit in map(str.lower, _COMMIT.findall(text)):
            alike = by_commit.get(commit[:_SHORT_ID], ())
            found.update(each.id for each in alike if each.commit.startswith(commit))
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


def _sides(text: str) -> Iterator[str]:
    """A text and, for a diff with or without its headings, its old and its new side."""
    is_headed = _HUNK.search(text)
    if not is_headed:
        yield text
        if _NOT_A_DIFF_LINE.search(text) or not re.search(r"(?m)^[-+]", text):
            return
    for other in "+-":
        lines = (line for line in text.split("\n") if not line.startswith(other))
        yield "\n".join(line[1:] if line.startswith(("+", "-")) else line for line in lines)
