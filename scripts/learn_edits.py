"""Learns builder/_mutants/bank.json from mined stores.

Usage: python scripts/learn_edits.py STORE [STORE ...]

A small edit is abstracted by putting holes for the subexpressions that it keeps. It enters the
bank only if several repositories made it, so that no project's own names get in.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from builder._mutants.bank import BANK_FILE, Bank, Learned
from builder._records import Defect
from builder._store import Store
from builder._syntax.canonical import shape
from builder._syntax.changes import changes
from builder._syntax.languages import language_named
from builder._syntax.lines import apply_edits, splice, tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node, parse_function

FEWEST_REPOSITORIES = 2
MOST_TOKENS = 10


def abstracted(function: Function, node: Node, holes: dict[str, str]) -> str | None:
    """A node's text with holes in it, or None if something particular to the code is left."""
    replacements: list[tuple[int, int, str]] = []
    for inner in node.walk():
        if replacements and inner.start - node.start < replacements[-1][1]:
            continue
        if shape(inner) in holes and not inner.has("call.name", "member.name"):
            replacements.append(
                (inner.start - node.start, inner.end - node.start, holes[shape(inner)])
            )
        elif scopes_of(function).resolve(inner) or inner.has("block") or _is_worded(inner):
            return None
    text = " ".join(splice(node.text, replacements).split())
    return text if len(tokens(text)) <= MOST_TOKENS else None


def _is_worded(node: Node) -> bool:
    return node.has("string") and bool(re.search(r"\w\w", node.text))


def is_expression(pattern: str) -> bool:
    """Whether a pattern can stand for a value, unlike `*$a`, `$a = 0` or `($a, Error)`."""
    return not re.search(r"^[*&?]|^\(.*,|(?<![=!<>])=(?!=)|\w\$", pattern)


def kept_parts(old: Node, new: Node) -> dict[str, str]:
    """A hole for each of the largest expressions that stand on both sides."""
    in_new = {shape(node) for node in new.walk()}
    kept: list[Node] = []
    for node in old.walk():
        is_value = node.named and not node.has("call.name", "member.name", "call.arguments")
        if is_value and shape(node) in in_new and not any(each.holds(node) for each in kept):
            kept.append(node)
    return dict(zip(dict.fromkeys(map(shape, kept)), ("$a", "$b"), strict=False))


def edits_of(defect: Defect) -> Iterator[tuple[bool, str, str]]:
    """Each small edit: whether it exchanges one token, and its two sides."""
    language = language_named(defect.language, defect.path)
    fixed_text = "\n".join(apply_edits(defect.before.split("\n"), defect.edits))
    faulty, fixed = parse_function(language, defect.before), parse_function(language, fixed_text)
    if faulty is None or fixed is None:
        return
    found = changes(faulty, fixed)
    for change in found:
        if change.pair and not change.is_of_statements:
            old, new = change.pair
            if old.has("call.name") and new.has("call.name"):
                # Only a name that changed alone is known to fit the other's arguments.
                if len(found) == 1:
                    yield True, min(old.text, new.text), max(old.text, new.text)
            elif holes := kept_parts(old, new):
                before, after = abstracted(faulty, old, holes), abstracted(fixed, new, holes)
                if before and after and is_expression(before) and is_expression(after):
                    yield False, before, after


def learn(defects: Iterable[Defect]) -> Bank:
    seen: dict[str, dict[tuple[bool, str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    for defect in defects:
        for edit in edits_of(defect):
            seen[defect.language][edit].add(defect.repo)
    languages = {}
    for language, edits in sorted(seen.items()):
        common = sorted(edit for edit, repos in edits.items() if len(repos) >= FEWEST_REPOSITORIES)
        languages[language] = Learned(
            exchanges=tuple((old, new) for is_token, old, new in common if is_token),
            rewrites=tuple((old, new) for is_token, old, new in common if not is_token),
        )
    return Bank(languages=languages)


if __name__ == "__main__":
    bank = learn(defect for folder in sys.argv[1:] for defect in Store(Path(folder)).defects())
    BANK_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(bank), indent=0) + b"\n")
