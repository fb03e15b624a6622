"""Finds fixes that only bring back code which a history held before, on any branch."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from builder._history.process import stream
from builder._history.repository import Repository
from builder._records import Defect

_CONTEXT_LINES = 3


def stood_before(repository: Repository, defects: Collection[Defect], day: str) -> set[str]:
    """The ids of the defects whose fixed lines, in context, were in their file before `day`."""
    by_path: dict[bytes, list[tuple[str, list[bytes]]]] = defaultdict(list)
    for defect in defects:
        passages = _fixed_passages(defect)
        faulty = _squeezed(defect.before.encode())
        # A fix of indentation, or a cut at a function's end, cannot be told from its bug this way.
        if not all(passage in faulty for passage in passages):
            for name in {defect.path, defect.after_path}:
                by_path[name.encode()].append((defect.id, passages))
    found = set()
    # Reading a file's versions in a row lets git reuse its deltas.
    versions = dict.fromkeys(pair for pair in _versions(repository, day) if pair[0] in by_path)
    for path, blob in sorted(versions, key=lambda pair: pair[0]):
        text = _squeezed(repository.read(blob) or b"")
        for defect_id, passages in by_path[path]:
            if all(passage in text for passage in passages):
                found.add(defect_id)
    return found


def _fixed_passages(defect: Defect) -> list[bytes]:
    """Each edit's new lines, with the lines around them, in the function with all edits made."""
    lines = defect.before.split("\n")
    spans = []
    shift = 0
    for edit in sorted(defect.edits):
        start = edit.start + shift
        lines[start : edit.end + shift] = edit.added
        shift += len(edit.added) - (edit.end - edit.start)
        spans.append((max(start - _CONTEXT_LINES, 0), start + len(edit.added) + _CONTEXT_LINES))
    return [_squeezed("".join(lines[start:end]).encode()) for start, end in spans]


def _versions(repository: Repository, day: str) -> Iterator[tuple[bytes, str]]:
    """The path and blob of each file that a commit wrote before `day` began."""
    log = ("log", "--all", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=")
    limits = ("--no-relative", "--diff-filter=AM", f"--until={day} 00:00:00 +0000", "--")
    fields = stream(f"--git-dir={repository.git_dir}", *log, *limits, separator=b"\0")
    for header, path in zip(fields, fields, strict=True):
        yield path, header.split()[3].decode()


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\r\n")
