"""The items that a release may take, screened and kept on disk. Twins stay or go together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from typing import IO, NamedTuple

import msgspec

from builder._records import Item
from builder._records.items import is_whole_set
from builder._release.families import Families
from builder._release.faults import is_single, item_fault
from builder._release.selection import draw
from builder._release.sensitive import sensitive

# The rungs from here up are so scarce that they do not hold back the others.
_TOP_RUNG = 256
# One rare rung does not cut the others below this many sets.
_FEWEST_SETS = 10
_DECODER = msgspec.json.Decoder(Item)


class Question(NamedTuple):
    """A twin set with its disguised copy, or a single."""

    # Its defects: four for `review`, and otherwise one.
    groups: tuple[str, ...]
    task: str
    unit: str
    rung: int
    is_single: bool


class Pool:
    def __init__(self, spool: IO[bytes], items: Iterable[Item] = ()) -> None:
        self.left_out: Counter[str] = Counter()
        self._spool = spool
        self._offsets: dict[Question, list[int]] = {}
        self.add(items)

    def __iter__(self) -> Iterator[Question]:
        return iter(self._offsets)

    @property
    def groups(self) -> set[str]:
        return {group for question in self for group in question.groups}

    def add(self, items: Iterable[Item]) -> None:
        screen = _Screen()
        for unit, offsets in self._spooled(items).items():
            twins = list(map(self._read, offsets))
            if fault := screen.fault(twins):
                self.left_out[fault] += len(twins)
                continue
            question = Question(
                groups=tuple(sorted({item.group for item in twins})),
                task=twins[0].task,
                unit=unit,
                rung=min(item.rung for item in twins),
                is_single=is_single(twins[0]),
            )
            # The order in which twins are built follows their keys, and must not be seen.
            order = sorted(zip(twins, offsets, strict=True), key=lambda pair: _place(pair[0]))
            self._offsets[question] = [offset for _, offset in order]

    def items(self, groups: Container[str]) -> Iterator[tuple[Question, Item]]:
        """In the order of the defects' ids, so that the first few items are a fair sample."""
        for question in sorted(self):
            if all(group in groups for group in question.groups):
                yield from ((question, self._read(offset)) for offset in self._offsets[question])

    def drop(self, reason: str, unwanted: Callable[[Question], bool]) -> None:
        for question in list(filter(unwanted, self)):
            self.left_out[reason] += len(self._offsets.pop(question))

    def keep(self, wanted: Callable[[Question], bool]) -> None:
        """Forget the other questions, and do not count them as left out."""
        self._offsets = {key: each for key, each in self._offsets.items() if wanted(key)}

    def mix(self, weights: Mapping[str, float]) -> None:
        """Keep as many questions as the weights allow. A task with none sets no limit."""
        units = defaultdict(list)
        for question in self:
            if weights.get(question.task):
                units[question.task].append(question.unit)
        scale = min((len(each) / weights[task] for task, each in units.items()), default=0)
        drawn = (draw(each, round(scale * weights[task])) for task, each in units.items())
        kept = set[str]().union(*drawn)
        self.drop("task_mix", lambda question: question.unit not in kept)

    def balance(self, groups: Container[str]) -> None:
        """Keep, for these defects, as many sets on each rung as the scarcest rung has."""
        units = defaultdict(list)
        for question in self:
            if question.rung and question.groups[0] in groups:
                units[question.rung].append(question.unit)
        sizes = Counter(min(rung, _TOP_RUNG) for rung, each in units.items() for _ in each)
        most = max(min(sizes.values(), default=0), _FEWEST_SETS)
        surplus = {unit for each in units.values() for unit in set(each) - draw(each, most)}
        self.drop("full_rung", lambda question: question.unit in surplus)

    def _spooled(self, items: Iterable[Item]) -> dict[str, list[int]]:
        """Where the items of each question now stand in the spool."""
        self._spool.seek(0, 2)
        offsets, families = defaultdict(list), Families()
        for item in items:
            families.add(item)
            offsets[item.unit].append(self._spool.tell())
            self._spool.write(msgspec.json.encode(item) + b"\n")
        joined: dict[str, list[int]] = defaultdict(list)
        for unit, each in offsets.items():
            joined[families.of(unit)] += each
        return joined

    def _read(self, offset: int) -> Item:
        self._spool.seek(offset)
        return _DECODER.decode(self._spool.readline())


class _Screen:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        # A defect's items share most of their lines.
        self._group = ""
        self._clean: set[str] = set()

    def fault(self, twins: Collection[Item]) -> str:
        """The reason to leave a question out, or ""."""
        ids = {item.id for item in twins}
        if any(map(item_fault, twins)):
            return "malformed"
        if len(ids) < len(twins) or not self._ids.isdisjoint(ids):
            return "repeated_item"
        self._ids |= ids
        sets = (
            [a for a in twins if a.twin_set == key] for key in {b.twin_set for b in twins} if key
        )
        if not all(map(is_whole_set, sets)) or {item.disguise_of for item in twins} - ids - {""}:
            return "broken_set"
        if (group := min(item.group for item in twins)) != self._group:
            self._group, self._clean = group, set()
        texts = (text for item in twins for text in (item.prompt, *item.rationales))
        lines = set("\n".join(texts).split("\n"))
        if not (fault := sensitive(lines - self._clean)):
            self._clean |= lines
        return fault


def _place(item: Item) -> tuple[bool, str]:
    return item.variant == "disguised", item.id
