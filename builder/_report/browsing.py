"""The item browser's data: an index that is read at once, and parts that are read when opened."""

import base64
import difflib
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from builder._records import TASKS, Defect, Item, Site
from builder._report.vocabulary import vocabulary
from builder._terminal import printable

DEFECTS_PER_PART = 20

_FENCED = re.compile(r"^(`{3,})(\w*)\n(.*?)\n\1$", re.M | re.S)
_WORD = re.compile(r"\w+")
_HOSTED = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~-]+)+", re.A)
_TASK_ORDER = {task: number for number, task in enumerate(TASKS)}


def browser_data(
    items: Sequence[Item],
    defects: Mapping[str, Defect],
    picks: Mapping[str, Mapping[str, str]],
    marks: Mapping[str, str],
) -> tuple[str, list[str]]:
    """The packed index and parts. `picks` are by model and item; `marks` by item."""
    by_defect = defaultdict(list)
    for item in sorted(items, key=_place):
        by_defect[item.group].append(item)
    groups = sorted(by_defect.values(), key=lambda group: group[0].fixed_at, reverse=True)
    index = {
        "defectsPerPart": DEFECTS_PER_PART,
        "models": [printable(model) for model in picks],
        "languages": {
            name: vocabulary(name, (g[0].question for g in groups if g[0].language == name))
            for name in sorted({item.language for item in items})
        },
        "defects": [_entry(group, marks) for group in groups],
    }
    parts = [
        _pack([_details(group, defects, picks) for group in groups[at : at + DEFECTS_PER_PART]])
        for at in range(0, len(groups), DEFECTS_PER_PART)
    ]
    return _pack(index), parts


def commit_url(repo: str, commit: str) -> str:
    """The commit's page, or "" for a repository that has no web address."""
    if not _HOSTED.fullmatch(repo) or not re.fullmatch("[0-9a-f]+", commit):
        return ""
    return f"{repo}/{'commits' if '//bitbucket.org/' in repo else 'commit'}/{commit}"


def _place(item: Item) -> tuple[object, ...]:
    order = _TASK_ORDER.get(item.task, len(TASKS))
    return item.group, item.tier != "standard", order, item.task, item.variant != "base"


def _entry(group: Sequence[Item], marks: Mapping[str, str]) -> dict[str, Any]:
    first = group[0]
    shown = ("group", "repo", "commit", "path", "symbol", "language", "kind", "license")
    bases = [item for item in group if item.variant == "base"] or group
    lines = {line for item in bases for line in item.prompt.split("\n")}
    return {name: printable(getattr(first, name)) for name in shown} | {
        "date": first.fixed_at[:10],
        "url": commit_url(first.repo, first.commit),
        "words": " ".join(sorted(set(_WORD.findall(" ".join(lines).lower())))),
        "items": [
            {"id": i.id, "task": i.task, "variant": i.variant, "tier": i.tier}
            | ({"mark": marks[i.id]} if i.id in marks else {})
            for i in group
        ],
    }


def _details(
    group: Sequence[Item], defects: Mapping[str, Defect], picks: Mapping[str, Mapping[str, str]]
) -> dict[str, Any]:
    defect = defects.get(group[0].group)
    return {
        "fix": [_diff(site) for site in defect.sites] if defect else [],
        "items": {
            item.id: {
                "question": list(_passages(printable(item.question))),
                "choices": [printable(choice) for choice in item.choices],
                "rationales": [printable(rationale) for rationale in item.rationales],
                "answer": item.answer,
                "evidence": item.evidence,
                "picks": [run.get(item.id) for run in picks.values()],
            }
            for item in group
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
