"""The items that a release may take, screened and kept on disk. Twins stay or go together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import IO

import msgspec

from builder._records import Item
from builder._release.checking import Twins, item_fault, twins_of
from builder._release.selection import draw
from builder._release.sensitive import sensitive


class Pool:
    def __init__(self, spool: IO[bytes], items: Iterable[Item]) -> None:
        self.left_out: Counter[str] = Counter()
        self._spool = spool
        self._offsets: dict[Twins, list[int]] = defaultdict(list)
        faults: dict[Twins, str] = {}
        for item, fault in _screened(items):
            self._offsets[twins_of(item)].append(spool.tell())
            spool.write(msgspec.json.encode(item) + b"\n")
            if fault:
                faults.setdefault(twins_of(item), fault)
        for twins, fault in faults.items():
            self.left_out[fault] += len(self._offsets.pop(twins))

    @property
    def groups(self) -> set[str]:
        return {twins.group for twins in self._offsets}

    def items(self, groups: Container[str]) -> Iterator[Item]:
        """In the order of the defects' ids, so that the first few items are a fair sample."""
        decoder = msgspec.json.Decoder(Item)
        for twins in sorted(self._offsets):
            for offset in self._offsets[twins] if twins.group in groups else ():
                self._spool.seek(offset)
                yield decoder.decode(self._spool.readline())

    def drop(self, reason: str, unwanted: Callable[[Twins], bool]) -> None:
        for twins in list(filter(unwanted, self._offsets)):
            self.left_out[reason] += len(self._offsets.pop(twins))

    def keep_groups(self, groups: Container[str]) -> None:
        """Forget the items of other defects, which are counted as defects."""
        self._offsets = {key: each for key, each in self._offsets.items() if key.group in groups}

    def mix(self, weights: Mapping[str, float]) -> None:
        """Keep as many questions as the weights allow. A task with none sets no limit."""
        questions: dict[str, dict[str, Twins]] = defaultdict(dict)
        for twins in self._offsets:
            if weights.get(twins.task):
                questions[twins.task][" ".join(twins)] = twins
        scale = min((len(each) / weights[task] for task, each in questions.items()), default=0)
        kept = {
            each[name]
            for task, each in questions.items()
            for name in draw(each, round(scale * weights[task]))
        }
        self.drop("task_mix", lambda twins: twins not in kept)


def _screened(items: Iterable[Item]) -> Iterator[tuple[Item, str]]:
    """Each item, with the reason to leave it out. A defect's items share most of their lines."""
    ids: set[str] = set()
    group = ""
    clean: set[str] = set()
    for item in items:
        if item.group != group:
            group, clean = item.group, set()
        lines = set("\n".join([item.prompt, *item.rationales]).split("\n"))
        fault = sensitive(lines - clean)
        if not fault:
            clean |= lines
        if item.id in ids:
            fault = "repeated_item"
        ids.add(item.id)
        yield item, "malformed" if item_fault(item) else fault
