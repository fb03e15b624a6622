"""Examples in documentation, which are tests too."""

import re

# A prompt, and what follows it up to an empty line, the next prompt or the end of its text.
_EXAMPLE = re.compile(r"""(?m)^[ \t]*>>> .*(?:\n[ \t]*(?!>>> |\"\"\"|'''|```)\S.*)*""")


def adds_doctest(before: str, after: str) -> bool:
    """Whether an example is new, or now expects something else."""
    old, new = (
        {tuple(each.split()) for each in _EXAMPLE.findall(text)} for text in (before, after)
    )
    return bool(new - old)
