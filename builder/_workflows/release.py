"""`builder release`: from a store's items to a frozen folder."""

import tempfile
import uuid
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import date
from importlib.metadata import version as installed_version
from pathlib import Path

import msgspec
from msgspec.structs import replace

from builder import _defects, _fixes, _questions
from builder import _release as release
from builder._config import Config, ReleaseSettings, canary
from builder._defects import context as surroundings
from builder._folders import staged
from builder._publish import home_page
from builder._records import Defect
from builder._records.releases import SEALED_SUFFIX, Counts, Manifest
from builder._release import Salt
from builder._store import Store
from builder._syntax import grammars_version
from builder._workers import open_executor
from builder._workers.progress import Progress
from builder._workflows.mine import rebuild_items
from builder._workflows.steps.candidates import Choice, Chooser
from builder._workflows.steps.scenario_plan import scenario_plan
from builder._workflows.steps.sealed import set_page_aside
from builder._workflows.steps.shelf import Shelf, release_window
from builder._workflows.steps.sources import Sources


def make_release(
    out: Path,
    version: str,
    config: Config,
    since: str | None = None,
    as_of: str | date | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Manifest:
    """Freeze the store's fresh items as `out/releases/version`."""
    settings, progress = _with_defaults(config), progress or Progress()
    first, last = release_window(settings.window_days, since, as_of)
    with closing(Store(out)) as store:
        store.report()  # Says so if nothing was mined, before the lock makes a folder.
        with store.lock(), tempfile.TemporaryFile(dir=store.folder) as spool:
            shelf = Shelf(store.folder)
            shelf.require_free(version)
            salt = release.load_salt(settings.sealed, shelf.releases.values())
            plan = scenario_plan(out, config)
            with open_executor(jobs) as workers:
                # An older version, or a `verify` that was stopped, may have left the files behind.
                seed = rebuild_items(store, workers=workers, progress=progress).seed
                fresh = release.select_fresh(store.defects(), first, last, shelf.releases, salt)
                sources = Sources(store, config.repos, settings, workers, progress)
                choice = Chooser(store, shelf, settings, salt, plan, progress).choose(
                    fresh, sources, spool
                )
            draft = Manifest(
                name=settings.name,
                version=version,
                sequence=shelf.next_sequence,
                since=first,
                date=last,
                canary=settings.canary or _canary(shelf, settings.name, fresh),
                private=settings.private,
                saturations=plan.saturations,
                versions=_versions(),
                options=_options(settings) | {"seed": seed},
                counts=Counts(items=0, defects=0, tasks={}, languages={}, years={}),
                defects_left_out=release.by_name(fresh.left_out),
                items_left_out=release.by_name(choice.items_left_out),
                audit=msgspec.to_builtins(choice.audit),
                sources=(),
                files={},
            )
            manifest = _freeze(shelf, draft, choice, salt)
            if manifest.sealed:
                set_page_aside(shelf, progress.warn)
            return manifest


def _with_defaults(config: Config) -> ReleaseSettings:
    page = home_page(config.publish)
    owner = page.split("/")[-2] if page else ""
    settings = config.release
    return replace(settings, url=settings.url or page, creator=settings.creator or owner)


def _freeze(shelf: Shelf, draft: Manifest, choice: Choice, salt: Salt | None) -> Manifest:
    latest = shelf.latest_for(draft.private)
    previous = latest[1] if latest else None
    # The sealed split lands first: a release must not promise one that was never saved.
    with staged(shelf.folder_of(draft.version)) as staging, ExitStack() as sealing:
        if salt and choice.sealed.defects:
            split = release.write_release(
                sealing.enter_context(staged(shelf.sealed_folder_of(draft.version))),
                replace(draft, version=draft.version + SEALED_SUFFIX, private=True),
                choice.sealed,
                previous=None,
            )
            draft = replace(draft, sealed=salt.seal(split, choice.sealed.defects.values()))
        draft = replace(draft, previous=previous.version if previous else "")
        return release.write_release(staging, draft, choice.public, previous)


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
