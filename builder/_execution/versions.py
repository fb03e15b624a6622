"""The versions of the code that a proof runs, and the files that hold a mutant."""

import re
from collections.abc import Callable, Iterator, Sequence

from builder._execution.checkout import Changes
from builder._execution.doctests import adds_doctest
from builder._records import Commit, Defect, Edit, Objects, Site
from builder._records.runs import Mutant, Replacement
from builder._syntax import file_role, language_of, line_hunks
from builder._syntax.lines import added_lines, apply_edits
from builder._syntax.outline import SourceFile

FIX = Mutant(origin="fix")
_PROSE = (".md", ".rst", ".txt")
# What only tells people of a change. If nothing else differs, the parent is the bug: one run less.
_NOTES = re.compile(
    r"(?i)(^|/)(change(s|log)|news|history|release.?notes|readme|authors|contributors)"
    r"(\.(md|rst|txt|adoc|xml))?$|^(docs?|news|change\w*(\.d)?|\.changeset)/.*\.(md|rst|adoc)$"
)
Reader = Callable[[str], bytes | None]


def decoded(path: str, content: bytes | None) -> str | None:
    """A file's text as the stages read it."""
    if content is None:
        return None
    if language := language_of(path):
        return language.decode(content)
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def changes(mutant: Mutant, read: Reader) -> Changes:
    """The files of the fix that the mutant changes."""
    files: dict[str, list[bytes]] = {}
    for each in sorted(mutant.replacements, key=lambda each: -each.start_line):
        if each.new != each.old:
            lines = files.setdefault(each.path, (read(each.path) or b"").split(b"\n"))
            old = each.old.split("\n")
            span = slice(each.start_line - 1, each.start_line - 1 + len(old))
            # An unchanged line keeps its bytes, whatever the file's encoding and line ends.
            kept = dict(zip(old, lines[span], strict=False))
            end = b"\r" * lines[0].endswith(b"\r")
            lines[span] = [kept.get(line, line.encode() + end) for line in each.new.split("\n")]
    return {path: b"\n".join(lines) for path, lines in files.items()}


class Past:
    """The code before a fix, with the tests that came after it."""

    def __init__(self, defect: Defect, commit: Commit, objects: Objects) -> None:
        self._defect, self._objects = defect, objects
        self._undone = [c for c in commit.changes if file_role(c.path or c.old_path) != "test"]
        # For each changed source file, its lines in the fix, and the edits that lead back.
        self._files: dict[str, tuple[list[str], list[Edit]]] = {}
        # The files in which the fix changed tests too, as doctests and Rust's tests stand there.
        self.mixed: set[str] = set()
        for change in [each for each in self._undone if each.path.endswith(_PROSE)]:
            old, new = (
                decoded(change.path, objects.read(b)) for b in (change.old_blob, change.blob)
            )
            if adds_doctest(old or "", new or ""):
                self._undone.remove(change)
                self.mixed.add(change.path)
        self._undone = [c for c in self._undone if not _NOTES.search(c.path or c.old_path)]
        for change in self._undone:
            if change.blob and change.old_blob and file_role(change.path) == "source":
                self._compare(change.path, change.old_blob, change.blob)

    def parent(self) -> Changes:
        """What undoes the whole commit, but for its tests and notes."""
        files: dict[str, bytes | None] = {c.path: None for c in self._undone if c.blob}
        for change in self._undone:
            content = self._objects.read(change.old_blob)
            if change.path in self.mixed:
                lines, edits = self._files[change.path]
                content = "\n".join(apply_edits(lines, edits)).encode()
            if content is not None:
                files[change.old_path] = content
            elif change.old_blob:
                files.pop(change.path, None)  # Too large to read, so it stays as it is.
        return files

    def bugs(self) -> Iterator[Mutant]:
        """The faulty functions alone, and then with what they may need, such as their imports."""
        sites = tuple(_replacing(site, self._faulty(site)) for site in self._defect.sites)
        yield Mutant(origin="bug", replacements=sites)
        own = {site.after_path for site in self._defect.sites}
        for paths in dict.fromkeys([frozenset(own), frozenset(self._files)]):
            if more := [each for path in sorted(paths) for each in self._around(path, sites)]:
                yield Mutant(origin="bug", replacements=(*sites, *more))

    def _compare(self, path: str, old_blob: str, blob: str) -> None:
        before, after = (decoded(path, self._objects.read(each)) for each in (old_blob, blob))
        language = language_of(path, after or "")
        if before is None or after is None or language is None:
            return
        old, new = SourceFile(language, before), SourceFile(language, after)
        edits = line_hunks(new.lines, old.lines)
        self._files[path] = (new.lines, edits)
        if adds_doctest(before, after) or any(test.path == path for test in self._defect.tests):
            removed = [range(edit.start, edit.end) for edit in edits]
            inert = zip(_inert(new, removed), _inert(old, added_lines(edits)), strict=True)
            edits = [edit for edit, sides in zip(edits, inert, strict=True) if not all(sides)]
            self._files[path] = (new.lines, edits)
            self.mixed.add(path)

    def _faulty(self, site: Site) -> str:
        if site.after_path not in self.mixed or ">>>" not in site.after:
            return site.before
        lines, first = site.after.split("\n"), site.after_start_line - 1
        edits = [
            Edit(edit.start - first, edit.end - first, edit.added)
            for edit in self._files[site.after_path][1]
            if first <= edit.start and edit.end <= first + len(lines)
        ]
        return "\n".join(apply_edits(lines, edits))

    def _around(self, path: str, sites: Sequence[Replacement]) -> Iterator[Replacement]:
        lines, edits = self._files.get(path, ([], []))
        taken = {
            number
            for site in sites
            if site.path == path
            for number in range(site.start_line - 1, site.start_line + site.old.count("\n"))
        }
        for edit in edits:
            # A replacement holds whole lines on both sides, so it may need a neighbour.
            spans = [(edit.start, edit.end)] * bool(edit.added and edit.end > edit.start)
            spans += [(edit.start - 1, edit.end), (edit.start, edit.end + 1)]
            for start, end in spans:
                if start >= 0 and end <= len(lines) and taken.isdisjoint(range(start, end)):
                    taken.update(range(start, end))
                    new = [*lines[start : edit.start], *edit.added, *lines[edit.end : end]]
                    old = "\n".join(lines[start:end])
                    yield Replacement(path=path, start_line=start + 1, old=old, new="\n".join(new))
                    break


def _replacing(site: Site, text: str) -> Replacement:
    start = site.after_start_line
    return Replacement(path=site.after_path, start_line=start, old=site.after, new=text)


def _inert(file: SourceFile, spans: Sequence[Sequence[int]]) -> list[bool]:
    """Whether each span holds only tests, comments and documentation."""
    outline = file.outline([line for span in spans for line in span])
    # The file's own imports go back with its code. An attribute that marks a test stays.
    inert = outline.inert - {n for n in outline.imports if file.lines[n][:1].isalpha()}
    return [all(n in inert or not file.lines[n].strip() for n in span) for span in spans]
