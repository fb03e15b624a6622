"""Finds the functions that a commit changed in one file."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from builder._defects.drops import DroppedError
from builder._records import Edit, FileChange, Objects, Site
from builder._syntax.constants import constants_at
from builder._syntax.forest import Forest
from builder._syntax.languages import language_of
from builder._syntax.lines import added_lines, line_hunks, shared_ends, tokens
from builder._syntax.outline import Outline, SourceFile, Span


@dataclass
class FunctionChanges:
    # Each changed function, before and after.
    pairs: list[tuple[Span, Span]] = field(default_factory=list)
    added: list[Span] = field(default_factory=list)
    removed: list[Span] = field(default_factory=list)
    # Changed code that belongs to no function.
    removed_outside: list[str] = field(default_factory=list)
    added_outside: list[str] = field(default_factory=list)
    is_near_tests: bool = False


class ChangedFile:
    """Both versions of a file in a known language. `with_constants` counts those as functions."""

    def __init__(self, change: FileChange, objects: Objects, with_constants: bool = False) -> None:
        self.change, self._with_constants = change, with_constants
        old, new = (objects.read(blob) if blob else b"" for blob in (change.old_blob, change.blob))
        if old is None or new is None:
            raise DroppedError("file_too_large", f"{change.path} is missing or too large")
        language = language_of(change.path)
        assert language
        old_text, new_text = language.decode(old), language.decode(new)
        if old_text is None or new_text is None or "\0" in old_text or "\0" in new_text:
            raise DroppedError("undecodable", f"{change.path} cannot be decoded")
        self.language = language_of(change.path, new_text) or language
        self.before = SourceFile(self.language, old_text, change.path)
        self.after = SourceFile(self.language, new_text, change.path)
        self.forest = Forest(self.language)

    @cached_property
    def hunks(self) -> list[Edit]:
        shared = shared_ends(self.before.text, self.after.text)
        return line_hunks(self.before.lines, self.after.lines, shared=shared)

    @cached_property
    def _ranges(self) -> tuple[list[range], list[range]]:
        return [range(hunk.start, hunk.end) for hunk in self.hunks], added_lines(self.hunks)

    @cached_property
    def _near(self) -> tuple[set[int], set[int]]:
        return _lines_near(self.before, self._ranges[0]), _lines_near(self.after, self._ranges[1])

    @cached_property
    def _plain_outlines(self) -> tuple[Outline, Outline]:
        return self.before.outline(self._near[0]), self.after.outline(self._near[1])

    @cached_property
    def constants(self) -> tuple[list[Span], list[Span]]:
        """Of both versions, around the hunks."""
        old, new = map(constants_at, (self.before, self.after), self._plain_outlines, self._near)
        return list(old), list(new)

    @cached_property
    def outlines(self) -> tuple[Outline, Outline]:
        """Of both versions, around the hunks."""
        if not self._with_constants:
            return self._plain_outlines
        sides = zip(self._plain_outlines, self.constants, strict=True)
        old, new = (replace(outline, spans=outline.spans + more) for outline, more in sides)
        return old, new

    @property
    def changes_imports(self) -> bool:
        old, new = map(_imported, (self.before, self.after), self._plain_outlines, self._ranges)
        return old != new

    @property
    def adds_tests(self) -> bool:
        """Whether tests were added beside the code, as some languages have them."""
        is_likely = any("test" in line for hunk in self.hunks for line in hunk.added)
        return is_likely and self.functions.is_near_tests

    def site(self, before: Span, after: Span) -> Site:
        """A changed function, whose faulty lines are not known yet."""
        return Site(
            path=self.change.old_path,
            symbol=before.symbol,
            before=self.before.text_of(before),
            after=self.after.text_of(after),
            start_line=before.start + 1,
            lines=(),
            edits=(),
            after_path=self.change.path,
            after_start_line=after.start + 1,
        )

    @cached_property
    def functions(self) -> FunctionChanges:
        if not self._with_constants:
            found = self._changes(*map(SourceFile.spans, (self.before, self.after), self._near))
            # Code outside named functions may stand in an anonymous one, which costs more to find.
            if not found.removed_outside and (found.pairs or not found.added_outside):
                return found
        return self._changes(self.outlines[0].spans, self.outlines[1].spans)

    def _changes(self, old: list[Span], new: list[Span]) -> FunctionChanges:
        old_ranges, new_ranges = self._ranges
        forward = self._counterparts(old, new)
        backward = {after: before for before, after in forward.items()}
        found = FunctionChanges(is_near_tests=any(span.is_test for span in new))
        kept, found.removed, found.removed_outside = _owners(self.before, old, old_ranges, forward)
        grown, found.added, found.added_outside = _owners(self.after, new, new_ranges, backward)
        touched = {*kept, *(backward[span] for span in grown)}
        outermost = [s for s in touched if not any(o != s and o.holds(s) for o in touched)]
        found.pairs = [(span, forward[span]) for span in sorted(outermost, key=lambda s: s.start)]
        return found

    def _counterparts(self, old: list[Span], new: list[Span]) -> dict[Span, Span]:
        """Pairs functions by name; overloads, by the lines that they share."""

        def likeness(pair: tuple[Span, Span]) -> float:
            before = set(self.before.lines[pair[0].start : pair[0].end])
            after = set(self.after.lines[pair[1].start : pair[1].end])
            return len(before & after) / len(before | after)

        namesakes = [(one, other) for one in old for other in new if one.symbol == other.symbol]
        paired: dict[Span, Span] = {}
        for one, other in (
            sorted(namesakes, key=likeness, reverse=True) if namesakes[1:] else namesakes
        ):
            if one not in paired and other not in paired.values():
                paired[one] = other
        return paired


def _lines_near(file: SourceFile, ranges: list[range]) -> set[int]:
    """Takes in the line before each range too, where the other version may have a function."""
    near = {line for lines in ranges for line in (lines or [lines.start - 1, lines.start])}
    near |= {lines.start - 1 for lines in ranges}
    return {line for line in near if 0 <= line < len(file.lines)}


def _imported(file: SourceFile, outline: Outline, ranges: list[range]) -> set[str]:
    changed = (line for lines in ranges for line in lines if line in outline.imports)
    # Attributes and pragmas are marked as imports too, and start with punctuation.
    texts = (text for line in changed if (text := file.lines[line].lstrip())[:1].isalpha())
    return {token for text in texts for token in tokens(text) if token.isidentifier()}


def _owners(
    file: SourceFile, spans: list[Span], ranges: list[range], paired: dict[Span, Span]
) -> tuple[list[Span], list[Span], list[str]]:
    """Sorts changed lines into lasting functions, functions of one version, and the rest."""
    lasting, every = Outline([span for span in spans if span in paired]), Outline(spans)
    owners, unpaired, outside = [], [], []
    stray: dict[int, Span | None] = {}
    for line in (line for lines in ranges for line in lines):
        span = lasting.innermost(line) or every.innermost(line)
        if span and not span.is_test and span in paired:
            owners.append(span)
        elif file.lines[line].strip() and not (span and span.is_test):
            stray[line] = span
    inert = file.outline(stray).inert
    for line, span in stray.items():
        if line in inert:
            continue
        if span is None:
            outside.append(file.lines[line])
        elif span not in unpaired:
            unpaired.append(span)
    return owners, unpaired, outside
