"""Reads from a class file what other classes are compiled against."""

import struct
from io import BytesIO

_UTF8, _PRIVATE, _SYNTHETIC = 1, 0x2, 0x1000
# The size of each other kind of constant. Those of eight bytes take two places in the pool.
_SIZES = {5: 8, 6: 8, 15: 3} | dict.fromkeys((7, 8, 16, 19, 20), 2)
_SIZES |= dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4)
_NAMES = (7, 8)


def interface(content: bytes) -> set[tuple[object, ...]] | None:
    """Its supertypes, and the members that are not private. None if it cannot be read."""
    try:
        return _Reader(content).interface()
    except (struct.error, KeyError, IndexError):
        return None


class _Reader:
    def __init__(self, content: bytes) -> None:
        self._stream = BytesIO(content[8:])
        self._pool: list[tuple[int, bytes]] = [(0, b"")]
        count = self._number()
        while len(self._pool) < count:
            tag = self._number("B")
            size = self._number() if tag == _UTF8 else _SIZES[tag]
            self._pool += [(tag, self._stream.read(size))] * (2 if tag in (5, 6) else 1)

    def interface(self) -> set[tuple[object, ...]]:
        found: set[tuple[object, ...]] = {(self._number(), self._next(), self._next())}
        found.update((self._next(),) for _ in range(self._number()))
        for _fields_then_methods in range(2):
            for _ in range(self._number()):
                access, name, descriptor = self._number(), self._next(), self._next()
                value = self._constant_value()
                if not access & (_PRIVATE | _SYNTHETIC):
                    found.add((access, name, descriptor, value))
        return found

    def _constant_value(self) -> bytes:
        """javac copies a constant into the classes that use it."""
        value = b""
        for _ in range(self._number()):
            name, content = self._next(), self._stream.read(self._number("I"))
            if name == b"ConstantValue":
                value = self._constant(int.from_bytes(content))
        return value

    def _next(self) -> bytes:
        return self._constant(self._number())

    def _constant(self, index: int) -> bytes:
        tag, content = self._pool[index]
        return self._pool[int.from_bytes(content)][1] if tag in _NAMES else content

    def _number(self, kind: str = "H") -> int:
        return int(struct.unpack(f">{kind}", self._stream.read(struct.calcsize(kind)))[0])
