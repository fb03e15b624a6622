"""Hashes of short runs of tokens, which layout and the names of variables do not change."""

import re
import zlib

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

SHINGLE_TOKENS = 12
_TOKEN = re.compile(r"\w+|[^\w\s]")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def shingles(words: list[str], size: int = SHINGLE_TOKENS) -> Hashes:
    """The distinct hashes of every run of `size` tokens.

    A name stands for the distance back to its last use within the run, so `a + b * a` and
    `x + y * x` are alike, and `x + y * y` is not. Members and numbers stand for themselves.
    """
    runs = len(words) - size + 1
    if runs < 1 or not words:
        return np.empty(0, np.uint64)
    literals, distances = [0] * len(words), [0] * len(words)
    last_use: dict[str, int] = {}
    for index, word in enumerate(words):
        if word.isidentifier() and not (index and words[index - 1] == "."):
            distances[index] = index - last_use.get(word, index)
            last_use[word] = index
        else:
            literals[index] = zlib.crc32(word.encode(errors="replace")) << 16
    literal, distance = np.array(literals, np.uint64), np.array(distances, np.uint64)
    hashes = np.zeros(runs, np.uint64)
    for offset in range(size):
        back = distance[offset : offset + runs]
        hashes = (hashes + literal[offset : offset + runs] + back * (back <= offset)) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return np.unique(hashes)


def bands(hashes: Hashes, count: int, rows: int) -> list[list[int]]:
    """MinHash bands. Two sets with Jaccard similarity J agree on a band with chance J ** rows."""
    if not len(hashes):
        return []
    mixed = hashes[:, None] ^ np.arange(1, count * rows + 1, dtype=np.uint64) * _MULTIPLIER
    mixed *= _MULTIPLIER
    mixed ^= mixed >> np.uint64(32)
    minima: list[list[int]] = (mixed * _MULTIPLIER).min(axis=0).reshape(count, rows).tolist()
    return minima
