"""Designs an experiment: a grid of the real bug and slips that matter, among slips that do not."""

import random
import re
from collections.abc import Iterable, Sequence
from itertools import combinations, product

from builder import _limits
from builder._records import CaseResult, Experiment, Observation, Passage, RegressionTest, seeded
from builder._syntax import file_role
from builder._syntax.comments import without_comments
from builder._syntax.languages import language_named
from builder._syntax.lines import indentation, line_hunks
from builder._verify.checkout import Changes
from builder._verify.experiments.laboratory import Alteration, Key, Laboratory, Trace
from builder._verify.experiments.needs import needed
from builder._verify.experiments.pieces import pieces_of
from builder._verify.experiments.plans import Plan

_SCREENED, _PER_FUNCTION = 200, 4
_BACKGROUND = 30
_CANDIDATES, _AXES = 8, 2
_FEWEST_OUTCOMES = 4
# Such an error points at the very line that was altered.
_CRASH = re.compile(r"\b(?:Name|UnboundLocal|Attribute|Type|Recursion)Error\b|<bound method")

Grid = list[tuple[Alteration, ...]]


def conduct(
    laboratory: Laboratory, test: RegressionTest, faulty: Changes, plan: Plan
) -> Experiment | None:
    """None unless enough versions end differently, and in the same way in two runs."""
    source = seeded(test.text, plan.seed)
    home, bug = _install(laboratory, test), _real_bug(laboratory, faulty)
    plain = laboratory.survey() if home and bug else None
    if not (home and bug and plain and plain.result.passed):
        return None
    if not _fits(laboratory, needed(laboratory, [plain], home, _limits.HARD_PROMPT_LINES)):
        return None
    slips = [each for each in _slips(laboratory, plain, plan, source) if not each.overlaps(bug)]
    bug_result, *results = laboratory.screen([(bug,), *((slip,) for slip in slips)])
    if not bug_result or bug_result.passed:
        return None
    screened = [(slip, result) for slip, result in zip(slips, results, strict=False) if result]
    harmful = _apart(_harmful(screened, bug_result))[:_CANDIDATES]
    harmless = _apart([*harmful, *(slip for slip, result in screened if result.passed)])
    background = _background(laboratory, harmless[len(harmful) :][:_BACKGROUND], bug, bug_result)
    grid = _grid(laboratory, background, bug, harmful, source)
    if len(grid) < _FEWEST_OUTCOMES:
        return None
    runs = [(version, laboratory.trace((*background, *version))) for version in grid.values()]
    confirmed = [
        (version, trace)
        for failure, (version, trace) in zip(grid, runs, strict=True)
        if trace and trace.result.failure == failure
    ]
    if len(confirmed) < _FEWEST_OUTCOMES:
        return None
    keys = needed(laboratory, [trace for _, trace in confirmed], home, _limits.HARD_PROMPT_LINES)
    return _record(laboratory, test, keys, background, confirmed)


def _install(laboratory: Laboratory, test: RegressionTest) -> Key | None:
    """A long test is shown in part, so only that part may run."""
    for piece in laboratory.pieces(test.path):
        if piece.kind == "function" and piece.symbol == test.name:
            key, count = (test.path, piece.number), len(laboratory.pieces(test.path))
            laboratory.rewrite(
                key, without_comments(language_named("python", test.path), test.text)
            )
            return key if len(laboratory.pieces(test.path)) == count else None
    return None


def _real_bug(laboratory: Laboratory, faulty: Changes) -> Alteration | None:
    edits = []
    for path, content in faulty.items():
        text = (content or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if len(pieces_of(text)) != len(laboratory.pieces(path)):
            return None
        for fixed, old in zip(laboratory.pieces(path), pieces_of(text), strict=True):
            if fixed.source != old.source:
                hunks = line_hunks(fixed.text.split("\n"), old.text.split("\n"))
                edits += [((path, fixed.number), hunk) for hunk in hunks]
    return Alteration(tuple(edits), "the real bug") if edits else None


def _fits(laboratory: Laboratory, keys: Iterable[Key]) -> bool:
    texts = [laboratory.piece(key).text for key in keys]
    is_long = sum(text.count("\n") + 1 for text in texts) >= _limits.HARD_PROMPT_LINES
    return is_long and sum(map(len, texts)) <= _limits.HARD_PROMPT_CHARACTERS


def _slips(
    laboratory: Laboratory, trace: Trace, plan: Plan, source: random.Random
) -> list[Alteration]:
    """A sample of the slips on lines that ran, a few from each function."""
    keys = [key for key, piece in trace.pieces.items() if piece.kind == "function"]
    keys = [key for key in keys if file_role(key[0]) == "source" and key not in trace.unsteady]
    share = max(_PER_FUNCTION, _SCREENED // max(len(keys), 1))
    found: list[Alteration] = []
    for key in source.sample(keys, len(keys)):
        if len(found) >= _SCREENED:
            break
        piece = laboratory.piece(key)
        rows = list(piece.lines)
        slips = [slip for slip in plan.slips(piece.text) if rows[slip.line] in trace.rows[key]]
        found += [
            Alteration(tuple((key, e) for e in slip.edits), f"{slip.change} in `{piece.symbol}`")
            for slip in source.sample(slips, min(share, len(slips)))
        ]
    return source.sample(found, len(found))


def _harmful(
    screened: Iterable[tuple[Alteration, CaseResult]], bug: CaseResult
) -> list[Alteration]:
    """One slip for each failure. A wrong value comes first, since it can show several at once."""
    by_failure: dict[str, Alteration] = {}
    for slip, result in sorted(screened, key=lambda pair: "Assert" not in pair[1].failure):
        if result.failure not in ("", bug.failure) and not _CRASH.search(result.failure):
            by_failure.setdefault(result.failure, slip)
    return list(by_failure.values())


def _apart(alterations: Iterable[Alteration]) -> list[Alteration]:
    kept: list[Alteration] = []
    for alteration in alterations:
        if not any(alteration.overlaps(other) for other in kept):
            kept.append(alteration)
    return kept


def _background(
    laboratory: Laboratory, harmless: list[Alteration], bug: Alteration, bug_result: CaseResult
) -> list[Alteration]:
    """As many as are harmless together, too."""
    sizes = range(len(harmless), 0, -3)
    results = laboratory.screen([(*harmless[:n], *more) for n in sizes for more in ((), (bug,))])
    for size, fixed, faulty in zip(sizes, results[::2], results[1::2], strict=True):
        if fixed and fixed.passed and faulty and faulty.failure == bug_result.failure:
            return harmless[:size]
    return []


def _grid(
    laboratory: Laboratory,
    background: list[Alteration],
    bug: Alteration,
    harmful: list[Alteration],
    source: random.Random,
) -> dict[str, tuple[Alteration, ...]]:
    """A version for each failure, or "" for a pass, of the grid that ends in the most ways."""
    grids = [_corners((bug, *slips)) for slips in combinations(harmful, _AXES)]
    versions = list(dict.fromkeys(version for grid in grids for version in grid))
    screened = laboratory.screen([(*background, *version) for version in versions])
    results = dict(zip(versions, screened, strict=True))

    def outcomes(grid: Grid) -> dict[str, tuple[Alteration, ...]]:
        shuffled = source.sample(grid, len(grid))
        return {result.failure: version for version in shuffled if (result := results[version])}

    return max(map(outcomes, grids), key=len, default={})


def _corners(axes: Sequence[Alteration]) -> Grid:
    return [tuple(filter(None, corner)) for corner in product(*((None, axis) for axis in axes))]


def _record(
    laboratory: Laboratory,
    test: RegressionTest,
    keys: list[Key],
    background: list[Alteration],
    runs: Sequence[tuple[tuple[Alteration, ...], Trace]],
) -> Experiment:
    shared = laboratory.altered(background)
    owners = {laboratory.piece(key).owner for key in keys}
    passages = []
    for key in keys:
        piece = laboratory.piece(key)
        text = shared.get(key, piece.text)
        if piece.kind == "class" and piece not in owners and text.endswith(":"):
            text += f"\n{indentation(text)}    ..."
        passages.append(Passage(path=key[0], text=text))
    observations = []
    for version, trace in runs:
        texts = laboratory.altered((*background, *version))
        changes = {n: texts[k] for n, k in enumerate(keys) if texts.get(k) != shared.get(k)}
        causes = tuple(each.description for each in version)
        observations.append(
            Observation(changes=changes, causes=causes, failure=trace.result.failure)
        )
    return Experiment(
        test=test, case=laboratory.case, passages=tuple(passages), observations=tuple(observations)
    )
