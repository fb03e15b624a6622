"""What scenarios need to know of one language: a module for each."""

from functools import cache

from builder._scenarios.dialects.base import Dialect
from builder._scenarios.dialects.javascript import JavaScript
from builder._scenarios.dialects.python import Python
from builder._syntax import language_of
from builder._syntax.languages import Language

_DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "javascript": JavaScript,
    "typescript": JavaScript,
}


def dialect_of(path: str) -> Dialect | None:
    language = language_of(path)
    return _dialect(language) if language and language.name in _DIALECTS else None


@cache
def _dialect(language: Language) -> Dialect:
    return _DIALECTS[language.name](language)
