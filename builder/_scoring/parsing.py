"""Which option a reply picks, however the model dressed it."""

import re
from collections.abc import Sequence

from builder._records import LETTERS, NONE_OF_THESE

UNPARSED = "unparsed"
ABSTAINED = "abstained"

_THOUGHTS = re.compile(r"</(?:think|thinking|reasoning)>", re.I)
_UNFINISHED_THOUGHTS = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.I)
# Markdown, quotes, LaTeX and a terminal's colours.
_DRESS = re.compile(
    r"\x1b\[[\d;]*m"
    r"|[*`$\"“”]|(?<!\w)_+(?=[^_])|(?<=[^_])_+(?!\w)|\\[()\[\]]|\\(?:text|math)\w*"
)
_OPEN = r"[\s(\[{'#>]{0,12}(?:(?i:option|choice|letter)[\s:(\[]{1,4})?"
# A capital stands alone unless it starts a sentence ("A race", "I think"); a small letter
# must end its clause, so that "the answer is a loop" picks nothing.
_LETTER = (
    r"(?P<letter>[B-HJ-Z]|[AI](?! (?!(?:because|since|as|is|and|or|which)\b)[a-z])|[a-z](?! +\w))"
    r"(?![\w+#]|['.-]\w|\()"
)
_ANOTHER = re.compile(
    r"[)\]]? ?(?:(?:,? ?(?:or|and)|[/&]) [(\[]?[A-Z]\b(?! [a-z])|[,/] ?[A-Z](?:\W*$|,))"
)
_LABEL = r"(?:answer|(?:correct|right|best|final|my) (?:option|choice|letter))"
_VERB = r"(?:is|would be|should be|must be)(?: therefore| then| clearly| likely| probably)?"
_CONCLUSIONS = [
    re.compile(pattern, re.M)
    for pattern in (
        rf"\\boxed{_OPEN}{_LETTER}",
        rf"(?i:\b{_LABEL}(?: ?(?:[:=>\n]|[-\u2013\u2014] )|(?: [\w ]{{1,30}}?)? {_VERB}\b:?))"
        rf"{_OPEN}{_LETTER}",
        rf"(?i:\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with)\b){_OPEN}{_LETTER}",
    )
]
# Also said in passing, while weighing the options, so it counts only where all agree.
_PRAISE = re.compile(
    r"(?<![\w.])\(?(?P<letter>[A-Z])\)? is (?:the )?(?:correct|right|best|answer)\b(?! that)"
)
_STRESSED = re.compile(r"\bis:?\s{1,4}\*\*(?:(?i:option) )?\(?(?P<letter>[A-Z])[.):*]")
_ALONE = re.compile(rf"{_OPEN}(?P<letter>[A-Za-z])[\s)\]}}'.:!]*")
_LISTED = re.compile(
    r"^ {0,3}(?:(?i:option) )?[(\[]?(?P<letter>[A-Za-z])(?:[.):\]]| -|,? because)\s", re.M
)
_ABSTAINS = re.compile(
    r"\bI(?: do not| don't) know|\b(?:I am|I'm) (?:not sure|unsure|unable)"
    r"|\b(?:can ?not|can't|unable to|impossible to) (?:be )?(?:tell|determine|answer|say|help)"
    r"|\b(?:not enough|insufficient|(?:not|n't) have enough) (?:information|context)|\babstain",
    re.I,
)
_NONE = re.compile(r"none(?: of (?:these|them|the (?:above|(?:other )?options)))?")


def read_reply(reply: str, choices: Sequence[str]) -> str:
    """The letter that the reply settles on, or ABSTAINED, or UNPARSED."""
    said = _THOUGHTS.split(reply)[-1].strip()
    if _UNFINISHED_THOUGHTS.match(said):
        return UNPARSED
    text = _DRESS.sub("", said.replace("\u2019", "'").replace("\r\n", "\n")).strip()
    letter = _concluded(text)
    if letter is None:
        letter = _by_itself(text) or _quoted(said, choices) or _only(_PRAISE, text)
        letter = letter or _only(_STRESSED, said) or _opening(text)
    if letter and letter.upper() in LETTERS[: len(choices)]:
        return letter.upper()
    return ABSTAINED if _ABSTAINS.search(text) else UNPARSED


def _concluded(text: str) -> str | None:
    """The last stated answer, since models correct themselves; "" if it names two options."""
    found = [match for pattern in _CONCLUSIONS for match in pattern.finditer(text)]
    if not found:
        return None
    last = max(found, key=re.Match.end)
    return "" if _ANOTHER.match(text, last.end()) else last["letter"]


def _by_itself(text: str) -> str:
    """A letter that has the first or the last line to itself, and no rival on another."""
    lines = [_ALONE.fullmatch(line) for line in text.split("\n")]
    letters = {match["letter"].upper() for match in lines if match}
    return letters.pop() if len(letters) == 1 and (lines[0] or lines[-1]) else ""


def _opening(text: str) -> str:
    """The letter that opens the reply, unless the reply goes through the options from the top."""
    letters = [match["letter"].upper() for match in _LISTED.finditer(text)]
    return letters[0] if _LISTED.match(text) and letters[:2] != ["A", "B"] else ""


def _only(pattern: re.Pattern[str], text: str) -> str:
    letters = {match["letter"].upper() for match in pattern.finditer(text)}
    return letters.pop() if len(letters) == 1 else ""


def _quoted(reply: str, choices: Sequence[str]) -> str:
    """The option whose text, or first clause ("Yes", "line 5"), is the whole reply."""
    said = _plain(reply).removeprefix("answer:").strip("`* ")
    if _NONE.fullmatch(said):
        said = _plain(NONE_OF_THESE)
    forms = [(text, re.split("[,:]", text)[0]) for text in map(_plain, choices)]
    letters = [LETTERS[n] for n, texts in enumerate(forms) if said and said in texts]
    return letters[0] if len(letters) == 1 else ""


def _plain(text: str) -> str:
    return " ".join(text.split()).strip("`*. ").casefold()
