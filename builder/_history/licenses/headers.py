"""What a source file's own comments say of its licence."""

import re
from functools import lru_cache, reduce
from typing import NamedTuple

from builder._history.licenses.expressions import UNKNOWN, Expression, all_of, both, parse
from builder._history.licenses.remarks import OTHER_TERMS, PERMISSIVE_NAME, copyleft_in
from builder._history.licenses.texts import find_texts

HEADER_BYTES = 8000

_COMMENT = re.compile(
    r'(?ms)^[ \t]*(?:<\?php\s*)?(?:/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)'
    r"|=begin.*?=end|(?:[ \t]*(?://|#)[^\n]*\n?)+)"
)
_LEGAL = re.compile(r"(?i)licen[cs]e|copyright|\(c\) \d|©|rights reserved|proprietary and conf")
# One of these is in whatever `_LEGAL` or `_TAG` matches, and they are far quicker to look for.
_LEGAL_WORDS = (b"licen", b"copyright", b"(c) ", "©".encode(), b"rights res", b"proprietary")
_TAG = re.compile(r"SPDX-License-Identifier:[ \t]*([\w.+() \t:-]*[\w+)])")
_NAMED = re.compile(
    r"(?i)\b(?:licen[cs]ed|released|distributed|available|provided) under (?:the )?(?:terms of )?"
    r"(?:the |an? )?((?:[\w.-]+ ){1,6}?)licen[cs]e"
)
_VAGUE = re.compile(r"(?i)(?:the|this|same|following|one or more|that)\b")
_FORBIDDEN = re.compile(
    r"(?i)\b(?:(?:may|must|shall|can) ?not|do not|not to) (?:be )?(?:cop[iy]|(?:re)?distribut|sold"
    r"|sell|reproduc|disclos|publish|used (?:for|in|by|without|to (?!endorse)))"
    r"|\b(?:internal|personal|research|academic|evaluation) (?:use|purposes) only"
    r"|not for commercial|not evil|strictly prohibited|all advertising materials"
)
# How the usual notice of Rust crates ends.
_BY_THESE_TERMS = "may not be copied, modified, or distributed except according to those terms"
_FREE_TEXT = re.compile(r"(?i)permission (?:is hereby granted|to use)|redistribution and use in")


class Header(NamedTuple):
    text: str
    # What its SPDX tags declare, if it has any.
    tagged: Expression | None
    # The texts that it spells out, if any, or UNKNOWN for other terms.
    spelled: Expression | None
    # The copyleft licence whose notice it bears, or "".
    copyleft: str


@lru_cache(maxsize=64)
def read_header(start: bytes) -> Header:
    if not any(map(start.lower().__contains__, _LEGAL_WORDS)):
        return Header("", None, None, "")
    source = start.decode("utf-8-sig", errors="replace")
    text = "\n".join(filter(_LEGAL.search, _COMMENT.findall(source)))
    tags = [parse(tag) for tag in _TAG.findall(source)]
    return Header(text, reduce(both, tags) if tags else None, *_prose(_TAG.sub("", text)))


@lru_cache(maxsize=256)
def _prose(text: str) -> tuple[Expression | None, str]:
    if not text:
        return None, ""
    licenses, passages = find_texts(text)
    rest = " ".join(re.sub(r"(?m)^[^\w\n]+", "", "\n".join(passages)).split())
    rest = rest.replace(_BY_THESE_TERMS, "")
    if _FORBIDDEN.search(rest) or _FREE_TEXT.search(rest):
        return UNKNOWN, ""
    copyleft = copyleft_in(rest)
    named = (name for name in _NAMED.findall(rest) if not _VAGUE.match(name))
    if not copyleft and (OTHER_TERMS.search(rest) or not all(map(PERMISSIVE_NAME.search, named))):
        return UNKNOWN, ""
    return all_of(licenses) or None, copyleft
