"""Tables of truths with an axis for each hole, and the size of their decision diagrams."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Truths = NDArray[np.bool_]
# For each axis, the numbers of the values that are kept.
Selection = tuple[tuple[int, ...], ...]

LOWEST_RUNG = 8
# From this rung on, a grid also has to be hard to count in any order of its holes.
HIGH_RUNG = 64


def _levels(table: Truths) -> Iterator[tuple[NDArray[np.int64], int]]:
    """From the last axis to the first: each node's children, and which child is never true."""
    ids, distinct, never = table.ravel().astype(np.int64), 2, 0
    for size in reversed(table.shape):
        children = ids.reshape(-1, size)
        keys, bound = children[:, 0], distinct
        for column in children.T[1:]:
            if bound * distinct >= 2**62:
                keys, bound = np.unique(keys, return_inverse=True)[1], len(keys)
            keys, bound = keys * distinct + column, bound * distinct
        if bound <= len(keys):
            is_found = np.bincount(keys, minlength=bound) > 0
            ids = (np.cumsum(is_found) - 1)[keys]
        else:
            ids = np.searchsorted(np.unique(keys), keys)
        places = np.empty(ids.max() + 1, np.int64)
        places[ids] = np.arange(len(ids))
        nodes = children[places]
        # A node whose children are all the same decides nothing, and is left out.
        yield nodes[(nodes != nodes[:, :1]).any(axis=1)], never
        distinct, never = max(len(nodes), 2), 0 if (nodes[0] == never).all() else -1


def widths(table: Truths) -> list[int]:
    """For each axis, how many nodes of the reduced ordered diagram test it."""
    return [len(nodes) for nodes, _ in _levels(table)][::-1]


def difficulty(table: Truths) -> int:
    return sum(widths(table))


def sums(table: Truths) -> int:
    """The additions that it takes to count the true cells along the diagram."""
    total = 0
    for nodes, never in _levels(table):
        children = np.sort(nodes, axis=1)
        total += int((np.diff(children, axis=1) != 0).sum() - (children[:, 0] == never).sum())
    return total


def hardness(table: Truths) -> int:
    """The fewest sums in a few orders of the holes, since a reader may choose any.

    Unlike the difficulty, it does not grow with a chain of conditions, which is just one product.
    """
    axes = list(range(table.ndim))
    orders = {
        tuple(axes),
        tuple(axes[::-1]),
        tuple(sorted(axes, key=lambda axis: axis % max(len(axes) // 2, 1))),
    }
    return 1 + min(sums(table.transpose(order)) for order in orders)


def rung(size: int) -> int:
    return max(LOWEST_RUNG, 1 << max(size.bit_length() - 1, 0))


def whole(table: Truths) -> Selection:
    return tuple(tuple(range(size)) for size in table.shape)


def cells(kept: Selection) -> int:
    return math.prod(map(len, kept))


def part(table: Truths, kept: Sequence[Sequence[int]]) -> Truths:
    """An axis that keeps one value is left out, as its hole is."""
    for axis, numbers in enumerate(kept):
        if len(numbers) < table.shape[axis]:
            table = table.take(numbers, axis)
    return table.reshape([size for size in table.shape if size > 1])


def prunings(table: Truths) -> Iterator[tuple[Selection, int]]:
    """Ever smaller parts and their difficulties. Each lacks the value that added least."""
    return _parts(table, lambda part: (3 * hardness(part) + difficulty(part), part.size))


def simplifications(table: Truths) -> Iterator[tuple[Selection, int]]:
    """Parts of ever lower difficulty, which stay as hard to count as they can."""
    return _parts(table, lambda part: (hardness(part), difficulty(part)))


def _parts(
    table: Truths, measure: Callable[[Truths], tuple[int, int]]
) -> Iterator[tuple[Selection, int]]:
    """`measure` gives what is to be kept, and what is to fall."""
    kept, (worth, cost) = whole(table), measure(table)
    losses: dict[tuple[int, int], float] = {}
    while size := difficulty(table):
        yield kept, size
        values = [(a, n) for a, numbers in enumerate(kept) if len(numbers) > 1 for n in numbers]
        # A value that mattered much a step ago still does, so only the likeliest are weighed again.
        likeliest = sorted(values, key=lambda value: losses.get(value, 0))[: 4 if losses else None]
        parts = {(a, n): np.delete(table, kept[a].index(n), a) for a, n in likeliest}
        measures = {value: measure(part) for value, part in parts.items()}
        for value, (left, spent) in measures.items():
            saving = max(math.log(cost / max(spent, 0.01)), 0.001)
            losses[value] = math.log(worth / max(left, 0.01)) / saving
        axis, number = min(parts, key=losses.__getitem__)
        kept = (*kept[:axis], tuple(n for n in kept[axis] if n != number), *kept[axis + 1 :])
        table, (worth, cost) = parts[axis, number], measures[axis, number]
