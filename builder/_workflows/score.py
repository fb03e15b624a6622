"""Scores replies, keeps them in the store, and judges a release by all that were kept."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._records.releases import current_releases, read_manifests
from builder._scoring import (
    Link,
    Replies,
    Results,
    Rotation,
    Run,
    check_budget,
    check_cutoff,
    link,
    make_run,
    read_replies,
    run_name,
    sum_up,
)
from builder._workflows.steps.exams import Exam, open_exam


def score(
    exam: Exam,
    paths: Sequence[Path],
    *,
    model: str = "",
    cutoff: str = "",
    budget: str = "",
    tell: Callable[[str], None],
) -> Results:
    """Each file is one model's, unless `model` names them all. Those models come first."""
    runs = _read_runs(exam, paths, model, check_cutoff(cutoff), check_budget(budget), tell)
    kept = {run.model: run for run in exam.kept_runs()}
    for number, run in enumerate(runs):
        earlier = kept.pop(run.model, None)
        if earlier and not cutoff:
            runs[number] = replace(run, cutoff=earlier.cutoff)
        try:
            if exam.store:
                verb = "Replaced" if earlier else "Kept"
                tell(f"{verb} the picks of {run.model} in {exam.keep(runs[number])}")
        except BuilderError as error:
            tell(f"{error} The score is shown, but not kept.")
    return results(exam, [*runs, *kept.values()])


def results(exam: Exam, runs: Sequence[Run]) -> Results:
    return replace(sum_up(exam.name, exam.items, runs), link=_link(exam, runs))


def judge_release(store_folder: Path, release_folder: Path) -> Rotation:
    """Whether a release still measures anything, by the scores that the store keeps."""
    exam = open_exam(release_folder, store_folder)
    return sum_up(exam.name, exam.items, exam.kept_runs()).rotation


def _read_runs(
    exam: Exam,
    paths: Sequence[Path],
    model: str,
    cutoff: str,
    budget: str,
    tell: Callable[[str], None],
) -> list[Run]:
    files = [read_replies(path) for path in dict.fromkeys(paths)]
    for replies in files:
        for note in replies.notes:
            tell(note)
    names = Counter((replies.model, replies.budget) for replies in files)
    by_run: dict[tuple[str, str], list[Replies]] = {}
    for each in files:
        own_name = each.model if names[each.model, each.budget] == 1 else each.source
        by_run.setdefault((model or own_name, budget or each.budget), []).append(each)
    items = {item.id: item for item in exam.items}
    withdrawn = {erratum.id for erratum in exam.manifest.withdrawn} if exam.manifest else set()
    return [
        make_run(run_name(name, thinking), parts, items, withdrawn, cutoff, thinking)
        for (name, thinking), parts in by_run.items()
    ]


def _link(exam: Exam, runs: Sequence[Run]) -> Link | None:
    """To the latest earlier release that has scores on the same anchors."""
    if not (exam.store and exam.manifest and runs and any(item.anchor for item in exam.items)):
        return None
    manifests = read_manifests(exam.store / "releases")
    folders = {manifest.version: folder for folder, manifest in manifests.items()}
    for manifest in reversed(current_releases(manifests.values())):
        if (manifest.date, manifest.sequence) >= (exam.manifest.date, exam.manifest.sequence):
            continue
        earlier = open_exam(folders[manifest.version], exam.store)
        if found := link(exam.items, runs, earlier.name, earlier.items, earlier.kept_runs()):
            return found
    return None
