"""The functions whose behaviour a commit changed."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from builder import _limits
from builder._defects.cleanup import Fix, without_cleanup
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._records import Site
from builder._syntax.canonical import shape
from builder._syntax.changes import Change
from builder._syntax.lines import tokens
from builder._syntax.outline import Span


@dataclass(frozen=True)
class Place:
    """One function whose behaviour the commit changed."""

    site: Site
    name: str
    fix: Fix

    @property
    def changes(self) -> list[Change]:
        return self.fix.changes

    @cached_property
    def tokens(self) -> tuple[Counter[str], Counter[str]]:
        """The tokens that the fix took out, and those that it put in."""
        old, new = (Counter(map(shape, f.leaves)) for f in (self.fix.faulty, self.fix.fixed))
        return old - new, new - old

    @cached_property
    def names(self) -> set[str]:
        return {token for side in self.tokens for token in side if re.fullmatch(r"[$@]*\w+", token)}


def changed_places(
    files: list[ChangedFile], check: Callable[[list[Place]], None] = lambda _: None
) -> list[Place]:
    """The one with the most faulty lines comes first.

    `check` sees those found so far before each function is parsed, and may drop the commit.
    """
    for file in files:
        found = file.functions
        if found.removed:
            raise DroppedError("adds_or_removes_functions", found.removed[0].symbol)
        if found.removed_outside and not _is_laid_out_anew(
            found.removed_outside, found.added_outside
        ):
            raise DroppedError("outside_function", file.change.path)
    places: list[Place] = []
    for file in files:
        for before, after in file.functions.pairs:
            check(places)
            places += filter(None, [place_of(file, before, after)])
            if len(places) > _limits.FIX_FUNCTIONS:
                raise DroppedError("too_many_functions")
    if not places:
        raise DroppedError(_why_no_place(files))
    return sorted(places, key=lambda place: -len(place.site.lines))


def _is_laid_out_anew(removed: list[str], added: list[str]) -> bool:
    """The very same lines on both sides were moved instead."""
    return removed != added and tokens(" ".join(removed)) == tokens(" ".join(added))


def _why_no_place(files: list[ChangedFile]) -> str:
    changes = [file.functions for file in files]
    if any(each.added_outside and not each.removed_outside for each in changes):
        return "outside_function"
    if any(each.added for each in changes):
        return "adds_or_removes_functions"
    return "imports_only" if any(file.changes_imports for file in files) else "no_behaviour_change"


def place_of(file: ChangedFile, before: Span, after: Span) -> Place | None:
    """None if the two versions behave alike."""
    site = file.site(before, after)
    if site.before == site.after:
        return None
    if before.end - before.start > _limits.FUNCTION_LINES:
        raise DroppedError("function_too_long", f"{before.symbol} is too long")

    def mended(*texts: str) -> Fix | None:
        old, new = map(file.forest.parse, texts)
        if old is None or new is None or old.unparsed != new.unparsed:
            raise DroppedError("unparsable", f"{before.symbol} does not parse")
        return without_cleanup(old, new, file.forest)

    fix = file.forest.compare(site.before, site.after, mended)
    if fix is None:
        return None
    lines = tuple(site.start_line + line for line in fix.faulty_lines)
    return Place(replace(site, lines=lines, edits=fix.edits), before.name, fix)
