"""Takes from a commit message the sentences that say what went wrong, and not how it was fixed."""

import re
from collections.abc import Iterator

from builder._privacy import scrubbed

_MOST_CHARACTERS = 600
_LONGEST_MESSAGE = 10_000

_TRAILER = re.compile(r"(?im)^\s*(?:[\w-]+-(?:by|id|url|on|to)|refs?|cc|see|git-svn-id)\s*:.*$")
_BLOCK = re.compile(r"(?s)```.*?(?:```|$)|<!--.*?(?:-->|$)")
_PREFIX = re.compile(r"^(?:\s*(?:\[[^\]]*\]|[\w./, -]{1,30}(?:\([^)]*\))?!?:\s|[-*:]\s))+")
_FIX_VERB = re.compile(
    r"(?i)^(?:this (?:\w+ )?)?(?:bug ?)?(?:fix(?:e[sd]|ing)?|resolve[sd]?|correct(?:s|ed)?"
    r"|prevent(?:s|ed)?|avoid(?:s|ed)?)\b[:,]?\s*(?:for\b|of\b|to\b)?\s*"
    r"(?:(?:an?|the) )?(?:(?:bug|issue|problem|case) (?:where(?:by)?|in which|that|with) )?"
)
_FAILURE = re.compile(
    r"(?i)\b(?:crash|panic|segfault|fail|hang|deadlock|leak|overflow|underflow|corrupt|infinite"
    r"|false (?:pos|neg)|incorrect|wrong|broke|lost|los(?:es|ing|s)\b|ignor(?:ed|es|ing)|garbl"
    r"|skipp(?:ed|ing)|skips|dropp(?:ed|ing)|drops|truncat(?:ed|es)|duplicat(?:ed|es)|twice|race\b"
    r"|rais(?:ed|es|ing)|throw(?:s|n|ing)|threw|returned|caus(?:e|ing)|result(?:s|ed|ing) in|never"
    r"|unexpected|invalid|silently|stale|out.of.(?:bounds|range|order)|use.after.free|double.free"
    r"|(?:did|was|were|is|are|does|would|could|can|will|wo|ca)(?: ?not|n't) \w+|not (?:being|\w+ing)"
    r"|\w*(?:error|exception)s? (?:when|if|on|in|for|with|while|during)|npe\b|null.?pointer)"
)
# A sentence with one of these describes the repair, the tests or the review.
_REPAIR = re.compile(
    r"(?i)^(?:add|use|make|change|remove|check|ensure|handle|set|move|replace|update|return|call"
    r"|pass|allow|don'?t|do not|only|skip|treat|guard|switch|keep|always|let|stop|reject|ignore"
    r"|raise|throw|initiali[sz]e|reset|clear|revert|support|apply|wrap|convert|validate|avoid"
    r"|prevent|fix|preserve|restore|close|free|drop|escape|never|fail|fall|also|so|instead|it"
    r"|this|that|these|they|both|otherwise|however|but|and|or|note)(?:s|e?d)?\b"
    r"|\b(?:now|no longer|we (?:should|need|must|have to|can|will)|needs? to|should (?:use|call)"
    r"|this (?:commit|patch|change|pr|fix)|the fix|fix(?:ed|es)? (?:by|this|it)|to fix|forg[oe]t"
    r"|typo|missing|tests?|testing|changelog|thanks|reported|suggested|courtesy|pull request|i|my"
    r"|regression|introduced|commit|review|instead of (?:using|calling)|rather than)\b"
)
_CAUSE = re.compile(
    r"(?i)[,;]? (?:by \w+ing|because|due to|caused by|since|as a result of|so that)\b.*"
)


def symptom_of(messages: tuple[str, ...], telling_names: set[str]) -> str:
    """`telling_names` are those that the fix brought in or took out. Returns "" if nothing fits."""
    kept: list[str] = []
    for sentence in (each for message in messages for each in _sentences(message)):
        sentence = _CAUSE.sub("", _FIX_VERB.sub("", sentence)).strip(" .,:;-")
        words = set(re.findall(r"\w+", sentence))
        describes = len(sentence.split()) >= 4 and _FAILURE.search(sentence)
        if describes and not _REPAIR.search(sentence) and not _names_fix(sentence, telling_names):
            repeats = any(words <= set(re.findall(r"\w+", other)) for other in kept)
            if not repeats and len(" ".join([*kept, sentence])) <= _MOST_CHARACTERS:
                kept.append(sentence)
    return " ".join(f"{sentence}." for sentence in kept)


def _sentences(message: str) -> Iterator[str]:
    text = scrubbed(_BLOCK.sub("", _TRAILER.sub("", message[:_LONGEST_MESSAGE])))
    # Indented lines are code or logs, and tend to quote the faulty line.
    text = re.sub(r"(?m)^(?: {4}|\t).*$", "", text)
    for paragraph in re.split(r"\n\s*\n|\n(?=\s*[-*] )", text):
        yield from re.split(
            r"(?<=[^.\s]{2}[.!?]) (?=[A-Z`])", _PREFIX.sub("", _one_line(paragraph))
        )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _names_fix(sentence: str, telling_names: set[str]) -> bool:
    """Plain words are also plain English, so they count only where written as code."""
    code = " ".join(re.findall(r"`[^`]*`|\w*(?:_|[a-z][A-Z])\w*|\w+(?=\()|(?<=\w\.)\w+", sentence))
    return not telling_names.isdisjoint(re.findall(r"\w+", code))
