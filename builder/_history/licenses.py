"""Names a project's licence from the files at its root, as an SPDX expression."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

_FILE_NAME = re.compile(
    r"(?:[\w.]+[-_])?(?:(?:un)?licen[cs]e|copying|copyright)(?:[-_.][\w.-]+)?", re.IGNORECASE
)
_NOT_OURS = re.compile(
    r"third|3rd|depend|vendor|bundle|header|extra|docs?\b|template|check"
    r"|\.(?:py|js|ts|go|rs|rb|php|java|cs|c|h|cpp|sh|json|toml|ya?ml|xml|tpl|spdx)$",
    re.IGNORECASE,
)
_PLAIN_NAME = re.compile(r"(?:licen[cs]e|copying|copyright)(?:\.(?:txt|md|rst))?", re.IGNORECASE)
# Riders that turn a well-known text into another licence.
_RIDER = re.compile(
    r"commons clause|good not evil|all advertising materials|business source license"
    r"|elastic license|server side public|enterprise license|non ?commercial (?:use|purposes) only"
)
_LEAST_PRESENT = 0.8

_Phrases = frozenset[tuple[str, ...]]


def license_files(names: Iterable[str]) -> list[str]:
    return list(filter(_is_license_file, names))


@lru_cache(maxsize=1024)
def _is_license_file(name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(name)) and not _NOT_OURS.search(name)


def license_of(root: Mapping[str, str], read: Callable[[str], bytes | None]) -> str:
    """The licence, or "" if none is recognised.

    Files named for their licence, like LICENSE-MIT beside LICENSE-APACHE, offer a choice.
    Several licences within one plain LICENSE are taken to apply all at once.
    """
    names = license_files(root)
    found = {name: _licenses_in(read(root[name]) or b"") for name in names}
    if any(licenses is None for licenses in found.values()):
        return ""
    plain = {spdx for name in names if _PLAIN_NAME.fullmatch(name) for spdx in found[name] or ()}
    named = {
        spdx
        for name, licenses in found.items()
        for spdx in licenses or ()
        # LICENSE.jquery, beside another file, is for a bundled library.
        if len(names) == 1 or _is_named_for(name, spdx)
    }
    lesser = {spdx for spdx in plain | named if spdx.startswith("LGPL")}
    if lesser and any(spdx.startswith("GPL") for spdx in plain):
        # The LGPL is shipped beside the GPL, which it amends.
        plain = {spdx for spdx in plain if not spdx.startswith("GPL")} | lesser
    return " AND ".join(sorted(plain)) or " OR ".join(sorted(named))


def _is_named_for(name: str, spdx: str) -> bool:
    return spdx.partition("-")[0].upper() in name.upper().replace("LESSER", "LGPL")


@lru_cache(maxsize=64)
def _licenses_in(content: bytes) -> frozenset[str] | None:
    """The known licences that a file spells out, or None if it adds a rider to them."""
    words = _words(content.decode(errors="replace"))
    if _RIDER.search(" ".join(words)):
        return None
    unexplained = _phrases(words)
    candidates = [
        (spdx, _known_phrases(text))
        for spdx, text in _known_texts()
        if len(text) < 2 * len(content)
    ]
    # The best fit first, or BSD-3-Clause would be taken for the BSD-2-Clause within it.
    candidates.sort(key=lambda known: len(known[1] - unexplained) - len(known[1] & unexplained))
    whole, found = unexplained, set()
    for spdx, phrases in candidates:
        present = len(phrases & whole) >= _LEAST_PRESENT * len(phrases)
        if present and len(phrases & unexplained) >= len(phrases) / 3:
            found.add(spdx)
            unexplained -= phrases
    return frozenset(found)


@cache
def _known_texts() -> list[tuple[str, str]]:
    from identify.vendor.licenses import LICENSES

    # Projects often leave out the appendix on how to apply a licence, or hold only its notice.
    texts = [(spdx, text.partition("END OF TERMS AND CONDITIONS")[0]) for spdx, text in LICENSES]
    apache = dict(LICENSES)["Apache-2.0"]
    return [*texts, ("Apache-2.0", apache[apache.index("Licensed under the Apache") :])]


@cache
def _known_phrases(text: str) -> _Phrases:
    return _phrases(_words(re.sub(r"(?m)^\s*Copyright .*\[.*$", "", text)))


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def _phrases(words: list[str]) -> _Phrases:
    return frozenset(zip(words, words[1:], words[2:], strict=False))
