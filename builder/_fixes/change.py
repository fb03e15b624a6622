"""Signs in what a commit changes: its paths, which are free, and its lines, which must be read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Postfix, Prefix

from builder import _limits
from builder._fixes.message import Mention, mentions_in, words_in
from builder._records import Commit, FileChange, Objects
from builder._syntax import file_role
from builder._syntax.messages import is_code

# For each sign: the log-odds that training starts from, and what `explain` says.
PATH_SIGNS = {
    "no_source": (-2.0, "it changes no source file in a known language"),
    "one_source": (0.4, "it changes a single source file"),
    "many_sources": (-0.7, "it changes many source files"),
    "sweeping": (-1.0, "it is a sweeping change"),
    "new_source": (-1.0, "it adds a source file"),
    "lost_source": (-1.0, "it moves or deletes a source file"),
    "tests": (0.5, "it changes tests too"),
    "focused": (0.5, "what it tests is a narrow change"),
    "manual": (-0.6, "it changes the documentation too"),
}
LINE_SIGNS = {
    "no_code": (-3.0, "only comments, imports and layout change"),
    "only_prose": (-2.0, "only the text of messages changes"),
    "small": (0.4, "the change is small"),
    "large": (-1.0, "the change is large"),
    "only_deletes": (-0.5, "it only deletes code"),
    "only_adds": (0.0, "it only adds code"),
    "one_line": (0.3, "it replaces a single line"),
    "only_refuses": (-1.0, "it only adds or changes the raising of an error"),
    "new_case": (-0.3, "it adds a case to a list of cases"),
    "new_definition": (-0.8, "it defines something new"),
    "new_signature": (-0.5, "it changes or removes a definition's heading"),
    "new_condition": (0.6, "it adds a condition or a handler"),
    "changed_condition": (0.4, "it changes a condition"),
    "regression_test": (0.7, "the new test lines refer to a bug or an issue"),
    "long_test": (-0.3, "it adds more tests than a fix usually needs"),
}

_CHANGELOG = re.compile(r"(?i)change(?:s|log)|(?:^|/)(?:news|history|release.?notes)")
_PROSE_FILE = re.compile(r"(?i)\.(?:md|mdx|rst|txt|adoc|apt)$|(?:^|/)(?:docs?/|[A-Z]+$)")
_NOT_CODE = re.compile(
    r"$|#(?!\s*(?:if|el|def))|//|/\*|\*(?: |/|$)|(?:import|use|using|from \S+ import) "
)
_REPORTS = re.compile(r"(?i)raise|throw|err|exception|warn|log|print|msg|message|assert|panic")
_PROSE = re.compile(r"\"[^\"]*\w \w[^\"]*\"|'[^']*\w \w[^']*'")
_DEFINITION = re.compile(
    r"(?m)^(?:def|class|fn|func|function|pub|public|protected|export|interface)\b"
)
_CONDITION = re.compile(r"\b(?:if|elif|elsif|unless|while|catch|except|rescue)\b|&&|\|\|")
_CASE = re.compile(r"(?m)^(?:case|when|elif|elsif|(?:\} )?else if)\b")
_RAISE = re.compile(r"\b(?:raise|throw|assert|panic)\b")
_CHECK = re.compile(rf"{_RAISE.pattern}|if\b|\W*$|f?[\"']|end$")
_REGRESSION = re.compile(rb"regression|bug\b|bug_?\d|issue|crash|repro|#\d\d|\bgh-?\d")
_HEADING = re.compile(r"#+ |\*\*\w|[A-Z][A-Za-z ]{2,20}:?$")
_LINE_CHARACTERS = 300
_TEST_FILES = 2
# New entries go at the top.
_CHANGELOG_BYTES = 30_000


def only_tests_and_prose(commit: Commit) -> bool:
    return all(
        role == "test" or (role == "other" and _PROSE_FILE.search(change.path))
        for change in commit.changes
        for role in [file_role(change.path)]
    )


def _with_role(commit: Commit, role: str) -> list[FileChange]:
    return [change for change in commit.changes if file_role(change.path) == role]


def path_signs(commit: Commit) -> list[str]:
    sources, tests = _with_role(commit, "source"), _with_role(commit, "test")
    present = {
        "no_source": not sources,
        "one_source": len(sources) == 1,
        "many_sources": len(sources) > 4,
        "sweeping": len(sources) > 12,
        "new_source": any(not change.old_blob for change in sources),
        "lost_source": any(c.old_blob and (not c.blob or c.path != c.old_path) for c in sources),
        "tests": tests,
        "focused": tests and 1 <= len(sources) <= 2,
        "manual": any(
            _PROSE_FILE.search(change.path) and not _CHANGELOG.search(change.path)
            for change in _with_role(commit, "other")
        ),
    }
    return [sign for sign, holds in present.items() if holds]


def _changed_stretch(
    change: FileChange, objects: Objects
) -> tuple[list[bytes], list[bytes]] | None:
    """A file's lines before and after, from the first that differs to the last."""
    old, new = (objects.read(blob) if blob else b"" for blob in (change.old_blob, change.blob))
    if old is None or new is None:
        return None
    start = old.rfind(b"\n", 0, Prefix.similarity(old, new)) + 1
    old, new = old[start:], new[start:]
    same_end = old[len(old) - Postfix.similarity(old, new) :]
    tail = len(same_end.partition(b"\n")[2])
    return old[: len(old) - tail].split(b"\n"), new[: len(new) - tail].split(b"\n")


def _text(line: bytes) -> str:
    return line.strip()[:_LINE_CHARACTERS].decode(errors="replace")


def _difference(change: FileChange, objects: Objects) -> tuple[list[str], list[str]] | None:
    """The lines of code lost and gained, in no order. Counting is much quicker than aligning."""
    if (stretch := _changed_stretch(change, objects)) is None:
        return None
    old, new = stretch
    before, after = Counter(map(bytes.strip, old)), Counter(map(bytes.strip, new))
    lost: list[str] = []
    gained: list[str] = []
    for line in {line for line, _ in before.items() ^ after.items()}:
        if not _NOT_CODE.match(text := _text(line)):
            lost += [text] * (before[line] - after[line])
            gained += [text] * (after[line] - before[line])
    if not lost and not gained and _code(old) != _code(new):
        return None  # Lines only moved or were indented anew, which counting cannot size.
    return lost, gained


def _code(lines: list[bytes]) -> list[bytes]:
    return [line.rstrip() for line in lines if not _NOT_CODE.match(_text(line))]


def line_signs(commit: Commit, objects: Objects) -> list[str]:
    sources = _with_role(commit, "source")
    if not 0 < len(sources) <= _limits.FIX_SOURCE_FILES:
        return []
    lost, gained = [], []
    for change in sources:
        if (difference := _difference(change, objects)) is None:
            return []
        lost += difference[0]
        gained += difference[1]
    if not lost and not gained:
        return ["no_code"]
    if len(lost) + len(gained) > 60:
        return ["large"]
    if _without_prose(lost) == _without_prose(gained):
        return ["only_prose"]
    definitions = _count(_DEFINITION, lost), _count(_DEFINITION, gained)
    conditions = _count(_CONDITION, lost), _count(_CONDITION, gained)
    present = {
        "small": len(lost) + len(gained) <= 10,
        "only_deletes": not gained,
        "only_adds": not lost,
        "one_line": len(lost) == len(gained) == 1,
        "only_refuses": _count(_RAISE, gained) and all(map(_CHECK.match, lost + gained)),
        "new_case": _count(_CASE, gained) > _count(_CASE, lost),
        "new_definition": definitions[1] > definitions[0],
        "new_signature": definitions[0] > 0,
        "new_condition": conditions[1] > conditions[0],
        "changed_condition": conditions[1] == conditions[0] > 0,
    }
    return [sign for sign, holds in present.items() if holds]


def _count(pattern: re.Pattern[str], lines: Sequence[str]) -> int:
    return len(pattern.findall("\n".join(lines)))


def _without_prose(lines: Sequence[str]) -> list[str]:
    return sorted(_PROSE.sub(_blanked, line) for line in lines)


def _blanked(string: re.Match[str]) -> str:
    is_reported = _REPORTS.search(string.string, 0, string.start())
    return string[0] if is_code(string[0]) and not is_reported else '""'


def test_signs(commit: Commit, objects: Objects) -> list[str]:
    added: set[bytes] = set()
    for change in _with_role(commit, "test")[:_TEST_FILES]:
        old, new = _changed_stretch(change, objects) or ([], [])
        added |= set(new).difference(old)
    present = {
        "regression_test": _REGRESSION.search(b"\n".join(added).lower()),
        "long_test": len(added) > 60,
    }
    return [sign for sign, holds in present.items() if holds]


def changelog_mentions(commit: Commit, objects: Objects) -> Iterator[Mention]:
    """What the entry added to a changelog speaks of, with the heading that it stands under."""
    logs = (change for change in _with_role(commit, "other") if _CHANGELOG.search(change.path))
    if (change := next(logs, None)) is None:
        return
    old, new = (
        (objects.read(blob) or b"" if blob else b"")[:_CHANGELOG_BYTES].split(b"\n")
        for blob in (change.old_blob, change.blob)
    )
    known = set(old)
    # The last line may have been cut short.
    added = [number for number, line in enumerate(new[:-1] or new) if line not in known]
    if not added:
        return
    above = map(_text, reversed(new[max(added[0] - 40, 0) : added[0]]))
    heading = next(filter(_HEADING.match, above), "")
    # Where each entry is a file of its own, its name holds the kind: 123.bugfix.rst.
    name = "" if change.old_blob else re.sub(r"[\W_]", " ", change.path.rpartition("/")[2])
    entry = " ".join(_text(new[number]) for number in added[:8])
    yield from mentions_in(words_in(f"{heading} {name} {entry}"), "changelog")
