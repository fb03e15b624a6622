"""The twin set: questions that offer the same options, each of which is right in exactly one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from builder import _limits
from builder._records import (
    LETTERS,
    Defect,
    Item,
    digest,
    is_whole_set,
    item_id,
    render_prompt,
    twin_set_id,
)


@dataclass(frozen=True, kw_only=True)
class Twin:
    """What one question has of its own. It reads: introduction, symptom, code, ask, options."""

    symptom: str = ""
    code: str
    # These two follow the order of the set's `choices`.
    answer: int
    rationales: tuple[str, ...]
    # Whether it is about the real bug or the real fix.
    is_base: bool = False
    # In place of the set's own.
    ask: str = ""
    difficulty: int = 0


@dataclass(frozen=True, kw_only=True)
class TwinSet:
    """A twin for each choice. With one twin alone, it is a single."""

    task: str
    tier: str = "standard"
    introduction: str
    ask: str
    choices: tuple[str, ...]
    twins: tuple[Twin, ...]
    # Whether the choices keep their order, as ascending counts do. It must not depend on the key.
    is_ordered: bool = False
    # Whether every option was run.
    rests_on_runs: bool = False

    @property
    def is_single(self) -> bool:
        return len(self.twins) == 1


def items_of(
    write: Callable[[bool], TwinSet | None], defects: Sequence[Defect], seed: int
) -> list[Item]:
    """A set, and then its disguised copy; nothing if it is not whole or a prompt is too long.

    `write` is told whether to disguise. `defects` holds one for all twins, or one for each.
    """
    plain = write(False)
    originals = _items(plain, defects, seed, ()) if plain else []
    copies: list[Item] = []
    # The hard tier's keys were never published, so a disguise would measure nothing.
    if plain and originals and not plain.is_single and plain.tier == "standard":
        disguised = write(True)
        pairs = zip(plain.twins, disguised.twins, strict=True) if disguised else ()
        if disguised and all(one.code != other.code for one, other in pairs):
            copies = _items(disguised, defects, seed, originals)
    # Twins are written in an order that follows their keys.
    return [item for items in (originals, copies) for item in sorted(items, key=lambda i: i.id)]


def _items(
    twin_set: TwinSet, defects: Sequence[Defect], seed: int, originals: Sequence[Item]
) -> list[Item]:
    order = list(range(len(twin_set.choices)))
    if not twin_set.is_ordered:
        # By the options' text, so that even someone who knows the seed learns nothing from it.
        salt = digest(str(seed), sorted(each.id for each in defects), bool(originals))
        order.sort(key=lambda number: digest(salt, twin_set.choices[number]))
    items = [
        _item(twin_set, twin, defects[number % len(defects)], order)
        for number, twin in enumerate(twin_set.twins)
    ]
    if any(len(item.prompt) > _most_characters(twin_set) for item in items):
        return []
    if twin_set.is_single:
        return items if len(set(twin_set.choices)) == len(order) else []
    name = twin_set_id(item.id for item in items)
    items = [replace(item, twin_set=name) for item in items]
    if originals:
        pairs = zip(items, originals, strict=True)
        items = [replace(item, variant="disguised", disguise_of=of.id) for item, of in pairs]
    return items if is_whole_set(items) else []


def _most_characters(twin_set: TwinSet) -> int:
    if twin_set.tier == "hard":
        return _limits.HARD_PROMPT_CHARACTERS
    if twin_set.rests_on_runs:
        return _limits.RUN_PROMPT_CHARACTERS
    is_review = twin_set.task == "review"
    return _limits.REVIEW_PROMPT_CHARACTERS if is_review else _limits.PROMPT_CHARACTERS


def _item(twin_set: TwinSet, twin: Twin, defect: Defect, order: list[int]) -> Item:
    opening = f"{twin_set.introduction}\n\n"
    before_code = f"{opening}{twin.symptom}\n\n" if twin.symptom else opening
    question = f"{before_code}{twin.code}\n\n{twin.ask or twin_set.ask}"
    choices = tuple(twin_set.choices[number] for number in order)
    prompt = render_prompt(question, choices)
    answer = order.index(twin.answer)
    return Item(
        id=item_id(prompt),
        group=defect.id,
        task=twin_set.task,
        variant="base" if twin.is_base else "counterpart",
        tier=twin_set.tier,
        difficulty=twin.difficulty,
        language=defect.language,
        question=question,
        choices=choices,
        answer=answer,
        target=LETTERS[answer],
        prompt=prompt,
        rationales=tuple(twin.rationales[number] for number in order),
        symptom_span=(len(opening), len(opening) + len(twin.symptom)),
        code_span=(len(before_code), len(before_code) + len(twin.code)),
        fixed_at=defect.fixed_at,
        repo=defect.repo,
        commit=defect.commit,
        path=defect.path,
        symbol=defect.symbol,
        kind=defect.kind,
        license=defect.license,
        evidence=(*defect.evidence, *["options_run"] * twin_set.rests_on_runs),
    )
