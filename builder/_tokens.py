"""Keeps passwords and tokens out of messages, when an address is too mistyped to be parsed."""

import re

HIDDEN = "…"
KNOWN_TOKEN = re.compile(r"(?<![a-z])(?:gh[pousr]_|github_pat_|glpat-|glptt-|gldt-|ATBB)[\w-]{16,}")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://")


def hide_in_address(address: str) -> str:
    """The address, less every part that could be a secret. What remains only helps to find it."""
    scheme = match[0] if (match := _SCHEME.match(address)) else ""
    rest = re.sub(r"[?#&][\w.-]*=.*", "", address.removeprefix(scheme), flags=re.DOTALL)
    if (
        login := re.fullmatch(r"(?s).*@(.*)", rest)
        if re.search(r"[^/]@|:.*@|@[\w-]+[.:]", rest)
        else None
    ):
        rest = f"{HIDDEN}@{login[1] if '/' in login[1] else HIDDEN}"
    rest = re.sub(r"(?s)[?#].*", "", rest)
    if ":" in re.sub(r":\d{1,5}(?=/|$)", "", rest):
        last = rest.rpartition("/")[2]
        rest = HIDDEN if ":" in last else f"{HIDDEN}/{last}"
    return scheme + KNOWN_TOKEN.sub(HIDDEN, rest)


def hide_in_message(message: str) -> str:
    """The message, with each word that looks like an address with a secret cut down."""
    words = re.sub(
        r"""[^\s'"`]*(?:@|://|\?\w+=|\w:[^\s'"`]+/)[^\s'"`]*""",
        lambda word: hide_in_address(word[0]),
        message,
    )
    return KNOWN_TOKEN.sub(HIDDEN, words)
