"""Tables of truths with an axis for each hole, and the size of their decision diagrams."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Truths = NDArray[np.bool_]
# For each axis, the numbers of the values that are kept.
Selection = tuple[tuple[int, ...], ...]

LOWEST_RUNG = 8


def widths(table: Truths) -> list[int]:
    """For each axis, how many nodes of the reduced ordered diagram test it."""
    ids, distinct, found = table.ravel().astype(np.int64), 2, []
    for size in reversed(table.shape):
        children = ids.reshape(-1, size)
        keys, bound = children[:, 0], distinct
        for column in children.T[1:]:
            if bound * distinct >= 2**62:
                keys, bound = np.unique(keys, return_inverse=True)[1], len(keys)
            keys, bound = keys * distinct + column, bound * distinct
        _, first, ids = np.unique(keys, return_index=True, return_inverse=True)
        # A node whose children are all the same decides nothing, and is left out.
        nodes = children[first]
        found.append(int((nodes != nodes[:, :1]).any(axis=1).sum()))
        distinct = max(len(first), 2)
    return found[::-1]


def difficulty(table: Truths) -> int:
    return sum(widths(table))


def hardness(table: Truths) -> int:
    """The least difficulty in a few orders of the holes, since a reader may choose any."""
    axes = list(range(table.ndim))
    half = len(axes) // 2
    orders = {
        tuple(axes),
        tuple(axes[::-1]),
        (*axes[-2:], *axes[:-2]),
        tuple(sorted(axes, key=lambda axis: axis % max(half, 1))),
    }
    return min(difficulty(table.transpose(order)) for order in orders)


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
    kept, size = whole(table), difficulty(table)
    losses: dict[tuple[int, int], float] = {}
    while size:
        yield kept, size
        current = table[np.ix_(*kept)]
        values = [(a, n) for a, numbers in enumerate(kept) if len(numbers) > 1 for n in numbers]
        # A value that mattered much a step ago still does, so only the likeliest are weighed again.
        likeliest = sorted(values, key=lambda value: losses.get(value, 0))[: 4 if losses else None]
        sizes = {}
        for axis, number in likeliest:
            count = len(kept[axis])
            rest = sizes[axis, number] = difficulty(
                np.delete(current, kept[axis].index(number), axis)
            )
            losses[axis, number] = math.log(size / max(rest, 0.01)) / math.log(count / (count - 1))
        axis, number = min(sizes, key=losses.__getitem__)
        kept = (*kept[:axis], tuple(n for n in kept[axis] if n != number), *kept[axis + 1 :])
        size = sizes[axis, number]
