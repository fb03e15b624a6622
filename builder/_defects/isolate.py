"""From a fix commit to its defect."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from builder import _limits
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.kinds import KINDS, kind_of
from builder._defects.regression import regression_tests
from builder._defects.symptom import symptom_of, topic_of
from builder._defects.untangle import Fix, untangle
from builder._records import Commit, Defect, Isolation, Objects, Site, digest, timestamp
from builder._syntax.canonical import shape
from builder._syntax.changes import Change, changes
from builder._syntax.languages import file_role
from builder._syntax.lines import tokens
from builder._syntax.outline import Span
from builder._syntax.tree import Function, parse_function

# Lines that a commit may change in a source file, comments and new helpers included.
_MOST_DIFF_LINES = 300
_MOST_EDITS = 5
_MOST_FAULTY_LINES = 12
_ADMITS_MORE = re.compile(r"(?i)\b(?:refactor|clean ?up|simplif|tidy|rework|while (?:at it|here))")


@dataclass(frozen=True)
class _Place:
    """One function whose behaviour the commit changed."""

    site: Site
    name: str
    fix: Fix

    @cached_property
    def changes(self) -> list[Change]:
        return changes(self.fix.faulty, self.fix.fixed)

    @cached_property
    def tokens(self) -> tuple[Counter[str], Counter[str]]:
        """The tokens that the fix took out, and those that it put in."""
        old, new = (Counter(map(shape, f.leaves)) for f in (self.fix.faulty, self.fix.fixed))
        return old - new, new - old

    @property
    def names(self) -> set[str]:
        return {token for side in self.tokens for token in side if re.fullmatch(r"[$@]*\w+", token)}


def screen(commit: Commit) -> str:
    """The reason to drop a commit that its paths alone give, or ""."""
    if len(commit.changes) > _limits.COMMIT_FILES:
        return "commit_too_large"
    sources = [c for c in commit.changes if file_role(c.path) == "source" and c.blob != c.old_blob]
    if not sources:
        has_tests = any(file_role(change.path) == "test" for change in commit.changes)
        return "tests_only" if has_tests else "no_source"
    if len(sources) > _limits.FIX_SOURCE_FILES:
        return "too_many_files"
    return "" if all(c.blob and c.old_blob for c in sources) else "adds_or_removes_files"


def isolate(commit: Commit, objects: Objects, repo: str) -> Isolation:
    """The defect that a commit fixed, on the assumption that it is a fix."""
    try:
        if reason := screen(commit):
            raise DroppedError(reason)
        files = _source_files(commit, objects)
        places = _places(files)
        _require_one_small_fix(places, commit.message)
    except DroppedError as drop:
        harmless = drop.reason == "no_behaviour_change"
        return Isolation(
            dropped=drop.reason, notes=(drop.detail,) * bool(drop.detail), harmless=harmless
        )
    return Isolation(defect=_defect(commit, objects, repo, files, places))


def _source_files(commit: Commit, objects: Objects) -> list[ChangedFile]:
    changed = [c for c in commit.changes if file_role(c.path) == "source" and c.blob != c.old_blob]
    files = [ChangedFile(change, objects) for change in changed]
    files = [file for file in files if not file.after.is_generated]
    if not files:
        raise DroppedError("generated")
    for file in files:
        if sum(h.end - h.start + len(h.added) for h in file.hunks) > _MOST_DIFF_LINES:
            raise DroppedError("change_too_large", file.change.path)
    return files


def _places(files: list[ChangedFile]) -> list[_Place]:
    outside: list[str] = []
    for file in files:
        found = file.functions
        if found.removed:
            raise DroppedError("adds_or_removes_functions", found.removed[0].symbol)
        removed, added = found.removed_outside, found.added_outside
        # The very same lines on both sides were moved, not laid out anew.
        if tokens(" ".join(removed)) != tokens(" ".join(added)) or (removed and removed == added):
            if found.removed_outside:
                raise DroppedError("outside_function", file.change.path)
            outside += tokens(" ".join(found.added_outside))
    places = []
    for file in files:
        for before, after in file.functions.pairs:
            places += filter(None, [_place(file, before, after)])
            if len(places) > _limits.FIX_FUNCTIONS:
                raise DroppedError("too_many_functions")
    # A new constant or field is harmless if it is only there for the fixed function to use.
    helpers = " ".join(file.after.text_of(span) for file in files for span in file.functions.added)
    used = {*filter(str.isidentifier, tokens(helpers))}.union(*(place.names for place in places))
    if outside and used.isdisjoint(outside):
        raise DroppedError("outside_function")
    if not places:
        adds = any(file.functions.added for file in files)
        if not adds and any(file.functions.changes_imports for file in files):
            raise DroppedError("imports_only")
        raise DroppedError("adds_or_removes_functions" if adds else "no_behaviour_change")
    return sorted(places, key=lambda place: -len(place.site.lines))


def _place(file: ChangedFile, before: Span, after: Span) -> _Place | None:
    old_text, new_text = file.before.text_of(before), file.after.text_of(after)
    if old_text == new_text:
        return None
    if before.end - before.start > _limits.FUNCTION_LINES:
        raise DroppedError("function_too_long", before.symbol)
    old, new = parse_function(file.language, old_text), parse_function(file.language, new_text)
    if old is None or new is None:
        raise DroppedError("unparsable", before.symbol)
    fix = untangle(old, new)
    if fix is None:
        return None
    site = Site(
        path=file.change.old_path,
        symbol=before.symbol,
        before=old_text,
        after=new_text,
        start_line=before.start + 1,
        lines=tuple(before.start + 1 + line for line in fix.faulty_lines),
        edits=fix.edits,
        after_path=file.change.path,
        after_start_line=after.start + 1,
    )
    return _Place(site, before.name, fix)


def _require_one_small_fix(places: list[_Place], message: str) -> None:
    edits = [edit for place in places for edit in place.site.edits]
    faulty = sum(len(place.site.lines) for place in places)
    if faulty > _MOST_FAULTY_LINES or faulty + sum(len(e.added) for e in edits) > _limits.FIX_LINES:
        raise DroppedError("change_too_large")
    if len(edits) > _MOST_EDITS or (len(edits) > 2 and _ADMITS_MORE.search(message)):
        raise DroppedError("tangled")
    for place in places:
        others = [other for other in places if other is not place]
        if others and not any(_are_related(place, other) for other in others):
            raise DroppedError("tangled", f"{place.site.symbol} shares nothing with the rest")
    fix = places[0].fix
    if len(places) == 1 and _arity(fix.faulty) != _arity(fix.fixed):
        raise DroppedError("new_parameter", places[0].site.symbol)
    edited = [node for c in places[0].changes for node in (*c.old, *c.new)]
    if edited and all(node.within("import") for node in edited):
        raise DroppedError("imports_only")


def _arity(function: Function) -> int:
    return sum(len(node.operands) for node in function.find("parameters")[:1])


def _are_related(one: _Place, other: _Place) -> bool:
    """Whether two changes touch the same names, make the same edit, or one calls the other."""
    calls = one.name in tokens(other.site.after) or other.name in tokens(one.site.after)
    return calls or bool(one.names & other.names) or one.tokens == other.tokens


def _fingerprint(places: list[_Place]) -> str:
    """Two halves, for the faulty and the fixed code. A change that undoes it has them swapped."""
    sides: tuple[list[str], list[str]] = ([], [])
    for place in places:
        for change in place.changes:
            for side, nodes in zip(sides, (change.old, change.new), strict=True):
                # An expression alone says too little, so its statement's heading is taken.
                whole = [n if n.is_statement else n.statement or n for n in nodes]
                leaves = [leaf for n in whole for leaf in n.walk(into_blocks=n in nodes)]
                words = [shape(leaf) for leaf in leaves if not leaf.children]
                side.append(" ".join([place.site.symbol, *words]))
    return "".join(digest(sorted(side))[:10] for side in sides)


def _defect(
    commit: Commit, objects: Objects, repo: str, files: list[ChangedFile], places: list[_Place]
) -> Defect:
    main = places[0]
    language = main.fix.faulty.language.name
    tests = regression_tests(commit, objects, files)
    messages = (commit.message, *[commit.merge_message] * (commit.merge_size == 1))
    evidence = {
        "test_changed": bool(tests) or any(file_role(c.path) == "test" for c in commit.changes),
        "issue_reference": bool(
            re.search(r"(?i)(?:fix|clos|resolv)\w*:? *\S*#\d", " ".join(messages))
        ),
        "adds_definitions": any(f.functions.added or f.functions.added_outside for f in files),
    }
    telling = set().union(*(place.names for place in places)) - {main.name}
    symptom = symptom_of(messages, telling)
    return Defect(
        id=digest(language, [(p.site.symbol, p.site.before, p.site.after) for p in places]),
        language=language,
        repo=repo,
        commit=commit.id,
        parent=commit.parents[0],
        kind=min((kind_of(p.changes) for p in places), key=KINDS.index),
        fixed_at=timestamp(min(commit.authored_at, commit.committed_at)),
        license="",
        evidence=tuple(name for name, holds in evidence.items() if holds),
        other_sites=tuple(place.site for place in places[1:]),
        fingerprint=_fingerprint(places),
        symptom=symptom,
        topic="" if symptom else topic_of(commit.message, telling, main.site.symbol),
        tests=tests,
        **{name: getattr(main.site, name) for name in Site.__struct_fields__},
    )
