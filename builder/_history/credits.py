"""The licence of a defect, and the texts that must travel with it."""

from collections.abc import Iterable

from builder._history.licenses import Snapshot, license_of, license_texts
from builder._history.repository import Repository
from builder._records import Defect, Definition


def defect_license(repository: Repository, defect: Defect) -> str:
    """The SPDX expression that holds for all of a defect's code, or "" if it is unknown."""
    return license_of(_files(repository, defect))


def defect_license_texts(repository: Repository, defect: Defect) -> dict[str, bytes]:
    """Its licence and notice files, by their paths in the repository."""
    return license_texts(_files(repository, defect))


def under_its_license(
    repository: Repository, defect: Defect, commit: str, definitions: Iterable[Definition]
) -> tuple[Definition, ...]:
    """The definitions that may be shown beside a defect, since they add nothing to its licence."""
    own, snapshot = _files(repository, defect), repository.snapshot(commit)
    definitions = tuple(definitions)
    others = {each.path for each in definitions} - {path for _, path in own}
    barred = {path for path in others if license_of([*own, (snapshot, path)]) != defect.license}
    return tuple(each for each in definitions if each.path not in barred)


def _files(repository: Repository, defect: Defect) -> list[tuple[Snapshot, str]]:
    """The files that were mended, before the fix and after it, and those of the tests."""
    before, after = repository.snapshot(defect.parent), repository.snapshot(defect.commit)
    mended = {site.after_path for site in defect.sites} | {test.path for test in defect.tests}
    return [
        *((before, path) for path in sorted({site.path for site in defect.sites})),
        *((after, path) for path in sorted(mended)),
    ]
