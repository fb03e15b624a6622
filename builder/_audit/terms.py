"""Options and questions as bags of terms, for the learners."""

from itertools import pairwise

from builder._audit.surface import Block, is_name, read_option, tokens_of


def option_terms(text: str) -> list[str]:
    """Its tokens, what it changes, and its shape with the names blanked."""
    option = read_option(text)
    shape = ["_" if is_name(token) else token for token in option.tokens]
    return [
        *option.tokens,
        *(f"adding {token}" for token in option.gained if option.removed),
        *(f"removing {token}" for token in option.lost),
        *(f"{first} {second}" for first, second in pairwise(shape)),
        *(f"starting with {token}" for token in option.tokens[:1]),
        *(f"starting with {word}" for word in text.split(maxsplit=1)[:1]),
        *(f"ending in {token}" for token in option.tokens[-1:]),
    ]


def block_terms(block: Block) -> list[str]:
    return [*block.tokens, *block.shapes]


def passage_terms(text: str) -> list[str]:
    tokens = tokens_of(text)
    return [*tokens, *map(" ".join, pairwise(tokens))]
