"""Takes from a commit message what went wrong, and leaves out how it was fixed."""

import re
from collections.abc import Iterator

from builder._privacy import scrubbed
from builder._syntax.lines import words

_MOST_CHARACTERS = 600
_LONGEST_MESSAGE = 10_000

_TRAILER = re.compile(
    r"(?im)^\s*(?:[\w-]+-(?:by|id|url|on|to)|refs?|cc|see|branch|fixes|closes)\s*:.*$|^--\w+--$"
)
_BLOCK = re.compile(r"(?s)```.*?(?:```|$)|<!--.*?(?:-->|$)")
_PREFIX = re.compile(r"^(?:\s*(?:\[[^\]]*\]|[\w./,!-]{1,30}(?:\([^)]*\))?!?:\s|[-*:]\s))+")
_FIX_VERB = re.compile(
    r"(?i)^\s*(?:this (?:\w+ )?)?(?:bug ?)?(?:fix(?:e[sd]|ing)?|resolve[sd]?|correct(?:s|ed)?"
    r"|prevent(?:s|ed)?|avoid(?:s|ed)?)\b[:,]?\s*(?:\d+\b|for\b|of\b|to\b)?\s*(?:(?:an?|the) )?"
    r"(?:(?:bug|issue|problem|case),? (?:where(?:by)?|in which|that|with|in) )?"
)
_FAILURE = re.compile(
    r"(?i)\b(?:crash|panic|segfault|fail|hang|deadlock|leak|overflow|underflow|corrupt|infinite"
    r"|false (?:pos|neg)|incorrect|wrong|broke|lost|los(?:es|ing|s)\b|ignor(?:ed|es|ing)|garbl"
    r"|skipp(?:ed|ing)|skips|dropp(?:ed|ing)|drops|truncat(?:ed|es)|duplicat(?:ed|es)|twice|race\b"
    r"|rais(?:ed|es|ing)|throw(?:s|n|ing)|threw|returned|caus(?:e|ing)|result(?:s|ed|ing) in|never"
    r"|unexpected|invalid|silently|stale|out.of.(?:bounds|range|order)|use.after.free|double.free"
    r"|(?:did|was|were|is|are|does|would|could|can|will|wo|ca)(?: ?not|n't) \w+"
    r"|not (?:being|\w+ing)"
    r"|\w*(?:error|exception)s? (?:when|if|on|in|for|with|while|during)|npe\b|null.?pointer)"
)
# Verbs that ask for behaviour, and verbs that prescribe code.
_WISHES = (
    "don'?t|do not|never|only|always|allow|handle|ensure|make sure|preserve|keep|respect|honou?r"
    "|reject|accept|skip|ignore|treat|stop|support|restore|escape|raise|throw|return|fail|close"
)
_ORDERS = (
    "add|use|make|change|remove|check|set|move|replace|update|call|pass|guard|switch|let|reset"
    "|initiali[sz]e|clear|revert|apply|wrap|convert|validate|avoid|prevent|fix|free|drop|fall"
    "|specify|document|improve|cast|swap|rename"
)
_DEPENDENT = "also|so|instead|it|this|that|these|they|both|otherwise|however|but|and|or|note|hence"
_OPENS_BADLY = re.compile(rf"(?i)(?:{_WISHES}|{_ORDERS}|{_DEPENDENT})(?:s|e?d)?\b")
# Talk of the repair, the tests or the review.
_SHOP_TALK = re.compile(
    r"(?i)\b(?:now|no longer|we (?:should|need|must|have to|can|will)|needs? to|should (?:use|call)"
    r"|this (?:commit|patch|change|pr|fix)|the fix|fix(?:e[sd])?|forg[oe]t|typo|missing|tests?"
    r"|testing|changelog|suggested|courtesy|pull request|i|my|introduced|commit|changeset|review"
    r"|instead of (?:using|calling)|rather than|merge (?:pull|branch)|indentation|dead code"
    r"|(?:wrong|incorrect|bad|correct) (?:\S+ )?(?:variable|argument|operator|condition|check|call)"
    r"|(?:argument|parameter) order|off.by.one)\b"
)
_CAUSE = re.compile(
    r"(?i)[,;]? (?:by \w+ing|because|due to|caused by|since|as a result of|so that)\b.*"
)
_FILLER = words(
    "the and for with some more minor small another possible potential bug bugs issue issues"
    " problem error case cases edge regression handling handle logic code method function python"
    " properly correctly correct better not don broken wrong incorrect when"
)


def symptom_of(messages: tuple[str, ...], telling_names: set[str]) -> str:
    """The sentences that describe a failure, or "".

    `telling_names` are those that the fix brought in or took out.
    """
    kept: list[str] = []
    for sentence in (each for message in messages for each in _sentences(message)):
        sentence = _FIX_VERB.sub("", sentence)
        describes = len(words(sentence) - _FILLER) >= 3 and _FAILURE.search(sentence)
        if describes and not _OPENS_BADLY.match(sentence) and _is_discreet(sentence, telling_names):
            repeats = any(words(sentence) <= words(other) for other in kept)
            if not repeats and len(" ".join([*kept, sentence])) <= _MOST_CHARACTERS:
                kept.append(sentence)
    return " ".join(f"{sentence}." for sentence in kept)


def topic_of(message: str, telling_names: set[str], symbol: str) -> str:
    """The behaviour that the subject is about, where it describes no failure; or ""."""
    subject = next(_sentences(message.partition("\n")[0]), "")
    if not re.match(r"(?i)avoid|prevent", subject):
        subject = _FIX_VERB.sub("", subject)
        if re.match(rf"(?i)(?:{_ORDERS}|{_DEPENDENT})(?:s|e?d)?\b", subject):
            return ""
    says_enough = len(words(subject) - _FILLER - words(symbol)) >= 2 and len(subject.split()) >= 3
    return subject if says_enough and _is_discreet(subject, telling_names) else ""


def _sentences(message: str) -> Iterator[str]:
    text = scrubbed(_BLOCK.sub("", _TRAILER.sub("", message[:_LONGEST_MESSAGE])))
    # Indented lines are code or logs, and tend to quote the faulty line.
    text = re.sub(r"(?m)^(?: {4}|\t).*$", "", text)
    for paragraph in re.split(r"\n\s*\n|\n(?=\s*[-*] )", text):
        paragraph = _PREFIX.sub("", " ".join(paragraph.split()))
        for sentence in re.split(r"(?<=[^.\s]{2}[.!?]) (?=[A-Z`])", paragraph):
            yield _CAUSE.sub("", sentence).strip(" .,:;-")


def _is_discreet(sentence: str, telling_names: set[str]) -> bool:
    """Plain words are also plain English, so they name the fix only where written as code."""
    code = re.findall(r"`[^`]*`|\w*(?:_|[a-z][A-Z])\w*|\w+(?=\()|(?<=\w\.)\w+", sentence)
    names = re.findall(r"\w+", " ".join(code))
    return telling_names.isdisjoint(names) and not _SHOP_TALK.search(sentence)
