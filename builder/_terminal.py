"""Keeps mined text from acting on a terminal."""

import re

# Control characters other than tab and newline, and those that reorder text.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text, with every character that a terminal would obey spelled as an escape."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)
