"""Runs a suite, as a prompt will show it, against altered versions of the fix's code."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from builder import _limits
from builder._execution.checkout import Checkout, read_text
from builder._execution.experiments.pieces import Piece, pieces_of
from builder._execution.experiments.suites import Suite
from builder._execution.python_tests import Pytest
from builder._execution.running import Event, Selection, summarise
from builder._execution.sandbox import View
from builder._execution.scratch import scratch_folder
from builder._records import CaseResult, Edit, Record
from builder._syntax.lines import apply_edits

_FOLDER = "/scratch/experiment"
# An experiment takes some forty runs, so slow tests get none.
_SECONDS = 20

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
class Attempt:
    """A version to screen, the cases to try it on, and how many may fail before it is given up."""

    alterations: Sequence[Alteration]
    cases: Collection[str]
    most_failures: int


@dataclass(frozen=True)
class Trace:
    """The run of one case."""

    result: CaseResult
    # The rows that ran in each piece of this version.
    rows: Mapping[Key, set[int]]
    # The pieces of this version in which something ran.
    pieces: Mapping[Key, Piece]
    # The classes whose objects ran a method, with their bases and metaclasses.
    classes: frozenset[Key]
    # After a survey, the pieces that also run on import or fill a cache.
    unsteady: frozenset[Key]


Version = tuple[Alteration, ...]
Traces = Mapping[str, Trace]


def failures(run: Traces) -> dict[str, str]:
    return {case: trace.result.failure for case, trace in run.items() if not trace.result.passed}


class _Traced(Record, frozen=True):
    lines: dict[str, set[int]]
    classes: dict[str, set[str]]
    unsteady: dict[str, set[int]]


class Laboratory:
    def __init__(self, checkout: Checkout, runner: Pytest) -> None:
        self._checkout, self._runner = checkout, runner
        self._texts: dict[str, str] = {}
        # Set this before a run.
        self.suite = Suite("", "", ())

    def text(self, path: str) -> str:
        if path == self.suite.path:
            return self.suite.text
        if path not in self._texts:
            self._checkout.switch({})
            self._texts[path] = self._checkout.text(path).replace("\r\n", "\n")
        return self._texts[path]

    def pieces(self, path: str) -> tuple[Piece, ...]:
        return pieces_of(self.text(path))

    def piece(self, key: Key) -> Piece:
        return self.pieces(key[0])[key[1]]

    def altered(self, alterations: Iterable[Alteration]) -> dict[Key, str]:
        edits = defaultdict(list)
        for key, edit in (each for alteration in alterations for each in alteration.edits):
            edits[key].append(edit)
        lines = {key: list(self.piece(key).lines.values()) for key in edits}
        return {key: "\n".join(apply_edits(lines[key], edits[key])) for key in edits}

    def screen(
        self, attempts: Sequence[Attempt], shared: Sequence[Alteration] = ()
    ) -> list[frozenset[str] | None]:
        """The cases that fail in each attempt, or None if it was given up or did not end.

        The code is swapped after it has been loaded, so this is only a guess.
        """
        base = self.altered(shared)
        versions = [
            {
                "swaps": self._swaps(self.altered((*shared, *each.alterations)), base),
                "cases": sorted(each.cases),
                "most_failures": each.most_failures,
            }
            for each in attempts
        ]
        order = {"kind": "screen", "shared": self._swaps(base, {}), "versions": versions}
        results = self._run(order, {})[0] if attempts else {}

        def failing(number: int, attempt: Attempt) -> frozenset[str] | None:
            ended = {case: r for case in attempt.cases if (r := results.get(f"{number} {case}"))}
            failed = frozenset(case for case, result in ended.items() if not result.passed)
            is_whole = len(ended) == len(attempt.cases) and len(failed) <= attempt.most_failures
            return failed if is_whole else None

        return [failing(*each) for each in enumerate(attempts)]

    def run(self, version: Iterable[Alteration]) -> dict[str, str] | None:
        """The failures of a real run, or None unless every case ended."""
        results = self._run({"kind": "run"}, self._files(self.altered(version)))[0]
        is_whole = results.keys() == set(self.suite.cases)
        return {c: r.failure for c, r in results.items() if not r.passed} if is_whole else None

    def survey(self) -> dict[str, Trace]:
        """Traces of the fix's own code."""
        return self._trace("survey", {})

    def trace(self, version: Iterable[Alteration]) -> dict[str, Trace]:
        """A real run, from files that hold the version. A case that shows nothing is left out."""
        return self._trace("trace", self.altered(version))

    def _swaps(self, texts: Mapping[Key, str], before: Mapping[Key, str]) -> list[object]:
        return [
            {"path": key[0], "line": self.piece(key).rows.start, "text": text}
            for key, text in texts.items()
            if text != before.get(key)
        ]

    def _trace(self, kind: str, texts: Mapping[Key, str]) -> dict[str, Trace]:
        files = self._files(texts)
        results, written = self._run({"kind": kind}, files)
        try:
            traced = msgspec.json.decode(written, type=dict[str, _Traced])
        except msgspec.DecodeError:
            return {}
        paths = {path for each in traced.values() for path in (*each.lines, *each.classes)}
        own = {path: pieces_of(files.get(path) or self.text(path)) for path in sorted(paths)}
        if any(not own[path] or len(own[path]) != len(self.pieces(path)) for path in own):
            return {}
        cases = [case for case in self.suite.cases if case in traced and case in results]
        return {case: _in_pieces(results[case], traced[case], own) for case in cases}

    def _files(self, texts: Mapping[Key, str]) -> dict[str, str]:
        return {path: self._file(path, texts) for path in {path for path, _ in texts}}

    def _file(self, path: str, texts: Mapping[Key, str]) -> str:
        rows = {key: self.piece(key).rows for key in texts if key[0] == path}
        edits = [Edit(rows[key].start, rows[key].stop, (texts[key],)) for key in rows]
        return "\n".join(apply_edits(self.text(path).split("\n"), edits))

    def _run(
        self, order: Mapping[str, object], files: Mapping[str, str]
    ) -> tuple[Mapping[str, CaseResult], str]:
        texts = {self.suite.path: self.suite.text, **files}
        self._checkout.switch({path: text.encode() for path, text in texts.items()})
        with scratch_folder() as folder:
            (folder / "order.json").write_bytes(msgspec.json.encode(order))
            view = View(writable={_FOLDER: folder}, variables={"BUILDER_EXPERIMENT": _FOLDER})
            options = (*self._runner.options, "-p", "builder_experiment")
            # A trace confirms a run, and so shows up a result that depends on the order of a set.
            hash_seed = int(order["kind"] == "trace")
            runner = Pytest(self._runner.view | view, options, hash_seed)
            selection = Selection(files=(self.suite.path,), tests=self.suite.cases)
            runner.run(selection, _limits.TEST_SECONDS if order["kind"] == "screen" else _SECONDS)
            endings, written = (read_text(folder, name) for name in ("endings.jsonl", "trace.json"))
        try:
            return summarise(msgspec.json.Decoder(Event).decode_lines(endings)).cases, written
        except msgspec.DecodeError:
            return {}, ""


def _in_pieces(result: CaseResult, traced: _Traced, files: Mapping[str, Sequence[Piece]]) -> Trace:
    rows, pieces, classes, unsteady = {}, {}, set(), set()
    for path in sorted({*traced.lines, *traced.classes}):
        for piece in files[path]:
            key = (path, piece.number)
            if ran := traced.lines.get(path, set()).intersection(piece.rows):
                rows[key], pieces[key] = ran, piece
                if not traced.unsteady.get(path, set()).isdisjoint(piece.rows):
                    unsteady.add(key)
            if piece.kind == "class" and piece.symbol in traced.classes.get(path, ()):
                classes.add(key)
    return Trace(result, rows, pieces, frozenset(classes), frozenset(unsteady))
