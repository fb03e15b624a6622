"""Whether a dataset can be trusted, in plain words: what was proved, ruled out, and not tested."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from builder._records import Item

Standing = Literal["good", "open", "bad"]


class Point(NamedTuple):
    topic: str
    standing: Standing
    text: str


class Trust(NamedTuple):
    standing: Standing
    headline: str
    points: list[Point]


def trust(items: Sequence[Item], audit: Mapping[str, Any], rotation: Mapping[str, Any]) -> Trust:
    points = [_keys(items), _options(items), _audit(items, audit), _models(rotation)]
    if bad := [point.topic.lower() for point in points if point.standing == "bad"]:
        return Trust("bad", f"Do not rely on it as it stands: see {_listed(bad)}.", points)
    if unsure := [point.topic.lower() for point in points if point.standing == "open"]:
        headline = f"No fault was found, but not all was tested: see {_listed(unsure)}."
        return Trust("open", headline, points)
    return Trust("good", "It passed every test below.", points)


def _keys(items: Sequence[Item]) -> Point:
    run = sum("options_run" in item.evidence for item in items)
    confirmed = sum("fail_to_pass" in i.evidence and "options_run" not in i.evidence for i in items)
    rest = len(items) - run - confirmed
    text = f"{run:,} of {len(items):,} keys were proved by running the code."
    if confirmed:
        text += f" For {confirmed:,} more, a run proved the bug but not the other options."
    if rest:
        text += f" For {rest:,}, nothing was run: the key rests on the fix and its message."
    return Point("Keys", "good" if run == len(items) else "open", text)


def _options(items: Sequence[Item]) -> Point:
    twins = sum(bool(item.twin_set) for item in items)
    if twins == len(items):
        return Point("Options", "good", "Every item is in a twin set, so its options tell nothing.")
    text = f"{len(items) - twins:,} of {len(items):,} items are not in a twin set"
    return Point("Options", "open", f"{text}, so a strong model may answer from their options.")


def _audit(items: Sequence[Item], audit: Mapping[str, Any]) -> Point:
    """A manifest in the first format has one section for all of a task's items."""
    verdicts = defaultdict(set)
    present = {(item.task, item.schema_version > 1 and not item.twin_set) for item in items}
    for section in audit.get("sections", ()):
        if not section["language"] or section["verdict"] == "leaks":
            verdicts[_name(section["task"], section.get("singles"))].add(section["verdict"])
    tasks = sorted(_name(*each) for each in present)
    leaking = [task for task in tasks if "leaks" in verdicts[task]]
    passing = [task for task in tasks if verdicts[task] == {"passes"}]
    thin = [task for task in tasks if task not in leaking + passing]
    sentences = [
        (leaking, "Solvers that understand no code beat {}."),
        (passing, "Solvers that understand no code found no shortcut in {}."),
        (thin, "There are too few defects to rule out a shortcut in {}."),
    ]
    text = " ".join(sentence.format(_listed(named)) for named, sentence in sentences if named)
    return Point("Audit", "bad" if leaking else "open" if thin else "good", text)


def _name(task: str, singles: bool) -> str:
    return f"{task} singles" if singles else task


def _models(rotation: Mapping[str, Any]) -> Point:
    reasons = " ".join(rotation["reasons"])
    match rotation["verdict"]:
        case "unscored":
            return Point("Models", "open", f"{reasons} So none has been tested for memory.")
        case "saturated":
            return Point("Models", "bad", f"It no longer ranks strong models. {reasons}")
        case "contaminated":
            return Point("Models", "bad", reasons)
        case verdict:
            return Point("Models", "good" if verdict == "healthy" else "open", reasons)


def _listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
