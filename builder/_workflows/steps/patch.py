"""`builder release --errata` and `--retire`: a new version of a release that is already out."""

from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from builder import _release as release
from builder._errors import BuilderError
from builder._folders import staged
from builder._records.releases import Errata, Manifest
from builder._store import Store
from builder._workflows.steps.shelf import Shelf


def make_patch(out: Path, version: str, errata: Errata | None, retire: str | None) -> Manifest:
    """Withdraw the errata's items, or else make public the sealed split of version `retire`."""
    with closing(Store(out)) as store:
        if not Shelf(store.folder).releases:
            raise BuilderError(f"{store.folder} holds no release to patch.")
        with store.lock():
            shelf = Shelf(store.folder)
            shelf.require_free(version)
            named = errata.release if errata else retire
            ids = {erratum.id for erratum in errata.items} if errata else set()
            folder, base = release.release_to_amend(shelf.releases, named or "", ids)
            draft, contents = base, release.read_contents(folder, base)
            if errata:
                draft, contents = release.withdraw(folder, base, contents, errata)
            else:
                contents = release.retire(base, contents, shelf.sealed_splits())
            draft = replace(
                draft,
                version=version,
                sequence=shelf.next_sequence,
                previous=base.version,
                amends=base.version,
            )
            with staged(shelf.folder_of(version)) as staging:
                return release.write_release(staging, draft, contents, base)
