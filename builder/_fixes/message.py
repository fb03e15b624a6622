"""Reads a commit message for what it speaks of, and where in the message it does."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import msgspec

from builder._records import Record

# What went wrong is said early. The rest is detail, and would cost time on every commit.
_SUBJECT_CHARACTERS = 250
_BODY_CHARACTERS = 600
_SQUASH_CHARACTERS = 3000

_TOKEN = re.compile(
    r"[A-Z]{2,12}-\d+|#\d+|\B-W[a-z][\w-]+|`[^`\n]{1,80}`|\w+(?:(?:'|\.|::)\w+)*(?:\(\))?|[,;(.]"
)
_MERGE = re.compile(r"Merged? (?:pull request #\d+ from [^/\s]+.|.*?branch '|in \S+)([^'\s]*).*")
_SQUASH = re.compile(r"(?i)[#!]\d+\)\s*$|^squash|^merged? (?:pr|in|pull request|branch)\b")
# Hosts list the squashed commits with stars, and git indents each under its date.
_LISTED = re.compile(r"(?m)^(?:[*-] +|Date: .*\n\s+)(\S.*)")
# A description mentions faults in passing, so it counts only where it opens by claiming a fix.
_PARAGRAPH = re.compile(r"(?im)^\r?\n(?:this (?:\w+ )?)?((?:bug ?)?(?:fix|correct)\w*:? [^#\n].*)")
_PEOPLE = re.compile(r"\([^()]* via [^()]*\)|\(#\d+\)|(?i:contributed|patch) by .*|@\w+")
_ISSUE_URL = re.compile(r"https?://\S+/(?:issues|browse)/\S+")
_NOISE = re.compile(r"https?://\S+|^[A-Za-z]+(?:-[A-Za-z]+)+: .*|<!--.*|^\W*\[ \].*", re.MULTILINE)
_TICKET = re.compile(r"(?!UTF|ISO|SHA|RFC|CVE)[A-Z]{2,12}-\d+")
# In "Fixes #12: add pages", what was done follows the reference.
_REFERENCE = re.compile(
    r"(?i:(?:fix|close|resolve)\w*(?: issue:?)?)?"
    rf"(?:\W{{0,3}}(?:{_TICKET.pattern}|#\d+))+[\]:.,( -]*"
)
_LABELS = re.compile(r"\W*?(?:\[[^\]]{1,30}\] ?|[\w./-]{1,30} ?(?:\([^)]{0,40}\))?!?: )+")
_EXCEPTION = re.compile(r"(?:\w+\.)*[A-Z]\w+(?:Exception|Error)s?")
_TEST_NAME = re.compile(r"^`?[Tt]est[A-Z_]|[a-z](?:Tests?|_test|_spec)\b")
_WORD = re.compile(r"[A-Za-z][a-z']+\d?|[A-Z']+s?|[a,;(.]")

_FILLERS = frozenset({"<issue>", "<ticket>", "<number>", ",", ";", "(", "."})
_CONNECTIVES = frozenset(
    {"in", "on", "of", "for", "to", "with", "when", "if", "from", "after", "that", "by", "as", "at"}
    | {"while", "where", "inside", "before", "is", "are", "should", "without", "within", "under"}
)
# What follows one of these was done on the side: "Fix the crash and some typos".
_ASIDES = frozenset({"and", "also", "plus", ",", ";", "."})
# After one of these, the word before is still what the subject is about: "comment fixes".
_EMPTY_NOUNS = frozenset(
    {"fix", "fixes", "fixed", "issue", "issues", "error", "errors", "problem", "problems"}
    | {"case", "cases", "update", "updates", "change", "changes", "again", "and", "failure"}
)


class Topic(Record, frozen=True):
    """A table of phrases.toml."""

    says: str
    lean: float
    phrases: str
    ambiguous: bool = False


class Mention(NamedTuple):
    topic: str
    # "label" (`fix(parser):`), "opening", "object" (what the opening verb acts on), an "aside",
    # elsewhere in the "subject", "body", "merge" or "changelog".
    place: str
    quote: str


class Message(NamedTuple):
    """A message's words, as they were written."""

    labels: list[str]
    subject: list[str]
    body: list[str]


@cache
def topics() -> dict[str, Topic]:
    text = Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), dict[str, Topic])


@cache
def _phrases() -> tuple[dict[tuple[str, ...], str], frozenset[str]]:
    """The topic of every phrase, and the words that phrases start with."""
    found = {
        words: name
        for name, topic in topics().items()
        for phrase in topic.phrases.split(",")
        for words in product(*map(_inflections, phrase.split()))
    }
    return found, frozenset(words[0] for words in found)


def _inflections(word: str) -> tuple[str, ...]:
    if not word.endswith("*"):
        return (word,)
    word = word[:-1]
    stem = word.removesuffix("e")
    return word, f"{word}s", f"{stem}es", f"{stem}ed", f"{stem}ing"


@lru_cache(maxsize=50_000)
def _plain(token: str) -> str:
    """A word in lower case. Anything particular to a project becomes the name of its kind."""
    if _WORD.fullmatch(token):
        return token.lower()
    if token[0] in "#-":
        return "<issue>" if token[0] == "#" else "<warning>"
    if _TICKET.fullmatch(token):
        return "<ticket>"
    if _EXCEPTION.fullmatch(token.strip("`")):
        return "<exception>"
    if _TEST_NAME.search(token):
        return "<test>"
    if (token.lower(),) in _phrases()[0]:  # JavaDoc, FindBugs
        return token.lower()
    return "<number>" if token[0].isdigit() else "<name>"


def words_in(text: str) -> list[str]:
    text = text[:_BODY_CHARACTERS].replace("\u2019", "'")
    return _TOKEN.findall(_NOISE.sub("", _ISSUE_URL.sub("#1", text)))


def read_message(text: str) -> Message:
    subject, _, body = text.lstrip()[: _SUBJECT_CHARACTERS + _BODY_CHARACTERS].partition("\n")
    labels = []
    if merge := _MERGE.match(subject):
        labels, subject = _TOKEN.findall(merge[1].replace("_", " ")), ""
    if len(subject) < 25 and (not subject or _TICKET.search(subject)):
        # "PR: ABC-12" says nothing, and the real subject follows it.
        second, _, body = body.lstrip().partition("\n")
        subject = f"{subject} {second}".lstrip()
    subject = _PEOPLE.sub("", subject[:_SUBJECT_CHARACTERS]).removeprefix("o ")
    for pattern in (_REFERENCE, _LABELS):
        if prefix := pattern.match(subject):
            labels += _TOKEN.findall(prefix[0])
            subject = subject[prefix.end() :]
    return Message(labels, words_in(subject), words_in(body))


def squashed_subjects(text: str) -> list[str]:
    """If a commit is a squashed merge, what its body says of the work that went into it."""
    subject, _, body = text.lstrip()[:_SQUASH_CHARACTERS].partition("\n")
    if listed := _LISTED.findall(body):
        return listed if _SQUASH.search(subject) or _LISTED.match(body.lstrip("\r\n")) else []
    return _PARAGRAPH.findall(body) if _SQUASH.search(subject) else []


def _matches(words: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each phrase's topic, start and end."""
    phrases, first_words = _phrases()
    end = 0
    for start, word in enumerate(words):
        if word in first_words and start >= end:
            for stop in range(min(start + 3, len(words)), start, -1):
                if topic := phrases.get(tuple(words[start:stop])):
                    yield topic, start, stop
                    end = stop
                    break


def mentions_in(words: list[str], place: str) -> Iterator[Mention]:
    for topic, start, end in _matches(list(map(_plain, words))):
        if place == "label" or not topics()[topic].ambiguous:
            yield Mention(topic, place, " ".join(words[start:end]))


def _first(words: list[str], wanted: frozenset[str], start: int) -> int:
    return next((n for n in range(start, len(words)) if words[n] in wanted), len(words))


def mentions(message: Message) -> Iterator[Mention]:
    yield from mentions_in(message.labels, "label")
    words = list(map(_plain, message.subject))
    opening = next((n for n, word in enumerate(words) if word not in _FILLERS), 0)
    clause_end = _first(words, _CONNECTIVES, opening + 1)
    aside = _first(words, _ASIDES, opening + 2)
    for topic, start, end in _matches(words):
        last = end >= clause_end or words[end] in _FILLERS or words[end] in _EMPTY_NOUNS
        if start > aside and topics()[topic].lean < 0:
            place = "aside"
        elif topics()[topic].ambiguous:
            place = "object" if start < min(clause_end, opening + 4) and last else "subject"
        else:
            place = "opening" if start <= opening else "object" if start < clause_end else "subject"
        yield Mention(topic, place, " ".join(message.subject[start:end]))
    yield from mentions_in(message.body, "body")


def subject_terms(message: Message) -> set[str]:
    """Its words and pairs of words. `^` stands for the start."""
    words = [word for word in map(_plain, message.subject) if word not in _FILLERS]
    return {*words, *map(" ".join, pairwise(["^", *words]))}


def body_terms(message: Message) -> set[str]:
    return set(map(_plain, message.body)) - _FILLERS
