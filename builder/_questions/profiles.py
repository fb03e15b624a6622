"""Measures one option, as a reader who understands nothing could."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Indel

from builder._questions.case import Case
from builder._questions.drafts import Draft, Option
from builder._questions.titles import stems
from builder._questions.view import View
from builder._syntax.lines import indentation, tokens, words

TOKEN_BUCKETS = 2048
_HEADING = re.compile(r"(?mi)^(?:after )?line \d+(?:, indented like line \d+)?: ?|\bline \d+")
_SHORT_PART = re.compile(r"\d+|(?<![A-Za-z])[a-z]{2}(?![a-z])|[A-Z][a-z](?![a-z])")
_SORTS_OF_TOKEN = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:if|elif|elsif|else|unless|while|for|case|when|and|or|not)\b|&&|\|\||\?",
        r"[=!<>]=| [<>] |\b(?:in|is)\b",
        r"\b(?:return|raise|throw|yield|break|continue)\b",
        r"['\"]|\b(?:\d+|nil|null|None|[Tt]rue|[Ff]alse)\b",
        r"[(\[]",
    )
]


@dataclass(frozen=True)
class Profile:
    text: str
    line: int
    measures: tuple[float, ...]
    buckets: frozenset[int]
    # The stems by which it echoes the symptom.
    echoes: frozenset[str]
    tokens: frozenset[str]
    # The tokens that an edit brings in. Any other option brings in all of its own.
    new: frozenset[str]
    # Which kinds of token an edit adds and removes.
    change: tuple[frozenset[str], ...]
    # Of an option that names a function.
    name: str
    body_tokens: Counter[str]


@dataclass(frozen=True)
class _Wording:
    text: str
    # What it proposes or quotes, and what it takes away, without layout.
    added: str
    removed: str
    new: Counter[str]
    gone: Counter[str]

    @property
    def new_names(self) -> list[str]:
        return [token for token in self.new.elements() if token.isidentifier()]


class Profiler:
    def __init__(self, case: Case, draft: Draft) -> None:
        self._view = View(case)
        listing = tokens(draft.code(self._view, ()))
        self._code_counts, self._code_pairs = Counter(listing), set(pairwise(listing))
        shown = "\n".join(draft.shown).split("\n")
        self._code_lines = [line.strip() for line in shown]
        self._code_words = Counter(word for line in shown for word in _parts(line))
        self.code_stems = Counter(stem for line in shown for stem in stems(line))
        self._lines = draft.shown[0].split("\n") if draft.shown else [""]
        self._symptom_words = _parts(case.symptom.text)
        self._symptom_stems = stems(case.symptom.quoted)
        symptom = tokens(case.symptom.quoted)
        self._symptom_tokens, self._symptom_pairs = set(symptom), set(pairwise(symptom))
        self._hints = [_parts(line) & self._symptom_words for line in self._lines]

    def profile(self, option: Option) -> Profile:
        said = _wording(_HEADING.sub("", option.show(self._view)).strip("\n"), bool(option.version))
        line = min(option.line, len(self._lines) - 1)
        name = "".join(re.findall(r"(\w+)[?!=]?`", said.text)[:1]) if option.body else ""
        sides = (said.new, said.gone) if option.version else ()
        return Profile(
            text=said.text,
            line=option.line,
            measures=(
                *_form(said),
                *self._beside_the_code(said),
                *self._beside_the_symptom(said),
                *self._place(line),
                *self._of_block(option.body or self._block_under(line), name),
            ),
            buckets=_buckets(said, option, _parts(said.text) & self._symptom_words),
            echoes=frozenset(stems(name or said.text) & self._symptom_stems),
            tokens=frozenset(tokens(said.added)),
            new=frozenset(said.new),
            change=tuple(frozenset(map(_class_of, side)) for side in sides),
            name=name,
            body_tokens=Counter(tokens(option.body)),
        )

    def _beside_the_code(self, said: _Wording) -> tuple[float, ...]:
        uses = [min(self._code_counts[name], 8) for name in said.new_names]
        first = said.added.partition("\n")[0]
        nearest = process.extractOne(first, self._code_lines, scorer=Indel.normalized_similarity)
        return (
            sum(token not in self._code_counts for token in said.new),
            _share(said.new_names, self._code_counts),
            _share(list(pairwise(tokens(said.added))), self._code_pairs),
            sum(uses) / (len(uses) or 1),
            min(uses, default=0),
            nearest[1],
        )

    def _beside_the_symptom(self, said: _Wording) -> tuple[float, ...]:
        own = _parts(f"{said.added} {said.removed}")
        shared = own & self._symptom_words
        return (
            len(shared),
            _share(own, self._symptom_words),
            len(shared & self._symptom_stems),
            sum(map(len, shared)),
            sum(1 / (1 + self._code_words[word]) for word in sorted(shared)),
            sum(word not in self._code_words for word in shared),
            len(_parts(" ".join(said.new)) & self._symptom_words),
            len(self._symptom_tokens.intersection(said.new_names)),
            len(self._symptom_tokens.intersection(said.gone)),
            len(self._symptom_pairs.intersection(pairwise(tokens(said.added)))),
        )

    def _place(self, line: int) -> tuple[float, ...]:
        depths = [len(indentation(each)) for each in self._lines]
        outside = [number for number, depth in enumerate(depths) if depth < depths[line]]
        start = max((number for number in outside if number < line), default=0)
        end = min((number for number in outside if number > line), default=len(depths))
        near, around = self._hints[max(line - 2, 0) : line + 3], self._hints[start:end]
        return (
            line,
            line / len(depths),
            abs(line / len(depths) - 0.5),
            depths[line] - depths[0],
            len(set().union(*near)),
            sum(map(len, around)) / len(around),
        )

    def _block_under(self, line: int) -> str:
        block = [self._lines[line]]
        for text in self._lines[line + 1 :]:
            if text.strip(" \t{") and len(indentation(text)) <= len(indentation(block[0])):
                break
            block.append(text)
        return "\n".join(block)

    def _of_block(self, block: str, name: str) -> tuple[float, ...]:
        own = _parts(block)
        return (
            len(block),
            block.count("\n"),
            len(_SORTS_OF_TOKEN[0].findall(block)),
            len(own & self._symptom_words),
            len(own & self._symptom_stems),
            _share(own, self._symptom_words),
            block.count(name) if name else 0,
        )


def _wording(text: str, is_patch: bool) -> _Wording:
    lines = text.split("\n")
    added, removed = (
        ("\n".join(line[1:].strip() for line in lines if line[:1] == mark) for mark in "+-")
        if is_patch
        else (text, "")
    )
    after, before = Counter(tokens(added)), Counter(tokens(removed))
    return _Wording(text, added, removed, after - before, before - after)


def _form(said: _Wording) -> tuple[float, ...]:
    names, text = said.new_names, said.text
    return (
        len(text),
        len(tokens(text)),
        text.count("\n"),
        len(indentation(text.rpartition("\n")[2][1:])),
        text.count("\t") + text.count("  "),
        said.added.count(" ") / (len(said.added) or 1),
        said.added[:1].isupper(),
        said.new.total(),
        said.gone.total(),
        len(said.added) - len(said.removed),
        Indel.normalized_similarity(said.added, said.removed),
        sum(name in said.removed for name in names),
        len(names) - len(set(names)),
        sum(map(len, names)) / (len(names) or 1),
        sum(len(quote) for quote in re.findall("`[^`]*`", text)),
        *(len(sort.findall(said.added)) for sort in _SORTS_OF_TOKEN),
    )


def _buckets(said: _Wording, option: Option, shared_with_symptom: set[str]) -> frozenset[int]:
    every, added = tokens(said.text), tokens(said.added)
    features = {
        *every,
        *(words(said.text) if option.body else ()),
        *(f"={part}" for part in shared_with_symptom),
        *(f"^{token}" for token in added[:1]),
        *(f"${token}" for token in added[-1:]),
        *(f"{one} {other}" for one, other in pairwise(map(_class_of, every))),
    }
    if option.version:
        features |= {f"+{token}" for token in said.new} | {f"-{token}" for token in said.gone}
    return frozenset(zlib.crc32(each.encode()) % TOKEN_BUCKETS for each in features)


def _parts(text: str) -> set[str]:
    """Whatever a loose match could go by: the start of each word, and numbers."""
    return {word[:5].lower() for word in (*words(text), *_SHORT_PART.findall(text))}


def _share(parts: Collection[object], whole: Container[object]) -> float:
    return sum(part in whole for part in parts) / (len(parts) or 1)


def _class_of(token: str) -> str:
    """Short lower-case words are mostly keywords. Other names count by their style alone."""
    if token[-1].isalnum() and not (len(token) <= 6 and token.isalpha() and token.islower()):
        return "0" if token.isdigit() else "A" if token[0].isupper() else "a"
    return token
