"""What the page's highlighter needs to know of a language, learned by probing Pygments.

Lexing every item ahead of time would take minutes, and the markup would triple the page.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Operator, is_token_subtype
from pygments.util import ClassNotFound

_SAMPLES = 300
_WORDS = 1500
_WORD = re.compile(r"\b[A-Za-z_]{2,12}\b")


def vocabulary(language: str, texts: Iterable[str]) -> dict[str, list[str]]:
    """The language's keywords among the commonest words of `texts`, and its comment markers."""
    try:
        lexer = get_lexer_by_name(language, startinline=True)
    except ClassNotFound:
        return {"keywords": [], "comments": []}
    words = Counter(word for text in islice(texts, _SAMPLES) for word in _WORD.findall(text))
    common = sorted(word for word, _ in words.most_common(_WORDS))
    return {
        "keywords": [word for word in common if _is_keyword(lexer, word)],
        "comments": [marker for marker in ("#", "//", "/*") if _is_comment(lexer, marker)],
    }


def _is_keyword(lexer: Lexer, word: str) -> bool:
    kind, _ = next(lexer.get_tokens(f"{word} x"))
    return is_token_subtype(kind, Keyword) or is_token_subtype(kind, Operator.Word)


def _is_comment(lexer: Lexer, marker: str) -> bool:
    kind, _ = next(lexer.get_tokens(f"{marker} a remark */"))
    return is_token_subtype(kind, Comment) and not is_token_subtype(kind, Comment.Preproc)
