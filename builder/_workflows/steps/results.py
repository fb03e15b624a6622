"""What the answer sheets that a store keeps say about an exam."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from builder._records.releases import current_releases, read_manifests
from builder._scoring import Link, Results, Rotation, Sheet, link, sum_up
from builder._workflows.steps.exams import Exam, open_exam


def results(exam: Exam, sheets: Sequence[Sheet]) -> Results:
    return replace(sum_up(exam.name, exam.items, sheets), link=_link(exam, sheets))


def judge_release(store_folder: Path, release_folder: Path) -> Rotation:
    """Whether a release still measures anything, by the scores that the store keeps."""
    exam = open_exam(release_folder, store_folder)
    return sum_up(exam.name, exam.items, exam.kept_sheets()).rotation


def _link(exam: Exam, sheets: Sequence[Sheet]) -> Link | None:
    """To the latest earlier release that has scores on the same anchors."""
    if not (exam.store and exam.manifest and sheets and any(item.anchor for item in exam.items)):
        return None
    manifests = read_manifests(exam.store / "releases")
    folders = {manifest.version: folder for folder, manifest in manifests.items()}
    for manifest in reversed(current_releases(manifests.values())):
        if (manifest.date, manifest.sequence) >= (exam.manifest.date, exam.manifest.sequence):
            continue
        earlier = open_exam(folders[manifest.version], exam.store)
        if found := link(exam.items, sheets, earlier.name, earlier.items, earlier.kept_sheets()):
            return found
    return None
