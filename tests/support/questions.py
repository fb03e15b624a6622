"""From a change to its defect, context and case, without git."""

import textwrap

from builder._defects.context import gather
from builder._questions.case import open_case
from builder._syntax.languages import language_of
from builder._syntax.tree import parse_function
from tests.support.commits import MemoryHistory

MESSAGE = "Fix totals being wrong when the basket holds many things"


def parsed(code, path="sample.py"):
    return parse_function(language_of(path), textwrap.dedent(code).strip("\n"))


def mined(code, old, new, path="shop/sample.py", others=None, added=None, message=MESSAGE):
    """The defect and context of a commit that replaces `old` with `new` in `code`."""
    code = textwrap.dedent(code).lstrip("\n")
    assert old in code
    after = {path: code.replace(old, new)} | (added or {})
    history = MemoryHistory({path: code} | (others or {}), after, message)
    result = history.isolate()
    assert result.defect, result.dropped
    return result.defect, gather(result.defect, history)


def case_of(*arguments, proof=None, seed=0, **options):
    return open_case(*mined(*arguments, **options), proof, seed)
