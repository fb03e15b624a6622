"""Prints an item for a person: highlighted, with its answer and the reasons."""

import re

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from builder._records import LETTERS, Item
from builder._terminal import printable

_CODE_BLOCK = re.compile(r"(?ms)^(`{3,})(\w*)\n(.*?)\n\1$")
_PATCH_STYLES = {r"(?m)^\+.*": "green", r"(?m)^-.*": "red"}


def print_item(item: Item) -> None:
    # Mined text goes in as Text, which is never read as markup.
    console = Console(soft_wrap=True, highlight=False)
    facts = (item.id, item.task, item.variant, item.tier, item.language, item.kind)
    console.print(Text(printable("  ".join(facts)), "bold"))
    console.print(Text(printable(f"{item.repo} {item.commit[:12]} {item.path}\n"), "dim"))
    console.print(_highlighted(printable(item.question)), end="\n\n")
    for letter, choice in zip(LETTERS, item.choices, strict=False):
        option = Text(printable(choice))
        for pattern, style in _PATCH_STYLES.items():
            option.highlight_regex(pattern, style)
        console.print(Text(f"{letter}. ", "bold") + Text("\n   ").join(option.split("\n")))
    console.print(Text(f"\nAnswer: {printable(item.target)}", "bold green"))
    for letter, rationale in zip(LETTERS, item.rationales, strict=False):
        console.print(Text(f"{letter}. {printable(rationale)}", "dim"))
    console.print()


def _highlighted(question: str) -> Text:
    text, offset = Text(), 0
    for block in _CODE_BLOCK.finditer(question):
        syntax = Syntax("", block[2] or "text", theme="ansi_dark", background_color="default")
        code = syntax.highlight(block[3])
        code.rstrip()
        text += Text(question[offset : block.start()]) + code
        offset = block.end()
    return text + Text(question[offset:])
