"""Runs one test, as a prompt will show it, against altered versions of the fix's code."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from builder import _limits
from builder._records import CaseResult, Edit, Record
from builder._syntax.lines import apply_edits
from builder._verify.checkout import Checkout, read_text
from builder._verify.experiments.pieces import Piece, pieces_of
from builder._verify.python_tests import Pytest
from builder._verify.running import Event, Selection, summarise
from builder._verify.sandbox import View
from builder._verify.scratch import scratch_folder

_FOLDER = "/scratch/experiment"

# A file's path, and the number of one of its pieces.
Key = tuple[str, int]


@dataclass(frozen=True)
class Alteration:
    """Edits to the lines of pieces, counted without their comments."""

    edits: tuple[tuple[Key, Edit], ...]
    description: str

    def overlaps(self, other: "Alteration") -> bool:
        return any(
            key == other_key and edit.start <= other_edit.end and other_edit.start <= edit.end
            for key, edit in self.edits
            for other_key, other_edit in other.edits
        )


@dataclass(frozen=True)
class Trace:
    result: CaseResult
    # The rows that ran in each piece of this version.
    rows: Mapping[Key, set[int]]
    # The pieces of this version in which something ran.
    pieces: Mapping[Key, Piece]
    # The classes whose objects ran a method, with their bases and metaclasses.
    classes: frozenset[Key]
    # After a survey, the pieces that also run on import or fill a cache.
    unsteady: frozenset[Key]


class _Traced(Record, frozen=True):
    lines: dict[str, set[int]]
    classes: dict[str, set[str]]
    unsteady: set[tuple[str, int]]


class Laboratory:
    def __init__(self, checkout: Checkout, runner: Pytest, case: str) -> None:
        self.case, self._checkout, self._runner = case, checkout, runner
        self._selection = Selection(files=(case.partition("::")[0],), tests=(case,))
        self._texts: dict[str, str] = {}
        self._changed: set[str] = set()

    def pieces(self, path: str) -> tuple[Piece, ...]:
        return pieces_of(self._text(path))

    def piece(self, key: Key) -> Piece:
        return self.pieces(key[0])[key[1]]

    def rewrite(self, key: Key, text: str) -> None:
        """Changes a piece for every later run."""
        self._texts[key[0]] = self._file(key[0], {key: text})
        self._changed.add(key[0])

    def altered(self, alterations: Iterable[Alteration]) -> dict[Key, str]:
        edits = defaultdict(list)
        for key, edit in (each for alteration in alterations for each in alteration.edits):
            edits[key].append(edit)
        lines = {key: list(self.piece(key).lines.values()) for key in edits}
        return {key: "\n".join(apply_edits(lines[key], edits[key])) for key in edits}

    def screen(self, versions: Sequence[Iterable[Alteration]]) -> list[CaseResult | None]:
        """Each version's likely outcome. The code is swapped after loading, so it is a guess."""
        swaps = [
            [
                {"path": key[0], "line": self.piece(key).rows.start, "text": text}
                for key, text in self.altered(version).items()
            ]
            for version in versions
        ]
        results = self._run("screen", {}, swaps)[0] if versions else {}
        return [results.get(str(number)) for number in range(len(versions))]

    def survey(self) -> Trace | None:
        """A trace of the fix's own code."""
        return self._trace("survey", {})

    def trace(self, version: Iterable[Alteration]) -> Trace | None:
        """A real run, from files that hold the version. None if it shows nothing."""
        return self._trace("trace", self.altered(version))

    def _trace(self, kind: str, texts: Mapping[Key, str]) -> Trace | None:
        files = {path: self._file(path, texts) for path, _ in texts}
        results, written = self._run(kind, files, [])
        try:
            traced = msgspec.json.decode(written, type=_Traced)
        except msgspec.DecodeError:
            return None
        rows, pieces, classes = {}, {}, set()
        for path in sorted({*traced.lines, *traced.classes}):
            own = pieces_of(files[path]) if path in files else self.pieces(path)
            if not own or len(own) != len(self.pieces(path)):
                return None
            for piece in own:
                key = (path, piece.number)
                if ran := traced.lines.get(path, set()).intersection(piece.rows):
                    rows[key], pieces[key] = ran, piece
                if piece.kind == "class" and piece.symbol in traced.classes.get(path, ()):
                    classes.add(key)
        result = results.get("traced")
        unsteady = frozenset(
            key
            for key, piece in pieces.items()
            if any((key[0], row) in traced.unsteady for row in piece.rows)
        )
        return Trace(result, rows, pieces, frozenset(classes), unsteady) if result else None

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._checkout.switch({})
            self._texts[path] = self._checkout.text(path).replace("\r\n", "\n")
        return self._texts[path]

    def _file(self, path: str, texts: Mapping[Key, str]) -> str:
        rows = {key: self.piece(key).rows for key in texts if key[0] == path}
        edits = [Edit(rows[key].start, rows[key].stop, (texts[key],)) for key in rows]
        return "\n".join(apply_edits(self._text(path).split("\n"), edits))

    def _run(
        self, kind: str, files: Mapping[str, str], swaps: Sequence[object]
    ) -> tuple[Mapping[str, CaseResult], str]:
        texts = {path: self._texts[path] for path in self._changed} | dict(files)
        self._checkout.switch({path: text.encode() for path, text in texts.items()})
        with scratch_folder() as folder:
            order = {"kind": kind, "versions": swaps}
            (folder / "order.json").write_bytes(msgspec.json.encode(order))
            view = View(writable={_FOLDER: folder}, variables={"BUILDER_EXPERIMENT": _FOLDER})
            options = (*self._runner.options, "-p", "builder_experiment")
            runner = replace(self._runner, view=self._runner.view | view, options=options)
            runner.run(self._selection, _limits.TEST_SECONDS)
            endings, written = (read_text(folder, name) for name in ("endings.jsonl", "trace.json"))
        try:
            return summarise(msgspec.json.Decoder(Event).decode_lines(endings)).cases, written
        except msgspec.DecodeError:
            return {}, ""
