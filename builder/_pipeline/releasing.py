"""`builder release`: from a store's items to a frozen folder."""

import tempfile
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import date
from importlib.metadata import version as installed_version
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from builder import _context, _defects, _fixes, _questions
from builder import _release as release
from builder._audit import audit
from builder._config import ReleaseSettings, canary
from builder._errors import BuilderError
from builder._folders import staged
from builder._pipeline.progress import Progress
from builder._pipeline.shelf import Shelf, release_window
from builder._pipeline.sources import consult_sources
from builder._records import Defect, Item
from builder._records.releases import Counts, Manifest
from builder._release import Contents, Notices, Pool, Salt, Selection
from builder._store import Store
from builder._syntax import grammars_version


class TooThinError(BuilderError):
    """There are not yet enough fresh defects for a release."""


def make_release(
    out: Path,
    version: str,
    settings: ReleaseSettings,
    since: str | None = None,
    as_of: str | date | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Manifest:
    """Freeze the store's fresh items as `out/releases/version`."""
    first, last = release_window(settings.window_days, since, as_of)
    with closing(Store(out)) as store, ExitStack() as stack:
        store.report()  # Says so if nothing was mined, before the lock makes the folder.
        stack.enter_context(store.lock())
        shelf = Shelf(store.folder)
        shelf.require_free(version)
        salt = release.load_salt(settings.sealed, shelf.releases.values())

        selection = release.select_fresh(store.defects(), first, last, shelf.releases, salt)
        selection.drop_if(lambda defect: _objection(defect, settings))
        selection.drop("in_corpus", release.found_in_corpora(list(selection), settings.exclude))
        sealed = {each.id for each in selection if salt and salt.seals(each.id, settings.sealed)}
        _require_enough(selection, sealed, settings, first)

        spool = stack.enter_context(tempfile.TemporaryFile(dir=store.folder))
        pool = Pool(spool, _candidate_items(store, selection, sealed, salt))
        if settings.tasks:
            pool.drop("task_mix", lambda twins: twins.task not in settings.tasks)
        _align(selection, pool)
        notices = consult_sources(store, selection, first, jobs, progress or Progress())
        selection.cap(settings.max_per_repo)
        _align(selection, pool)
        if isinstance(settings.tasks, dict) and settings.tasks:
            pool.mix(settings.tasks)
            _align(selection, pool)
        _require_enough(selection, sealed, settings, first)

        report = audit(pool.items(selection.defects))
        pool.drop("failed_audit", lambda twins: twins.task in report.failed_tasks)
        selection.drop("failed_audit", selection.defects.keys() - pool.groups)
        _require_enough(selection, sealed, settings, first)

        draft = Manifest(
            name=settings.name,
            version=version,
            sequence=shelf.next_sequence,
            since=first,
            date=last,
            canary=settings.canary or _canary(shelf, settings.name, selection),
            versions=_versions(),
            options=_options(settings, store.report().seed),
            counts=Counts(items=0, defects=0, tasks={}, languages={}, years={}),
            defects_left_out=release.by_name(selection.left_out),
            items_left_out=release.by_name(pool.left_out),
            audit=msgspec.to_builtins(report),
            sources=(),
            files={},
        )
        sealed &= selection.defects.keys()
        public = _public_contents(shelf, selection, sealed, pool, notices, settings.anchors)
        previous = shelf.latest and shelf.latest[1]
        # The sealed split lands first: a release must not promise one that was never saved.
        staging = stack.enter_context(staged(shelf.folder_of(version)))
        if salt and sealed:
            hidden = Contents({release.SEALED_SPLIT: pool.items(sealed)}, public.defects, notices)
            folder = stack.enter_context(staged(shelf.sealed_folder_of(version)))
            private = replace(draft, version=f"{version}-sealed", private=True)
            private = release.write_release(folder, private, hidden, None)
            draft = replace(
                draft, sealed=salt.seal(private, map(public.defects.__getitem__, sealed))
            )
        draft = replace(draft, previous=previous.version if previous else "")
        return release.write_release(staging, draft, public, previous)


def _objection(defect: Defect, settings: ReleaseSettings) -> str:
    if not release.is_allowed(defect.license, settings.licenses):
        return "license"
    lines = chain.from_iterable(f"{site.before}\n{site.after}".split("\n") for site in defect.sites)
    return release.sensitive(dict.fromkeys(lines))


def _candidate_items(
    store: Store, selection: Selection, sealed: Collection[str], salt: Salt | None
) -> Iterator[Item]:
    """The store's items, but for sealed defects, whose items nobody without the salt can build."""
    for item in store.items():
        if item.group in selection.defects and item.group not in sealed:
            yield item
    for defect in selection:
        if salt and defect.id in sealed and (context := store.context(defect.id)):
            yield from _questions.build_items(defect, context, store.proof(defect.id), salt.seed)


def _align(selection: Selection, pool: Pool) -> None:
    pool.keep_groups(selection.defects)
    selection.drop("no_items", selection.defects.keys() - pool.groups)


def _require_enough(
    selection: Selection, sealed: Collection[str], settings: ReleaseSettings, since: str
) -> None:
    public = len(selection.defects.keys() - set(sealed))
    if public < settings.min_defects:
        counts = selection.left_out + Counter(sealed=len(selection) - public)
        why = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
        raise TooThinError(
            f"Too few fresh defects for a release: {public:,} since {since}, where min_defects is "
            f"{settings.min_defects:,}{f' (left out: {why})' if why else ''}. "
            "Mine more repositories, or widen the window."
        )


def _public_contents(
    shelf: Shelf, selection: Selection, sealed: set[str], pool: Pool, notices: Notices, anchors: int
) -> Contents:
    """The open items, with the last release's anchors, and new anchors for any that it lacks."""
    carried, earlier = release.carried_anchors(shelf.latest, anchors)
    groups = selection.defects.keys() - sealed
    marked = release.draw(groups, anchors - len({item.group for item in carried}))
    fresh = (replace(item, anchor=item.group in marked) for item in pool.items(groups))
    return Contents(
        {release.PUBLIC_SPLIT: chain(fresh, carried)},
        {**earlier.defects, **selection.defects},
        earlier.notices | {source: texts for source, texts in notices.items() if texts},
    )


def _canary(shelf: Shelf, name: str, defects: Iterable[Defect]) -> str:
    """The last release's, or else one that no other dataset has."""
    if shelf.latest:
        return shelf.latest[1].canary
    unique = " ".join([name, *sorted(defect.id for defect in defects)])
    return canary(uuid.uuid5(uuid.NAMESPACE_URL, unique))


def _versions() -> dict[str, str]:
    stages = {"fixes": _fixes, "defects": _defects, "context": _context, "questions": _questions}
    return {
        "builder": installed_version("defect-builder"),
        "grammars": grammars_version(),
        **{name: str(stage.VERSION) for name, stage in stages.items()},
    }


def _options(settings: ReleaseSettings, seed: int) -> dict[str, object]:
    """What shaped the release, without the paths of the publisher's machine."""
    corpora = tuple(Path(corpus).name for corpus in settings.exclude)
    options: Mapping[str, object] = msgspec.to_builtins(replace(settings, exclude=corpora))
    named_elsewhere = ("name", "canary")
    return {key: value for key, value in options.items() if key not in named_elsewhere} | {
        "seed": seed
    }
