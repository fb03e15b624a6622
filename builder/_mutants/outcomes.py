"""Tells a mutant that a maintainer could have shipped from one that falls over at once."""

import re

from builder._records.runs import Outcome

_BLATANT = re.compile(
    r"NameError|UnboundLocalError|ReferenceError|SyntaxError: [Ii]nvalid syntax|RecursionError"
    r"|(?<!'NoneType' object )has no attribute|is not (?:a function|a constructor|callable)"
    r"|required (?:positional|keyword-only) argument|unexpected keyword|positional arguments? but"
    r"|values to unpack|operand type\(s\) for -=?: '(?:str|bytes|list)'"
    r"|Maximum call stack|StackOverflowError"
)


def is_telling(outcome: Outcome) -> bool:
    """Whether a crafted mutant ended in a way that takes some thought to explain."""
    return outcome.status in ("passed", "failed") and not _BLATANT.search(outcome.text)
