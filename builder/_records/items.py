"""An item: one multiple-choice question, and the one way that it is printed."""

from collections.abc import Iterable, Sequence

from builder._records.base import Record, digest

TASKS = ("review", "locate", "repair", "detect", "diagnose", "invert", "trace", "predict", "extent")
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
NONE_OF_THESE = "None of the other options."


class Item(Record, frozen=True, kw_only=True):
    """One question. A model is shown `prompt` alone. docs/formats.md describes each field."""

    schema_version: int = 2
    id: str
    group: str
    task: str
    # Equal for the twins of one set, and "" for a single.
    twin_set: str = ""
    # "base" is about the real bug or the real fix, and "counterpart" is any other twin. Every twin
    # of a disguised copy is "disguised".
    variant: str
    # In a disguised copy, the id of the twin that this one disguises.
    disguise_of: str = ""
    tier: str = "standard"
    # For `extent`, the size of the grid's decision diagram.
    difficulty: int = 0
    language: str
    question: str
    choices: tuple[str, ...]
    answer: int
    target: str
    prompt: str
    # For each choice: why it is right or wrong, and how it was made.
    rationales: tuple[str, ...]
    # Where the symptom and the code stand in `question`, as start and end offsets.
    symptom_span: tuple[int, int]
    code_span: tuple[int, int]
    fixed_at: str
    repo: str
    commit: str
    path: str
    symbol: str
    kind: str
    license: str
    evidence: tuple[str, ...]
    # Set in releases only.
    canary: str = ""
    anchor: bool = False

    @property
    def unit(self) -> str:
        """Equal for items that stay or go together, and that earn credit together."""
        if self.schema_version == 1:
            return f"{self.group}/{self.task}/{self.tier}"
        return self.twin_set or self.id

    @property
    def original(self) -> str:
        """Equal for an item and its disguised copy."""
        if self.schema_version == 1 and self.variant in ("base", "disguised"):
            return self.unit
        return self.disguise_of or self.id

    @property
    def rung(self) -> int:
        """The step of the dial that the difficulty reaches: 8, 16, 32 and so on, or 0 for none."""
        return self.difficulty and max(8, 1 << (self.difficulty.bit_length() - 1))


def render_prompt(question: str, choices: Sequence[str]) -> str:
    """The question and its lettered options. Later lines of an option align with its first."""
    options = [
        f"{letter}. " + choice.replace("\n", "\n   ")
        for letter, choice in zip(LETTERS, choices, strict=False)
    ]
    gap = "\n\n" if any("\n" in choice for choice in choices) else "\n"
    parts = [question, gap.join(options), "Answer with the letter of one option."]
    return "\n\n".join(filter(None, parts))


def item_id(prompt: str) -> str:
    """Made of the prompt alone, so that it tells nothing of the key."""
    return digest(prompt)


def twin_set_id(item_ids: Iterable[str]) -> str:
    """Made of the twins' ids in sorted order, so that it tells nothing of any key."""
    return digest(sorted(item_ids))


def is_whole_set(items: Sequence[Item]) -> bool:
    """Whether these are all the twins of one set: alike in options, each right in exactly one."""
    shared = {(item.twin_set, item.task, item.tier, item.choices) for item in items}
    if len(shared) != 1 or not items[0].twin_set:
        return False
    options = len(items[0].choices)
    are_distinct = len(set(items[0].choices)) == len({item.prompt for item in items}) == options
    return are_distinct and sorted(item.answer for item in items) == list(range(options))
