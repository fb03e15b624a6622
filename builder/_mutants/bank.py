"""The small edits typical of a language: those that it lists, and those that real fixes made."""

from functools import cache
from pathlib import Path

import msgspec

from builder._records import Record
from builder._syntax.languages import Language

BANK_FILE = Path(__file__).with_name("bank.json")


class Learned(Record, frozen=True):
    """What scripts/learn_edits.py found in several repositories of one language."""

    exchanges: tuple[tuple[str, str], ...] = ()
    rewrites: tuple[tuple[str, str], ...] = ()


class Bank(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    languages: dict[str, Learned]


@cache
def _learned(language: str) -> Learned:
    return msgspec.json.decode(BANK_FILE.read_bytes(), type=Bank).languages.get(language, Learned())


@cache
def exchanges(language: Language, *, is_member: bool = False) -> dict[str, list[str]]:
    """For each token, those that are mistaken for it."""
    found: dict[str, list[str]] = {}
    edits = language.settings.edits
    built_in = () if is_member else edits.globals
    for group in (*edits.exchanges, *built_in, *_learned(language.name).exchanges):
        for token in group:
            known = found.setdefault(token, [])
            known += [other for other in group if other != token and other not in known]
    return found


@cache
def rewrites(language: Language) -> list[tuple[str, str]]:
    """Pairs of patterns, in both directions."""
    pairs = [*language.settings.edits.rewrites, *_learned(language.name).rewrites]
    return list(dict.fromkeys([*pairs, *((new, old) for old, new in pairs)]))
