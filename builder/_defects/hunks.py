"""A tangled fix as separate hunks, so that its tests can say which of them mend the bug."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from builder import _limits
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.isolate import changed_sources, defect_of, require_clear_fix
from builder._defects.places import Place, changed_places
from builder._defects.regression import regression_tests
from builder._records import Commit, Defect, Edit, FileChange, Objects
from builder._syntax import file_role
from builder._syntax.lines import added_lines
from builder._syntax.outline import Outline


class Hunk(NamedTuple):
    path: str
    # Its lines in the file before the commit, and after it.
    old: range
    new: range
    # The function that holds it, or "".
    symbol: str


# Stands for all that the commit did to other files: data, and sources that came or went.
_REST = Hunk("", range(0), range(0), "")
Chosen = frozenset[Hunk]


class TangledFix:
    """Raises DroppedError if no choice of the commit's hunks could be a defect."""

    def __init__(self, commit: Commit, objects: Objects, repo: str) -> None:
        self._commit, self._objects, self._repo = commit, objects, repo
        changes = [change for change in changed_sources(commit) if change.blob and change.old_blob]
        files = [ChangedFile(change, objects) for change in changes]
        self._files = {file.change.path: file for file in files if not file.after.is_generated}
        self._others = [
            change
            for change in commit.changes
            if change.path not in self._files and file_role(change.path) != "test"
        ]
        # Comments, and the tests that stand in a source file, are in every version.
        self._always: list[Hunk] = []
        self._hunks: list[Hunk] = []
        for file in self._files.values():
            for hunk, is_inert in _hunks_of(file):
                (self._always if is_inert else self._hunks).append(hunk)
        if not any(hunk.symbol for hunk in self._hunks):
            raise DroppedError("outside_function")
        if len(self._hunks) > _limits.TANGLED_HUNKS:
            raise DroppedError("change_too_large")

    def stand_in(self) -> Defect:
        """As much of a defect as is needed to set up the project and find the tests."""
        files = sorted(self._files.values(), key=lambda file: not file.functions.pairs)
        sites = [file.site(*pair) for file in files for pair in file.functions.pairs]
        if not sites:
            raise DroppedError("outside_function")
        return Defect(
            **dict.fromkeys(("id", "kind", "fixed_at", "license", "fingerprint", "symptom"), ""),  # type: ignore[arg-type]
            **{name: getattr(sites[0], name) for name in sites[0].__struct_fields__},
            language=files[0].language.name,
            repo=self._repo,
            commit=self._commit.id,
            parent=self._commit.parents[0],
            evidence=(),
            other_sites=tuple(sites[1:]),
            tests=regression_tests(self._commit, self._objects, files),
        )

    def files_with(self, chosen: Chosen) -> dict[str, bytes | None]:
        """What turns the commit's files into its parent's with only these hunks applied."""
        files: dict[str, bytes | None] = {path: self._text(path, chosen) for path in self._files}
        for change in () if _REST in chosen else self._others:
            content = self._objects.read(change.old_blob) if change.old_blob else None
            if content is not None or not change.old_blob:
                files |= {change.path: None, change.old_path: content}
        return files

    def needed(self, passes: Callable[[Chosen], bool]) -> Chosen:
        """Hunks that pass, of which none can be left out. Whole functions are left out first."""
        chosen = frozenset([*self._hunks, *[_REST] * bool(self._others)])
        functions: dict[object, set[Hunk]] = {}
        for hunk in self._hunks:
            functions.setdefault((hunk.path, hunk.symbol or hunk.old), set()).add(hunk)
        # An import or a helper can go only after the code that uses it.
        groups = sorted(functions.values(), key=lambda group: not next(iter(group)).symbol)
        groups += [{_REST}]
        for trials in (groups, [*groups, *({hunk} for hunk in self._hunks)], groups):
            for group in trials:
                rest = chosen - group
                if rest != chosen and any(hunk.symbol for hunk in rest) and passes(rest):
                    chosen = rest
        return chosen

    def defect(self, chosen: Chosen, certainty: float) -> Defect:
        """The defect that these hunks mend. Raises DroppedError if they are no one small fix."""
        if _REST in chosen:
            raise DroppedError("outside_function", "the tests need a change to another file")
        paths = sorted({hunk.path for hunk in chosen})
        objects = _Texts({path: self._text(path, chosen) for path in paths}, self._objects)
        files = [ChangedFile(replace(self._files[p].change, blob=p), objects) for p in paths]
        try:
            places = [self._in_the_commit(place) for place in changed_places(files)]
            require_clear_fix(self._commit, files, places, certainty, is_proved=True)
            defect = defect_of(self._commit, self._objects, self._repo, files, places)
        finally:
            for file in files:
                file.forest.close()
        tests = regression_tests(self._commit, self._objects, list(self._files.values()))
        return replace(defect, evidence=(*defect.evidence, "untangled"), tests=tests)

    def _in_the_commit(self, place: Place) -> Place:
        """A site's `after` is the function as the whole commit left it."""
        file = self._files[place.site.after_path]
        for site in (file.site(*pair) for pair in file.functions.pairs):
            if (site.start_line, site.before) == (place.site.start_line, place.site.before):
                site = replace(site, lines=place.site.lines, edits=place.site.edits)
                return Place(site, place.name, place.fix)
        raise DroppedError("tangled", f"{place.site.symbol} changed with the code around it")

    def _text(self, path: str, chosen: Chosen) -> bytes:
        """Spliced as bytes, which keeps the file's encoding and line ends."""
        change: FileChange = self._files[path].change
        old, new = (
            (self._objects.read(blob) or b"").split(b"\n")
            for blob in (change.old_blob, change.blob)
        )
        hunks = [hunk for hunk in (*chosen, *self._always) if hunk.path == path]
        for hunk in sorted(hunks, key=lambda hunk: -hunk.new.start - hunk.old.start):
            old[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
        return b"\n".join(old)


class _Texts:
    """A repository's objects, and texts that are read by their paths."""

    def __init__(self, texts: Mapping[str, bytes], objects: Objects) -> None:
        self._texts, self._objects = texts, objects

    def read(self, blob: str) -> bytes | None:
        return self._texts[blob] if blob in self._texts else self._objects.read(blob)

    def files(self, commit: str) -> Mapping[str, str]:
        return self._objects.files(commit)


def _hunks_of(file: ChangedFile) -> Iterator[tuple[Hunk, bool]]:
    """Each hunk, and whether it is inert."""
    sides = list(zip((file.before, file.after), file.outlines, strict=True))
    lasting = {span.symbol for span, _ in file.functions.pairs}
    for edit, added in zip(file.hunks, added_lines(file.hunks), strict=True):
        for ranges in _pieces(edit, added):
            code = [
                (outline, line)
                for (source, outline), lines in zip(sides, ranges, strict=True)
                for line in lines
                if _is_code(source.lines[line], line, outline)
            ]
            symbols = (
                span.symbol
                for outline, line in code
                for span in outline.spans
                if span.start <= line < span.end and span.symbol in lasting
            )
            yield Hunk(file.change.path, *ranges, next(symbols, "")), not code


def _pieces(edit: Edit, added: range) -> list[tuple[range, range]]:
    """Lines that are replaced one for one can be chosen one by one."""
    removed = range(edit.start, edit.end)
    if len(removed) != len(added) or len(added) > 3:
        return [(removed, added)]
    pairs = zip(removed, added, strict=True)
    return [(range(old, old + 1), range(new, new + 1)) for old, new in pairs]


def _is_code(text: str, line: int, outline: Outline) -> bool:
    is_import = line in outline.imports and text[:1].isalpha()
    return is_import or (bool(text.strip()) and line not in outline.inert)
