"""Slips that leave no odd line behind: a lost entry or override, or a setting turned round.

They take effect on import, so only a real run can screen them.
"""

import ast
import re
from collections.abc import Iterator

from builder._execution.experiments.laboratory import Alteration, Key, Laboratory, Trace, Traces
from builder._execution.experiments.needs import names_that_ran, needed
from builder._execution.experiments.pieces import NOTHING, Piece, parsed
from builder._records import Edit
from builder._syntax import file_role
from builder._syntax.lines import indentation

_FEWEST_ENTRIES = 3
_SETTING = re.compile(r"(?<== )(?:True|False)$")


def omissions(laboratory: Laboratory, traces: Traces) -> dict[Alteration, list[str]]:
    """Each with the cases that may notice it."""
    named = {case: names_that_ran([trace]) for case, trace in traces.items()}
    topics = {case: _topics(laboratory, trace) for case, trace in traces.items()}
    found = {}
    for key in sorted(needed(laboratory, [*traces.values()])):
        piece = laboratory.piece(key)
        if file_role(key[0]) != "source" or not piece.names:
            continue
        users = [case for case in traces if piece.names[0] in named[case]]
        if piece.kind == "function" and _can_go(laboratory, key, traces, is_named=bool(users)):
            found[_without(key, piece)] = [case for case in traces if key in traces[case].rows]
        elif piece.kind == "other" and _SETTING.search(piece.text):
            found[_turned(key, piece)] = users
        elif piece.kind == "other":
            rows = list(piece.lines)
            for lines, name in _entries(piece):
                description = f"the missing entry `{name}` in `{piece.symbol}`"
                slip = Alteration(((key, Edit(lines.start, lines.stop, ())),), description)
                found[slip] = [
                    case
                    for case, trace in traces.items()
                    if _plain(name) in topics[case] or rows[lines.start] in trace.rows.get(key, ())
                ]
    return {slip: cases for slip, cases in found.items() if cases}


def _can_go(laboratory: Laboratory, key: Key, traces: Traces, *, is_named: bool) -> bool:
    """A method that is looked up by a computed name, or that overrides another.

    A listing leaves out much that is defined, so a reader cannot be asked to notice a plain call
    of a method that is not.
    """
    method = laboratory.piece(key)
    if (
        not (method.owner and method.text.lstrip().startswith("def "))
        or method.names[0][:2] == "__"
    ):
        return False
    bases = set(re.findall(r"\w+", method.owner.text.partition("(")[2]))
    paths = {path for trace in traces.values() for path, _ in trace.classes}
    return not is_named or any(
        other.names == method.names and other.owner and other.owner.symbol in bases
        for path in paths
        for other in laboratory.pieces(path)
        if other is not method
    )


def _topics(laboratory: Laboratory, trace: Trace) -> set[str]:
    """The words of a test, and the classes of the objects that it made."""
    tests = [piece.text for key, piece in trace.pieces.items() if key[0] == laboratory.suite.path]
    classes = [laboratory.piece(key).names[0] for key in trace.classes]
    return {*map(_plain, re.findall(r"\w+", " ".join([*tests, *classes])))}


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _without(key: Key, method: Piece) -> Alteration:
    edit = Edit(0, len(method.lines), (indentation(method.text) + NOTHING,))
    return Alteration(((key, edit),), f"the missing method `{method.symbol}`")


def _turned(key: Key, setting: Piece) -> Alteration:
    other = "False" if setting.text.endswith("True") else "True"
    edit = Edit(0, len(setting.lines), tuple(_SETTING.sub(other, setting.text).split("\n")))
    return Alteration(((key, edit),), f"`{other}` for `{setting.symbol}`")


def _entries(table: Piece) -> Iterator[tuple[range, str]]:
    """The lines of each entry that has them to itself, and the last word of its key."""
    lines, tree = table.text.split("\n"), parsed(table.text)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Dict):
            pairs = [(k, v) for k, v in zip(node.keys, node.values, strict=True) if k]
        elif isinstance(node, ast.Set | ast.List | ast.Tuple):
            pairs = [(each, each) for each in node.elts if not isinstance(each, ast.Starred)]
        else:
            continue
        for first, last in pairs if len(pairs) >= _FEWEST_ENTRIES else ():
            own = range(first.lineno - 1, last.end_lineno or last.lineno)
            before = lines[own.start].encode()[: first.col_offset]
            after = lines[own.stop - 1].encode()[last.end_col_offset :]
            words = re.findall(r"\w+", ast.unparse(first))
            if words and not before.strip() and after.strip() == b",":
                yield own, words[-1]
