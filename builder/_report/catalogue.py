"""The item browser's data: an index that is read at once, and parts that are read when opened."""

import base64
import difflib
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import Any

import msgspec

from builder._records import NONE_OF_THESE, TASKS, Defect, Item, Site
from builder._records.releases import Erratum
from builder._report.vocabulary import vocabulary
from builder._terminal import printable

ENTRIES_PER_PART = 20
# The tasks that ask for a function, which an entry named after the defect would give away.
_ASK_FOR_THE_FUNCTION = ("trace", "review")

_FENCED = re.compile(r"^(`{3,})(\w*)\n(.*?)\n\1$", re.M | re.S)
_WORD = re.compile(r"\w+")
_HOSTED = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~-]+)+", re.A)
_TASK_ORDER = {task: number for number, task in enumerate(TASKS)}


def catalogue(
    items: Sequence[Item],
    defects: Mapping[str, Defect],
    picks: Mapping[str, Mapping[str, str]],
    marks: Mapping[str, Set[str]],
    withdrawn: Sequence[Erratum],
) -> tuple[str, list[str]]:
    """The packed index and parts. `picks` are by model and item; `marks` hold items' ids."""
    entries = _entries(items)
    numbers = {group: n for n, group in enumerate(sorted({item.group for item in items}))}
    index = {
        "entriesPerPart": ENTRIES_PER_PART,
        "models": [printable(model) for model in picks],
        "languages": {
            name: vocabulary(name, (e[0].question for e in entries if e[0].language == name))
            for name in sorted({item.language for item in items})
        },
        "entries": [_listing(entry, marks, numbers) for entry in entries],
        "withdrawn": {erratum.id: printable(erratum.reason) for erratum in withdrawn},
    }
    parts = [
        _pack(_details(list(chain(*entries[at : at + ENTRIES_PER_PART])), defects, picks))
        for at in range(0, len(entries), ENTRIES_PER_PART)
    ]
    return _pack(index), parts


def commit_url(repo: str, commit: str) -> str:
    """The commit's page, or "" for a repository that has no web address."""
    if not _HOSTED.fullmatch(repo) or not re.fullmatch("[0-9a-f]+", commit):
        return ""
    return f"{repo}/{'commits' if '//bitbucket.org/' in repo else 'commit'}/{commit}"


def _entries(items: Sequence[Item]) -> list[list[Item]]:
    """The rows of the list, newest first: a defect's items, or those that ask for a function."""
    defects_of = defaultdict(set)
    for item in items:
        defects_of[item.unit].add(item.group)
    entries = defaultdict(list)
    for item in sorted(items, key=_place):
        own_row = item.task if item.task in _ASK_FOR_THE_FUNCTION else ""
        entries[own_row, *sorted(defects_of[item.unit])].append(item)
    return sorted(entries.values(), key=lambda entry: (_date(entry), entry[0].id), reverse=True)


def _place(item: Item) -> tuple[object, ...]:
    """Twins stand in the order of their ids, which tells nothing."""
    order = _TASK_ORDER.get(item.task, len(TASKS))
    return (
        item.tier != "standard",
        order,
        item.task,
        item.variant == "disguised",
        item.rung,
        item.id,
    )


def _date(entry: Sequence[Item]) -> str:
    """The day would set a hidden function beside the entry that names it."""
    is_hidden = entry[0].task in _ASK_FOR_THE_FUNCTION
    return max(item.fixed_at for item in entry)[: 7 if is_hidden else 10]


def _listing(
    entry: Sequence[Item], marks: Mapping[str, Set[str]], numbers: Mapping[str, int]
) -> dict[str, Any]:
    first, sizes = entry[0], Counter(item.unit for item in entry)
    units = list(sizes)
    repos = sorted({re.sub("^https?://", "", item.repo) for item in entry})
    names, place = [first.symbol], first.path
    if first.task in _ASK_FOR_THE_FUNCTION:
        names = sorted(
            _function_named(choice) for choice in first.choices if choice != NONE_OF_THESE
        )
        place = ", ".join(repos)
    facts = [*repos, first.language, _date(entry), *sorted({item.license for item in entry})]
    plain = [item for item in entry if item.variant != "disguised"] or entry
    texts = {line for item in plain for line in item.prompt.split("\n")}
    texts |= {f"{i.group} {i.commit} {i.path} {i.symbol} {i.kind}" for i in entry}
    return {
        "title": printable(" or ".join(names)),
        "names": names,
        "subtitle": printable(f"{_date(entry)} · {place}"),
        "facts": printable(" · ".join(filter(None, facts))),
        "language": printable(first.language),
        "text": " ".join(sorted(set(_WORD.findall(" ".join([*texts, *facts]).lower())))),
        "items": [
            {name: printable(getattr(item, name)) for name in ("id", "task", "tier", "kind")}
            | {
                "defect": numbers[item.group],
                "unit": units.index(item.unit),
                "label": _label(item, sizes[item.unit]),
                "marks": [mark for mark, ids in marks.items() if item.id in ids],
            }
            for item in entry
        ],
    }


def _function_named(choice: str) -> str:
    return quoted[1] if (quoted := re.search("`([^`]+)`", choice)) else choice


def _label(item: Item, twins: int) -> str:
    if item.rung:
        return f"rung {item.rung}"
    return "disguised" if item.variant == "disguised" else "twins" if twins > 1 else "single"


def _details(
    items: Sequence[Item], defects: Mapping[str, Defect], picks: Mapping[str, Mapping[str, str]]
) -> dict[str, Any]:
    return {
        "defects": {
            group: {
                "commit": printable(item.commit),
                "url": commit_url(item.repo, item.commit),
                "fix": [_diff(site) for site in defects[group].sites] if group in defects else [],
            }
            for group, item in {item.group: item for item in items}.items()
        },
        "items": {
            item.id: {
                "group": item.group,
                "variant": item.variant,
                "question": list(_passages(printable(item.question))),
                "choices": [printable(choice) for choice in item.choices],
                "rationales": [printable(rationale) for rationale in item.rationales],
                "answer": item.answer,
                "evidence": item.evidence,
                "picks": [sheet.get(item.id) for sheet in picks.values()],
            }
            for item in items
        },
    }


def _passages(question: str) -> Iterator[tuple[str, str]]:
    """The question as "prose", "quote", "code", and "output" (a fence that names no language)."""
    at = 0
    for block in _FENCED.finditer(question):
        yield from _paragraphs(question[at : block.start()])
        yield "output" if block[2] in ("", "text") else "code", block[3]
        at = block.end()
    yield from _paragraphs(question[at:])


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    for paragraph in filter(None, text.strip("\n").split("\n\n")):
        if paragraph.startswith("> "):
            yield "quote", re.sub("^> ?", "", paragraph, flags=re.M)
        else:
            yield "prose", paragraph


def _diff(site: Site) -> dict[str, Any]:
    before, after = (printable(text).split("\n") for text in (site.before, site.after))
    lines = list(difflib.unified_diff(before, after, lineterm=""))[3:]
    return {"title": printable(f"{site.path}: {site.symbol}"), "lines": lines}


def _pack(value: object) -> str:
    """Base64 holds no character that HTML gives a meaning to."""
    return base64.b64encode(gzip.compress(msgspec.json.encode(value), 6, mtime=0)).decode()
