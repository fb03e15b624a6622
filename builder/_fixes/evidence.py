"""Turns a commit into named pieces of evidence. Judging and training both start here."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from builder._fixes.change import (
    LINE_SIGNS,
    PATH_SIGNS,
    changelog_mentions,
    line_signs,
    path_signs,
    test_signs,
)
from builder._fixes.message import Mention, Message, mentions, read_message, topics
from builder._records import Commit, Objects

# A larger merge is a release or a long-lived branch, and says nothing of any one commit.
_MERGE_COMMITS = 10
# "Fix broken link" speaks of a fix and of breakage, but both belong to the link.
_DISCOUNT_FOR_UPKEEP = 0.3
# How far against a fix a topic must lean, by its place, to be what the commit is about.
_UPKEEP_LEANS = {"label": -2.0, "opening": -2.0, "object": -2.5}
_FAULT_LEAN = 1.4
_FEATURES = frozenset({"feat", "feature", "supporting", "addition"})
_CHORES = frozenset({"testing", "tested", "documentation", "upkeep"})

SIGNS = {"no_fault_named": (-0.5, "the subject names no fault"), **PATH_SIGNS, **LINE_SIGNS}


class Clue(NamedTuple):
    strength: float = 1.0
    quote: str = ""


# By name: a sign of the change, or "topic in place".
Evidence = dict[str, Clue]


def first_look(commit: Commit, message: Message) -> Evidence:
    """What the message, the merge and the paths show."""
    said = list(mentions(message))
    evidence = _clues(said, 1.0)
    if 0 < commit.merge_size <= _MERGE_COMMITS:
        # A merge that repeats the commit's own subject is no second witness.
        known = {mention.topic for mention in said if mention.place != "body"}
        merged = [
            mention._replace(place="merge")
            for mention in mentions(read_message(commit.merge_message)._replace(body=[]))
            if mention.topic not in known
            and not (topics()[mention.topic].ambiguous and mention.place in ("subject", "aside"))
        ]
        evidence |= _clues(merged, 1 / math.sqrt(commit.merge_size))
    # A merge of one commit names the fault as well as its subject could.
    named = max((c.strength for name, c in evidence.items() if _is_of_fault(name)), default=0.0)
    if any(map(names_upkeep, said)):
        for name, clue in evidence.items():
            if topics()[name.partition(" ")[0]].lean > 0:
                evidence[name] = clue._replace(strength=clue.strength * _DISCOUNT_FOR_UPKEEP)
    if named < 1:
        evidence["no_fault_named"] = Clue(1 - named)
    return evidence | dict.fromkeys(path_signs(commit), Clue())


def closer_look(commit: Commit, objects: Objects) -> Evidence:
    """What the changed lines and the changelog show."""
    signs = dict.fromkeys(line_signs(commit, objects) + test_signs(commit, objects), Clue())
    return signs | _clues(changelog_mentions(commit, objects), 1.0)


def _is_of_fault(name: str) -> bool:
    topic, _, place = name.partition(" in ")
    return place != "body" and topics()[topic].lean >= _FAULT_LEAN


def names_upkeep(mention: Mention) -> bool:
    return topics()[mention.topic].lean <= _UPKEEP_LEANS.get(mention.place, -math.inf)


def names_fault(message: Message) -> bool:
    said = list(mentions(message))
    is_named = any(topics()[mention.topic].lean >= _FAULT_LEAN for mention in said)
    return is_named and not any(map(names_upkeep, said))


def names_other_work(message: Message) -> bool:
    return any(map(names_upkeep, mentions(message._replace(body=[]))))


def names_new_feature(message: Message) -> bool:
    """Adding a test or a changelog entry is none."""
    named = {mention.topic for mention in mentions(message)}
    return bool(named & _FEATURES) and named.isdisjoint(_CHORES)


def _clues(said: Iterable[Mention], strength: float) -> Evidence:
    """Each topic counts once, where it is first mentioned."""
    first: dict[str, Mention] = {}
    for mention in said:
        first.setdefault(mention.topic, mention)
    return {f"{topic} in {place}": Clue(strength, quote) for topic, place, quote in first.values()}
