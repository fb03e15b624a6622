"""Gathers what is known about a release, or a store's items, into one HTML page."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from builder._errors import BuilderError
from builder._files import read_records, write_atomically
from builder._records import Defect
from builder._records.releases import MANIFEST, current_releases, read_manifest, read_manifests
from builder._report import Contents, render_page
from builder._store import Store
from builder._workflows.steps.exams import Exam, open_exam
from builder._workflows.steps.reasons import DROP_REASONS
from builder._workflows.steps.results import judge_release, results
from builder._workflows.steps.sealed import SHARED_PAGE, UNRELEASED_PAGE, has_seals, without_sealed
from builder._workflows.steps.shelf import Shelf


def write_report(source: Path | None, out: Path | None, tell: Callable[[str], None]) -> Path:
    """Without `source`: the store's newest release or, if it has none, the items that it mined."""
    exam = open_exam(source, out) if source else _newest(out or Path("output"))
    store = exam.store or Path("output")
    if (store / MANIFEST).exists():
        raise BuilderError(f"{store} is a release, which never changes. Choose another --out.")
    if not source and exam.manifest:
        tell(f"Showing release {exam.name}. For all that was mined: builder report {store}")
    exam, page = _with_page(exam, Shelf(store))
    sheets = exam.kept_sheets()
    scored = results(exam, sheets)
    verdicts = {
        version: (scored.rotation if version == exam.name else judge_release(store, folder)).verdict
        for version, folder in _releases(store).items()
    }
    mined = exam.store and (store / "report.json").is_file()
    contents = Contents(
        items=exam.items,
        defects=_defects(exam),
        manifest=exam.manifest,
        mining=Store(store).report() if mined else None,
        drop_reasons=DROP_REASONS,
        audit=_audit(exam, tell),
        results=msgspec.to_builtins(scored),
        picks={sheet.model: sheet.picks for sheet in sheets},
        verdicts=verdicts if exam.store else {},
    )
    write_atomically(store / page, render_page(contents).encode())
    return store / page


def _with_page(exam: Exam, shelf: Shelf) -> tuple[Exam, str]:
    """What to show, and under which name. Beside a sealed split, the shared page is a release's."""
    if exam.manifest:
        return exam, f"report-{exam.name}.html" if exam.manifest.is_sealed_split else SHARED_PAGE
    above = exam.folder.resolve().parent
    if (above / MANIFEST).is_file() and (manifest := read_manifest(above)).is_sealed_split:
        return exam, f"report-{manifest.version}.html"
    if not has_seals(shelf):
        return exam, SHARED_PAGE
    items = without_sealed(shelf, exam.items)
    if exam.items and not items:
        raise BuilderError("All of these items are sealed. Give the sealed split's folder instead.")
    return replace(exam, items=items), UNRELEASED_PAGE


def _releases(store: Path) -> dict[str, Path]:
    manifests = read_manifests(store / "releases")
    folders = {manifest.version: folder for folder, manifest in manifests.items()}
    return {each.version: folders[each.version] for each in current_releases(manifests.values())}


def _newest(store: Path) -> Exam:
    if releases := list(_releases(store).values()):
        return open_exam(releases[-1], store)
    Store(store).items()  # Says what to run first, if nothing was mined.
    return open_exam(store)


def _defects(exam: Exam) -> dict[str, Defect]:
    path, wanted = exam.folder / "defects.jsonl", {item.group for item in exam.items}
    defects = read_records(path, Defect) if path.is_file() else ()
    return {defect.id: defect for defect in defects if defect.id in wanted}


def _audit(exam: Exam, tell: Callable[[str], None]) -> Mapping[str, Any]:
    if exam.manifest:
        return exam.manifest.audit
    from builder._audit import audit

    tell(f"Auditing {len(exam.items):,} items.")
    report: Mapping[str, Any] = msgspec.to_builtins(audit(exam.items))
    return report
