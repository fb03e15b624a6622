"""Grids that ask something of a result, as tests do: does it hold this text, or equal that one?

Whether the patch changes the answer depends on what both versions return, and not only on whether
they differ. The table of such a grid is forecast from results that are known, so only the best
have to be run.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product

import numpy as np
from numpy.typing import NDArray

from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparison, is_error
from builder._scenarios.edits import TOKEN, ordered
from builder._scenarios.templates import Design, Part, Template
from builder._syntax.lines import splice
from builder._syntax.tree import Node

# The holes of the text that is looked for, and the values of each.
_SOUGHT_SHAPES = ((4, 4), (7, 7), (4, 4, 4), (5, 5, 5))
_SAMPLES = 48
_MOST_CELLS = 72_000
_LONGEST_TOKEN = 12
# Each side of an equality.
_SIDE_CELLS, _SIDE_HOLES, _SIDE_STATEMENTS = 256, 4, 4


@dataclass(frozen=True, eq=False)
class Forecast:
    design: Design
    table: diagram.Truths
    # The grid whose results it rests on. Its holes are the first of the design's.
    base: Comparison
    # Of one cell, in both versions together.
    steps: int

    @cached_property
    def difficulty(self) -> int:
        return diagram.difficulty(self.table)

    @cached_property
    def hardness(self) -> int:
        return diagram.hardness(self.table)

    def pruned_base(self, cells: float) -> Design:
        """With those of its values that do most for the forecast."""
        holes = len(self.base.design.holes)
        parts = (kept[:holes] for kept, _ in diagram.prunings(self.table))
        kept = next((each for each in parts if diagram.cells(each) <= cells), None)
        return self.base.design.keeping(kept) if kept else self.base.design


def promise(grid: Comparison) -> float:
    """How many ways its results change, other than to or from an error."""
    bug, fix = grid.results.reshape(2, -1)
    sound = _sound(grid)
    changed = (bug != fix) & sound[bug] & sound[fix]
    return len(np.unique((bug.astype(np.int64) * len(sound) + fix)[changed]))


def forecasts(grid: Comparison, source: random.Random) -> Iterator[Forecast]:
    """None for a scenario that shows more than its last value."""
    template = grid.design.template
    calls = [each for each in template.root.find("call.name") if each.text == "show"]
    last = template.root.operands[-1]
    if len(calls) == 1 and last.text.startswith("show("):
        value = last.find("call.arguments")[0].operands[0]
        yield from _holding(grid, value, source)
        yield from _equalling(grid, value)


def _holding(grid: Comparison, value: Node, source: random.Random) -> Iterator[Forecast]:
    """`f"{a}{b}" in result`, over the tokens that are most often found in only one version."""
    template, dialect = grid.design.template, grid.design.template.dialect
    texts = [dialect.text_shown(each) for each in grid.texts]
    is_text = np.array([each is not None for each in texts])
    used = np.unique(grid.results)
    printed = "{}"
    if (is_text | ~_sound(grid))[used].mean() < 0.9:
        if not (printed := dialect.PRINTED):
            return
        texts, is_text = list(grid.texts), _sound(grid)
    bug, fix = grid.results.reshape(2, -1)
    changed = np.flatnonzero((bug != fix) & is_text[bug] & is_text[fix]).tolist()
    cells = source.sample(changed, min(len(changed), _SAMPLES))
    pairs = [(texts[bug[n]] or "", texts[fix[n]] or "") for n in cells]
    name = value.text if value.has("name") else _fresh("result", template)
    lines = [] if value.has("name") else [dialect.ASSIGNMENT.format(name, value.text)]
    expected = _fresh("expected", template)
    lines.append(dialect.ASSIGNMENT.format(expected, '""'))
    lines.append(dialect.HOLDS.format(printed.format(name), expected))
    body = _ending_in(template, lines)
    for shape in _SOUGHT_SHAPES:
        columns = _sought(pairs, shape)
        if min(map(len, columns)) < 2 or math.prod(shape) * len(bug) > _MOST_CELLS:
            continue
        sought = ["".join(each) for each in product(*columns)]
        # Where there is no text to look in, the cell shows what it did before.
        answers = np.repeat(np.arange(2, len(texts) + 2, dtype=np.int32)[:, None], len(sought), 1)
        for number in used[is_text[used]].tolist():
            answers[number] = list(map((texts[number] or "").__contains__, sought))
        if design := grid.design.rewritten(body, [*grid.design.slots, columns]):
            table = (answers[bug] != answers[fix]).reshape(design.shape)
            yield Forecast(design, table, grid, grid.steps)


def _sought(pairs: Sequence[tuple[str, str]], shape: Sequence[int]) -> tuple[Part, ...]:
    runs = Counter[tuple[str, ...]]()
    for pair in pairs:
        for text, other in (pair, pair[::-1]):
            tokens = TOKEN.findall(text)
            found = dict.fromkeys(zip(*(tokens[n:] for n in range(len(shape))), strict=False))
            runs.update(each for each in found if "".join(each) not in other)
    columns: list[list[str]] = [[] for _ in shape]
    for run, _ in runs.most_common():
        places = zip(run, columns, shape, strict=True)
        lacking = [(token, column, size) for token, column, size in places if token not in column]
        if all(len(column) < size and len(t) <= _LONGEST_TOKEN for t, column, size in lacking):
            for token, column, _ in lacking:
                column.append(token)
    return tuple(map(ordered, columns))


def _equalling(grid: Comparison, value: Node) -> Iterator[Forecast]:
    """`first == second`, for inputs that one version keeps apart and the other does not."""
    if not (side := _side(grid)):
        return
    template, dialect = grid.design.template, grid.design.template.dialect
    statements = _varying(side.design)
    if len(statements) > _SIDE_STATEMENTS:
        return
    bound = (n for each in statements for n in dialect.outside_functions(each) if n.has("binding"))
    names = {each.text: _fresh(dialect.other(each.text), template) for each in bound}
    first, second = _fresh("first", template), _fresh("second", template)
    is_text = all(is_error(each) or each[:1] not in "[{" for each in grid.texts)
    is_text &= any(dialect.text_shown(each) is not None for each in grid.texts)
    lines = [
        dialect.ASSIGNMENT.format(first, value.text),
        *(_renamed(each, names) for each in statements[:-1]),
        dialect.ASSIGNMENT.format(second, _renamed(value, names)),
        (dialect.SAME if is_text else dialect.EQUAL).format(first, second),
    ]
    places = zip(template.slots, side.design.slots, strict=True)
    copies = [parts for slot, parts in places if slot.start >= statements[0].start]
    if design := grid.design.rewritten(_ending_in(template, lines), [*side.design.slots, *copies]):
        sound, answers = _sound(side), []
        for results in side.results.reshape(2, -1):
            left, right = results[:, None], results[None, :]
            unless_first_fails = np.where(sound[right], left == right, right + 2)
            answers.append(np.where(sound[left], unless_first_fails, left + 2))
        table = (answers[0] != answers[1]).reshape(design.shape)
        yield Forecast(design, table, side, 2 * grid.steps)


def _side(grid: Comparison) -> Comparison | None:
    """A small part of a grid that keeps as many regrouped results as it can."""
    sound = _sound(grid)
    kept, results = list(diagram.whole(grid.table)), grid.results
    while (size := _regrouped(results, sound)) >= 4:
        if results[0].size <= _SIDE_CELLS and sum(len(each) > 1 for each in kept) <= _SIDE_HOLES:
            return grid.part(kept)
        losses = {
            (axis, n): math.log(size / (_regrouped(np.delete(results, n, axis + 1), sound) + 0.1))
            / math.log(len(numbers) / (len(numbers) - 1))
            for axis, numbers in enumerate(kept)
            for n in range(len(numbers) * (len(numbers) > 1))
        }
        axis, n = min(losses, key=losses.__getitem__)
        kept[axis] = (*kept[axis][:n], *kept[axis][n + 1 :])
        results = np.delete(results, n, axis + 1)
    return None


def _regrouped(results: NDArray[np.int32], sound: NDArray[np.bool_]) -> int:
    """How many pairs of results share only one of the two with some other pair."""
    bug, fix = results.reshape(2, -1).astype(np.int64)
    bug, fix = np.divmod(np.unique((bug * len(sound) + fix)[sound[bug] & sound[fix]]), len(sound))
    return int(((np.bincount(bug)[bug] > 1) | (np.bincount(fix)[fix] > 1)).sum())


def _varying(design: Design) -> list[Node]:
    """The statements that a second result needs of its own."""
    template = design.template
    statements = [each for each in template.root.operands if not template.dialect.defined(each)]
    start = template.slots[design.holes[0][0]].start
    later = [each for each in statements if each.end > start]
    # Any other statement may change an object that an earlier one made.
    return later if all(each.find("binding") for each in later[:-1]) else statements


def _renamed(node: Node, names: dict[str, str]) -> str:
    edits = [
        (n.start - node.start, n.end - node.start, f"{n.text}: " * n.has("shorthand") + new)
        for n in node.walk()
        if (n.is_variable or n.has("shorthand")) and (new := names.get(n.text))
    ]
    return splice(node.text, edits)


def _fresh(stem: str, template: Template) -> str:
    taken = {*re.findall(r"\w+", template.body), *(each.name for each in template.imports)}
    return next(name for n in count() if (name := f"{stem}{n or ''}") not in taken)


def _sound(grid: Comparison) -> NDArray[np.bool_]:
    """For each of its results, whether that is no error."""
    return np.array([not is_error(each) for each in grid.texts])


def _ending_in(template: Template, lines: Sequence[str]) -> str:
    return template.body[: template.root.operands[-1].start] + "\n".join(lines)
