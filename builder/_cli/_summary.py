"""What a store holds after mining, in words."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from builder._records.reports import Report
from builder._workflows.steps.reasons import DROP_REASONS


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def summary(report: Report, out: Path, new_commits: int, items: bool = True) -> Iterator[str]:
    """Lines on what was kept, what was dropped and why, and what to run next."""
    if not report.commits:
        yield "No commits to examine: the history is empty, or has none within these dates."
        return
    repositories = counted(len(report.repositories), "repository", "repositories")
    news = "" if new_commits == report.commits else f" ({new_commits:,} in this run)"
    yield f"Examined {counted(report.commits, 'commit')} of {repositories}{news}."
    if report.dropped:
        yield f"\nDropped {report.commits - report.kept:,}:"
        width = max(map(len, report.dropped))
        for reason, count in report.dropped.items():
            yield f"{count:>9,}  {reason:<{width}}  {DROP_REASONS.get(reason, '')}"
    if report.waiting:
        waits = (
            "1 of them is a fix" if report.waiting == 1 else f"{report.waiting:,} of them are fixes"
        )
        yield f"{waits} with a test, which `builder verify` will try to untangle."
    if not report.kept:
        yield "\nKept no defects, for the reasons above."
        yield "\nNext: `builder explain --repo REPO COMMIT` says why a commit was dropped."
        return
    yield f"\nKept {counted(report.kept, 'defect')}: {_listed(report.defects_by_language)}."
    if report.items:
        share = (
            f"{report.defects_with_items:,} of them ({report.defects_with_items / report.kept:.0%})"
        )
        yield f"Built {counted(report.items, 'item')} for {share}: {_listed(report.items_by_task)}."
    elif items:
        yield "Built no items: a defect needs a test to follow, or three others to stand beside."
    yield f"Wrote defects.jsonl, items.jsonl and report.json in {out}."
    yield from _next_steps(report, shlex.quote(str(out)), items)


def _next_steps(report: Report, out: str, items: bool) -> Iterator[str]:
    where = "" if out == "output" else f" --out {out}"
    steps = {} if items else {f"builder mine{where}": "build the items"}
    if report.items:
        steps[f"builder show{where}"] = "read the items"
        steps[f"builder audit {out}"] = "check that no shortcut answers them"
    steps[f"builder verify{where}"] = "prove the defects by running their tests"
    yield "\nNext:"
    width = max(map(len, steps))
    yield from (f"  {command:<{width}}  {purpose}" for command, purpose in steps.items())


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
