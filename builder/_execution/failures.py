"""Makes the text of a failure the same on every run and every machine."""

import re
from itertools import takewhile

from builder._limits import FAILURE_CHARACTERS
from builder._terminal import printable

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
# A date with its time is one word, since any part of it may differ on another day.
_WORD = re.compile(r"(\d+(?:(?:[-:.T ]|, )\d+)+|\w+)")
_NOISE = [
    # Python's tracebacks, then the frames of JavaScript, Java, C# and Ruby.
    (r'(?m)^([ \t]+)File ".*", line \d+.*\n(?:\1[ \t].*\n)*', ""),
    (r"Traceback \(most recent call last\):\s*", ""),
    (r"(?m)^[ \t]+(?:at|from) .*(?::\d+\)?|:in .*|\((?:Native|Unknown|index|<anon).*\)).?$\n?", ""),
    (r"(?m)^[ \t]+\.\.\. \d+ more$\n?", ""),
    (r"(?:file://)?/scratch/repo\b/?", ""),
    (r"(?:file://)?/env/node\d*/(?:\S{0,200}/)?node_modules/", ""),
    (r"(?<![\w./-])/[\w./-]{0,200}?lib/python3\.\d+/(?:site-packages/)?", ""),
    (r"/tmp/(?:run-\w+/)?(?:pytest-of-\w+/pytest-\d+/[\w.-]+|tmp\w{8})", "<tmp>"),
    (r"/tmp/run-\w{8}", "/tmp"),
    (r" at 0x[0-9a-fA-F]{6,}| id='\d{6,}'", ""),
    (r"\b([A-Z]\w{1,80};?)@[0-9a-f]{6,8}\b(?![.-]\w)", r"\1"),
    (r"\b(?:0x(?:c000[0-9a-f]{6}|[57][0-9a-f]{11})|1[2-4]\d{13})\b", "<address>"),
    (r"(?m) \(\d+(?:\.\d+)? ?m?s\)$", ""),
    (r"(?m)(?<![ \t])[ \t]+$", ""),
    (r"\n{3,}", "\n\n"),
]


def clean(failure: str) -> str:
    """The error's type and message, without traceback, colours, addresses or scratch paths."""
    text = _COLOUR.sub("", failure[: 10 * FAILURE_CHARACTERS]).replace("\r\n", "\n")
    for pattern, replacement in _NOISE:
        text = re.sub(pattern, replacement, text)
    text = printable(text.strip())
    return text if len(text) <= FAILURE_CHARACTERS else text[: FAILURE_CHARACTERS - 3] + "..."


def common(first: str, second: str) -> str:
    """What two runs of one failing test agree on. What differs, such as a time, becomes "..."."""
    words, others = _WORD.split(first), _WORD.split(second)
    if len(words) == len(others):
        return "".join(a if a == b else "..." for a, b in zip(words, others, strict=True))
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(words, others, strict=False))
    return "".join(word for word, _ in pairs) + "..."


def last_words(output: str) -> str:
    """The line of a command's output that best says why it failed."""
    lines = [line for line in _COLOUR.sub("", output).split("\n") if line.strip()]
    errors = [line for line in lines if re.search(r"(?i)error\b", line) and "log of" not in line]
    # npm begins every line with "npm error", and gives the cause first.
    by_npm = [line for line in errors if re.match("npm error (?!code|errno|syscall)", line)]
    return clean((by_npm[:1] or errors or lines or [""])[-1])[:300]
