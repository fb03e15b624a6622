"""`builder release`: from a store's items to a frozen folder."""

import tempfile
import uuid
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import date
from importlib.metadata import version as installed_version
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from builder import _defects, _fixes, _questions
from builder import _release as release
from builder._config import ReleaseSettings, canary
from builder._defects import context as surroundings
from builder._folders import staged
from builder._records import Defect
from builder._records.releases import Counts, Manifest
from builder._release import Contents, Salt
from builder._store import Store
from builder._syntax import grammars_version
from builder._workers.progress import Progress
from builder._workflows.steps.candidates import Choice, choose
from builder._workflows.steps.shelf import Shelf, release_window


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
    with closing(Store(out)) as store:
        seed = store.report().seed  # Says so if nothing was mined, before the lock makes a folder.
        with store.lock(), tempfile.TemporaryFile(dir=store.folder) as spool:
            shelf = Shelf(store.folder)
            shelf.require_free(version)
            salt = release.load_salt(settings.sealed, shelf.releases.values())
            fresh = release.select_fresh(store.defects(), first, last, shelf.releases, salt)
            choice = choose(store, fresh, settings, salt, spool, jobs, progress or Progress())
            draft = Manifest(
                name=settings.name,
                version=version,
                sequence=shelf.next_sequence,
                since=first,
                date=last,
                canary=settings.canary or _canary(shelf, settings.name, choice.selection),
                versions=_versions(),
                options=_options(settings) | {"seed": seed},
                counts=Counts(items=0, defects=0, tasks={}, languages={}, years={}),
                defects_left_out=release.by_name(choice.selection.left_out),
                items_left_out=release.by_name(choice.pool.left_out),
                audit=msgspec.to_builtins(choice.audit),
                sources=(),
                files={},
            )
            return _freeze(shelf, draft, choice, salt, settings.anchors)


def _freeze(
    shelf: Shelf, draft: Manifest, choice: Choice, salt: Salt | None, anchors: int
) -> Manifest:
    public = _public_contents(shelf, choice, anchors)
    previous = shelf.latest and shelf.latest[1]
    # The sealed split lands first: a release must not promise one that was never saved.
    with staged(shelf.folder_of(draft.version)) as staging, ExitStack() as sealing:
        if salt and choice.sealed:
            defects = {each.id: each for each in choice.selection if each.id in choice.sealed}
            splits = {release.SEALED_SPLIT: choice.pool.items(defects)}
            private = release.write_release(
                sealing.enter_context(staged(shelf.sealed_folder_of(draft.version))),
                replace(draft, version=f"{draft.version}-sealed", private=True),
                Contents(splits, defects, choice.notices),
                previous=None,
            )
            draft = replace(draft, sealed=salt.seal(private, defects.values()))
        draft = replace(draft, previous=previous.version if previous else "")
        return release.write_release(staging, draft, public, previous)


def _public_contents(shelf: Shelf, choice: Choice, anchors: int) -> Contents:
    """The open items, with the last release's anchors, and new anchors for any that it lacks."""
    carried, earlier = release.carried_anchors(shelf.latest, anchors)
    groups = choice.selection.defects.keys() - choice.sealed
    marked = release.draw(groups, anchors - len({item.group for item in carried}))
    fresh = (replace(item, anchor=item.group in marked) for item in choice.pool.items(groups))
    return Contents(
        {release.PUBLIC_SPLIT: chain(fresh, carried)},
        {**earlier.defects, **choice.selection.defects},
        earlier.notices | {source: texts for source, texts in choice.notices.items() if texts},
    )


def _canary(shelf: Shelf, name: str, defects: Iterable[Defect]) -> str:
    """The last release's, or else one that no other dataset has."""
    if shelf.latest:
        return shelf.latest[1].canary
    unique = " ".join([name, *sorted(defect.id for defect in defects)])
    return canary(uuid.uuid5(uuid.NAMESPACE_URL, unique))


def _versions() -> dict[str, str]:
    stages = {
        "fixes": _fixes,
        "defects": _defects,
        "context": surroundings,
        "questions": _questions,
    }
    return {
        "builder": installed_version("defect-builder"),
        "grammars": grammars_version(),
        **{name: str(stage.VERSION) for name, stage in stages.items()},
    }


def _options(settings: ReleaseSettings) -> dict[str, object]:
    """What shaped the release, as a reader will see it, without the publisher's paths."""
    corpora = tuple(Path(corpus).name for corpus in settings.exclude)
    options = msgspec.json.decode(msgspec.json.encode(replace(settings, exclude=corpora)))
    return {key: value for key, value in options.items() if key not in ("name", "canary")}
