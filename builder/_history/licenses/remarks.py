"""Judges what a licence file says besides its standard texts.

A remark passes only if it looks like a title, a credit or a pointer. Any other may be a term.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


LINK = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]+|(?<![\w.+-])[\w.+-]+@[\w.-]+")
PERMISSIVE_NAME = re.compile(
    r"(?i)(?<![a-z])(?:mit|expat|bsd|apache|isc|zlib|boost|unlicense|cc0|public domain)(?![a-z])"
)
# Other licences, and the words of those who keep their code to themselves.
OTHER_TERMS = re.compile(
    r"(?i)\b(?:[al]?gpl(?:v?\d)?|general public|mpl|epl|eupl|cddl|sspl|busl|polyform|affero"
    r"|(?:mozilla|eclipse|side|microsoft) public|commons clause|business source|cc[ -]by"
    r"|creative commons attr\w+|(?:elastic|enterprise|commercial|source[ -]available) licen[cs]e"
    r"|proprietary|confidential|non-?commercial|trade secrets?|unauthori[sz]ed copying)\b"
)
_RESTRICTION = re.compile(
    r"(?i)\b(?:not|no(?! attribution)|non|never|neither"
    r"|nor|only|solely|cannot|\w+n['\u2019]t|must|shall"
    r"|may|should|need\w*|requir\w+|unless|except\w*|exclu\w+|provided that|subject|addition\w*"
    r"|prohibit\w*|forbid\w*|restrict\w*|disallow\w*|ban(?:ned)?|den[iy]\w*|revo[ck]\w+|void"
    r"|expire\w*|terminat\w+|until (?!copyright)\w+"
    r"|longer|formerly|previously|however|but|limited to|commercial\w*"
    r"|personal|educational|academic|evaluation|military|purposes?|pay\w*|paid|fees?|buy|purchas\w+"
    r"|subscri\w+|royalt\w+|revenue|employees|customers|consent|agree|permission|train\w*)\b"
)
_CREDIT = re.compile(r"(?i)copyright|©|\(c\)|\b(?:19|20)\d\d\b")
_ORIGIN = re.compile(r"(?i)\b(?:based (?:up)?on|derived|adapted|ported|fork\w*|written by|taken)\b")
_PLAIN_WORDS = vocabulary(
    "a all also an and are as at author authors available be below both by can clause code "
    "conditions contributions contributors copyright details distributed documentation each "
    "either end file files following follows for found free from full here in inc information "
    "is it its library licence licenced license licensed licenses list made more new of offered "
    "on open option or original other others our part parts portions project released reserved "
    "rest revised rights same see simplified software source spdx identifier terms text that "
    "the their these this those to under version which with your "
)
_STRANGE_WORDS, _NAME_WORDS = 3, 16
_PATH = re.compile(
    r"""(?x) (?<![\w/.-]) (?:\.?/)? (?:
        ([\w.-]+/[\w./*-]* | [\w-]+\.\w{1,4}\b)
        | ([\w.-]+) ["'`”*]*\ (?:sub-?)?(?:director|folder|package|module)
    )"""
)
_DOCUMENT = re.compile(r"(?i)licen[cs]e|copying|notice|readme|authors|\.(?:md|txt|rst|html|pdf)$")
_WHOLE_WORK = re.compile(
    r"(?i)\b(?:the|this) (?:software|project|work|library) (?:may|must|shall|can)"
)
_COPYLEFT = re.compile(
    r"(?i)\b(?:(?P<AGPL>agpl|affero)|(?P<LGPL>lgpl|(?:lesser|library) general public)"
    r"|(?P<GPL>gpl|general public)|(?P<MPL>mpl\b|mozilla public)|(?P<EPL>epl\b|eclipse public))"
)
_FOR_CONTRIBUTORS = re.compile(r"(?i)\W*(?:if you contribute|by contributing)")
_CHOICE = re.compile(r"(?i)\b(?:either|at your (?:option|choice))\b")
THE_REST = re.compile(r"(?i)\b(?:rest|outside|remain\w+|else|otherwise|all other|except)\b")


class Remark(NamedTuple):
    text: str
    harmless: bool
    # What may be folders or source files, for which it makes an exception.
    paths: tuple[str, ...]


def restricts(text: str) -> bool:
    return bool(_RESTRICTION.search(text) or OTHER_TERMS.search(text))


def copyleft_in(text: str) -> str:
    """The family of the first copyleft licence that a text names, or ""."""
    found = _COPYLEFT.search(text)
    return found.lastgroup or "" if found else ""


def is_offer(text: str) -> bool:
    """Such as "at your option, you may use it under the MIT licence or the GPL"."""
    rest = re.sub(r"(?i)\bmay\b|\b[al]?gpl\w*|\bmpl\b|(?:general|mozilla) public", "", text)
    return bool(_CHOICE.search(text) and PERMISSIVE_NAME.search(text)) and not restricts(rest)


def remarks_in(passage: str) -> Iterator[Remark]:
    for paragraph in re.split(r"\n\W*\n|\n(?=[ \t#>]*[*-] )", LINK.sub(" ", passage)):
        if _FOR_CONTRIBUTORS.match(paragraph) and not restricts(paragraph):
            continue
        for sentence in re.split(r"(?<=[a-z\"'`)/][.!;])\s+", paragraph):
            if text := " ".join(sentence.split()):
                names = ((a or b).strip(".").rstrip("*") for a, b in _PATH.findall(text))
                paths = tuple(name for name in names if name and not _DOCUMENT.search(name))
                yield Remark(
                    text, _is_harmless(sentence), () if _WHOLE_WORK.search(text) else paths
                )


def _is_harmless(sentence: str) -> bool:
    text = " ".join(sentence.split())
    # "Except where noted, this is MIT" leaves the exceptions to nearer files and to headers.
    text = re.sub(r"(?i)(?:unless|except(?: where| as| when)?) (?:otherwise \w+|noted)", "", text)
    text = re.sub(r"(?i)\byou may use (?:it|this \w+) under\b", "", text)
    if THE_REST.search(text):
        text = text.replace("or restrictions above", "")
    if restricts(re.sub(r"\bMay,? \d", "", text)):
        return False
    if PERMISSIVE_NAME.search(text) or _ORIGIN.search(text):
        return True
    if _CREDIT.search(text) and not _strange(re.sub(r"\b[A-Z]\w*", "", text))[_STRANGE_WORDS:]:
        return True
    return all(
        len(_strange(line)) <= (_NAME_WORDS if _CREDIT.search(line) else _STRANGE_WORDS)
        for line in (sentence.split("\n") if _CREDIT.search(text) else [text])
    )


def _strange(text: str) -> list[str]:
    """The words that a title or a pointer has no need of. An ideograph counts as one."""
    words = re.findall(r"[\u2e80-\ud7af]|[^\W\d_]{2,}", text.lower())
    return [word for word in words if word not in _PLAIN_WORDS]
