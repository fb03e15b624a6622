"""What all records share: immutability, content ids, seeds and dates."""

import hashlib
import random
from datetime import UTC, datetime

import msgspec


class Record(msgspec.Struct, frozen=True):
    """An immutable value that encodes to JSON with its keys in a fixed order."""


def digest(*parts: object) -> str:
    """A 20-digit id for any values that JSON can hold."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:20]


def seeded(*parts: object) -> random.Random:
    """A random source that depends on `parts` alone."""
    return random.Random(digest(*parts))


def timestamp(seconds: float) -> str:
    """ISO 8601 in UTC, in the one form that the `datasets` library leaves as it is."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
