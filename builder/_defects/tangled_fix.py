"""A fix that only its tests can isolate: its parts, their versions of the code, and the defect."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from builder import _limits
from builder._defects.bystanders import without_idle_lines
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.hunks import Hunk, hunks_of, names_in
from builder._defects.isolate import changed_sources, defect_of
from builder._defects.places import Place, place_of
from builder._defects.regression import regression_tests
from builder._defects.small_fix import require_one_proved_fix
from builder._records import Commit, Defect, Objects
from builder._syntax import file_role
from builder._syntax.lines import has_word

# Stands for all that the commit did to files that are not cut into hunks, such as data.
_OTHER_FILES = Hunk("", range(0), range(0), "code", "", frozenset(), frozenset())
_PROSE = re.compile(r"\.(?:mdx?|rst|adoc)$")
Chosen = frozenset[Hunk]


class TangledFix:
    """Raises DroppedError if no choice of the commit's hunks could be a defect.

    An import, or a definition that came or went, is never chosen: it follows the code that uses it.
    """

    def __init__(self, commit: Commit, objects: Objects, repo: str) -> None:
        self._commit, self._objects, self._repo = commit, objects, repo
        changes = [change for change in changed_sources(commit) if change.blob and change.old_blob]
        files = [ChangedFile(change, objects, with_constants=True) for change in changes]
        self._files = {file.change.path: file for file in files if not file.after.is_generated}
        rest = [c for c in commit.changes if not (c.path in self._files or _PROSE.search(c.path))]
        self._others = [c for c in rest if c.old_blob and file_role(c.path) != "test"]
        # The tests and the new files are in every version, so what they use has to be.
        lasting = [c for c in rest if c not in self._others and file_role(c.path) != "other"]
        self._new_code = {c.path: self._read(c.blob).decode(errors="replace") for c in lasting}
        self._hunks = [hunk for file in self._files.values() for hunk in hunks_of(file)]
        self._always_used = self._fresh(names_in("\n".join(self._new_code.values())))
        self._additions = [h for h in self._hunks if h.brings and self._is_addition(h)]
        self._removals = [
            h for h in self._hunks if h not in self._additions and self._is_removal(h)
        ]
        own = {h for h in self._hunks if h.kind != "inert"} - {*self._additions, *self._removals}
        self.whole: Chosen = frozenset(own | ({_OTHER_FILES} if self._others else set()))
        # The hunks of each function or constant that could be at fault.
        self.parts = [part for part in self._parts() if part]
        if not self.parts:
            raise DroppedError("outside_function", "no function or constant changes its behaviour")
        if sum(map(len, self.parts)) > _limits.TANGLED_HUNKS:
            raise DroppedError("change_too_large", "it has too many hunks")

    def stand_in(self) -> Defect:
        """As much of a defect as is needed to set up the project and find the tests."""
        files = sorted(self._files.values(), key=lambda file: not file.functions.pairs)
        sites = [file.site(*pair) for file in files for pair in file.functions.pairs]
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

    def in_order(self, chosen: Chosen) -> list[Hunk]:
        return [hunk for hunk in self._hunks if hunk in chosen]

    def files_with(self, chosen: Chosen) -> dict[str, bytes | None]:
        """What turns the commit's files into its parent's with only these hunks applied."""
        if chosen == self.whole:
            return {}
        applied = self._with_additions(chosen, self._always_used)
        applied |= set(self._removals) - self._still_used(self.whole - chosen)
        files: dict[str, bytes | None] = {path: self._text(path, applied) for path in self._files}
        for change in () if _OTHER_FILES in chosen else self._others:
            if (content := self._objects.read(change.old_blob)) is not None:
                files |= {change.path: None, change.old_path: content}
        return files

    def texts_before(self, lines: Iterable[tuple[str, int]]) -> set[str]:
        """What stands at these paths and line numbers in the version with none of the hunks."""
        files = self.files_with(frozenset())
        texts = {p: (files[p] or b"").decode(errors="replace").split("\n") for p in self._files}
        return {text.strip() for path, n in lines for text in texts.get(path, [])[n - 1 : n]}

    def places(self, chosen: Chosen) -> tuple[list[ChangedFile], list[Place]]:
        """Raises DroppedError if these hunks do not parse, or change no behaviour."""
        applied = self._with_additions(chosen, frozenset())
        paths = sorted({hunk.path for hunk in applied})
        texts = _Texts({path: self._text(path, applied) for path in paths}, self._objects)
        changes = [replace(self._files[path].change, blob=path) for path in paths]
        files = [ChangedFile(change, texts, with_constants=True) for change in changes]
        found = (place_of(file, *pair) for file in files for pair in file.functions.pairs)
        if not (places := sorted(filter(None, found), key=lambda place: -len(place.site.lines))):
            raise DroppedError("no_behaviour_change")
        return files, places

    def defect(self, chosen: Chosen, ran: Collection[str] = ()) -> Defect:
        """The defect that these hunks mend. Raises DroppedError if they are no one small fix.

        `ran` has the stripped text of each line that its tests ran before the fix, if known.
        """
        files, places = self.places(chosen)
        places = [self._in_the_commit(place) for place in places]
        tests = regression_tests(self._commit, self._objects, list(self._files.values()))
        new_files = [text for path, text in self._new_code.items() if file_role(path) == "source"]
        require_one_proved_fix(files, places, new_files, tests)
        places = [Place(p.site, p.name, without_idle_lines(p.fix, ran)) for p in places]
        defect = defect_of(self._commit, self._objects, self._repo, files, places)
        is_constant = any(
            (span.symbol, span.start + 1) == (place.site.symbol, place.site.start_line)
            for place in places
            for span in self._files[place.site.after_path].constants[0]
        )
        evidence = (*defect.evidence, "untangled", *["in_constant"] * is_constant)
        return replace(defect, evidence=evidence, tests=tests)

    def _parts(self) -> Iterable[Chosen]:
        for path, file in self._files.items():
            symbols = {}
            for before, after in file.functions.pairs:
                with suppress(DroppedError):
                    if place_of(file, before, after):
                        symbols[before.symbol] = True
            for symbol in symbols:
                yield frozenset(h for h in self.whole if (h.path, h.symbol) == (path, symbol))

    def _fresh(self, names: frozenset[str]) -> frozenset[str]:
        """Those that the commit brought in."""
        return frozenset(
            name
            for hunk in self._hunks
            for name in hunk.brings & names
            if hunk.kind == "code" and not has_word(name, self._files[hunk.path].before.text)
        )

    def _is_addition(self, hunk: Hunk) -> bool:
        """A new definition that no new code names, such as an override, is a change of its own."""
        users = (other.new_names for other in self._hunks if _can_use(other, hunk))
        return any(hunk.brings & names for names in (self._always_used, *users))

    def _is_removal(self, hunk: Hunk) -> bool:
        users = (other.old_names for other in self._hunks if _can_use(other, hunk))
        return any(hunk.removes & names for names in users)

    def _with_additions(self, chosen: Chosen, used: frozenset[str]) -> set[Hunk]:
        applied = [*chosen, *(h for h in self._additions if h.kind == "code" and h.brings & used)]
        for user in applied:
            needed = (h for h in self._additions if h.brings & user.new_names and _can_use(user, h))
            applied += [hunk for hunk in needed if hunk not in applied]
        return set(applied)

    def _still_used(self, left_out: Chosen) -> set[Hunk]:
        kept = list(left_out)
        for user in kept:
            needed = (h for h in self._removals if h.removes & user.old_names and _can_use(user, h))
            kept += [hunk for hunk in needed if hunk not in kept]
        return set(kept)

    def _in_the_commit(self, place: Place) -> Place:
        """A site's `after` is the function as the whole commit left it."""
        file = self._files[place.site.after_path]
        for site in (file.site(*pair) for pair in file.functions.pairs):
            if (site.start_line, site.before) == (place.site.start_line, place.site.before):
                site = replace(site, lines=place.site.lines, edits=place.site.edits)
                return Place(site, place.name, place.fix)
        raise DroppedError("tangled", f"{place.site.symbol} changed with the code around it")

    def _read(self, blob: str) -> bytes:
        return (self._objects.read(blob) if blob else None) or b""

    def _text(self, path: str, applied: set[Hunk]) -> bytes:
        """Spliced as bytes, which keeps the file's encoding and line ends."""
        change = self._files[path].change
        old, new = (self._read(blob).split(b"\n") for blob in (change.old_blob, change.blob))
        for hunk in reversed(self._hunks):
            if hunk.path == path and (hunk in applied or hunk.kind == "inert"):
                old[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
        return b"\n".join(old)


def _can_use(user: Hunk, used: Hunk) -> bool:
    """An import serves only the code of its own file."""
    return user != used and (used.kind == "code" or (user.path, user.kind) == (used.path, "code"))


class _Texts:
    """A repository's objects, and texts that are read by their paths."""

    def __init__(self, texts: Mapping[str, bytes], objects: Objects) -> None:
        self._texts, self._objects = texts, objects

    def read(self, blob: str) -> bytes | None:
        return self._texts[blob] if blob in self._texts else self._objects.read(blob)

    def files(self, commit: str) -> Mapping[str, str]:
        return self._objects.files(commit)
