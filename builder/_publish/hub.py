"""The Hugging Face Hub. A release is one commit, and counts as published once it has its tag."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from builder._errors import BuilderError
from builder._publish.destination import (
    TIMEOUT_SECONDS,
    DamagedCopyError,
    copy_release,
    failure,
    file_names,
    token_from,
)
from builder._records.releases import MANIFEST, Manifest, checksum, read_manifest

if TYPE_CHECKING:
    from huggingface_hub import HfApi

_KIND = "dataset"
# Takes patches of older releases, so that `main` always holds the latest.
_OLDER_BRANCH = "older"


class Hub:
    def __init__(self, repo: str) -> None:
        self.name = f"Hugging Face {repo}"
        self._repo = repo
        self.address = f"{os.environ.get('HF_ENDPOINT', '')}/datasets/{repo}"
        self.page = (
            "" if os.environ.get("HF_ENDPOINT") else f"https://huggingface.co/datasets/{repo}"
        )

    def published(self) -> dict[str, str]:
        with _client() as api, tempfile.TemporaryDirectory() as cache:
            from huggingface_hub.errors import RepositoryNotFoundError

            try:
                tags = api.list_repo_refs(self._repo, repo_type=_KIND).tags
            except RepositoryNotFoundError as error:
                # A private dataset answers a bad token with 401, and must not pass for empty.
                if error.response.status_code == 404:
                    return {}
                raise
            manifests = {tag.name: self._manifest(api, tag.name, cache) for tag in tags}
            return {version: checksum(path) for version, path in manifests.items() if path}

    def is_private(self) -> bool:
        with _client() as api:
            from huggingface_hub.errors import RepositoryNotFoundError

            try:
                return bool(api.dataset_info(self._repo).private)
            except RepositoryNotFoundError as error:
                if error.response.status_code == 404:
                    return True  # A private release creates it as private.
                raise

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        with _client() as api, tempfile.TemporaryDirectory() as cache:
            private = manifest.private or None
            api.create_repo(self._repo, repo_type=_KIND, private=private, exist_ok=True)
            if private and not self.is_private():
                raise BuilderError("it is public, although it was created as private.")
            branch = "main" if latest else _OLDER_BRANCH
            if not latest:
                api.create_branch(self._repo, branch=branch, repo_type=_KIND, exist_ok=True)
            refs = api.list_repo_refs(self._repo, repo_type=_KIND)
            if any(tag.name == manifest.version for tag in refs.tags):
                raise BuilderError(f"its tag {manifest.version} is on something else.")
            head = next(ref.target_commit for ref in refs.branches if ref.name == branch)
            old = self._manifest(api, head, cache)
            # The commit is there already if the last attempt failed at the tag.
            is_there = old and checksum(old) == checksum(folder / MANIFEST)
            if not (is_there and self._holds(api, head, folder, manifest)):
                stale = set(read_manifest(old.parent).files) if old else set()
                head = self._commit(api, folder, manifest, branch, head, stale)
            api.create_tag(self._repo, tag=manifest.version, revision=head, repo_type=_KIND)

    def download(self, version: str, folder: Path) -> None:
        with _client() as api, tempfile.TemporaryDirectory() as cache:
            from huggingface_hub.errors import RemoteEntryNotFoundError

            try:
                copy_release(lambda name: self._fetch(api, version, name, cache).open("rb"), folder)
            except RemoteEntryNotFoundError:
                raise DamagedCopyError(f"its {version} lacks a file.") from None

    def looks_whole(self, folder: Path, manifest: Manifest) -> bool:
        with _client() as api:
            return self._holds(api, manifest.version, folder, manifest)

    def _holds(self, api: "HfApi", revision: str, folder: Path, manifest: Manifest) -> bool:
        from huggingface_hub import RepoFile

        tree = api.list_repo_tree(self._repo, recursive=True, revision=revision, repo_type=_KIND)
        files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
        return all(
            (file := files.get(name))
            and (file.lfs.sha256 == sha256 if file.lfs else file.blob_id == _blob_id(folder / name))
            for name, sha256 in manifest.files.items()
        )

    def repair(self, folder: Path, manifest: Manifest) -> None:
        raise BuilderError(
            f"its copy of {manifest.version} is damaged, and a tag is never moved. "
            "Delete the tag there, and run `builder publish --afresh`."
        )

    def _commit(
        self, api: "HfApi", folder: Path, manifest: Manifest, branch: str, head: str, old: set[str]
    ) -> str:
        """Replace the last release's files, and leave any others alone."""
        from huggingface_hub import CommitOperationAdd, CommitOperationDelete

        names = file_names(manifest)
        stale = old.intersection(api.list_repo_files(self._repo, revision=head, repo_type=_KIND))
        commit = api.create_commit(
            self._repo,
            [CommitOperationAdd(name, folder / name) for name in names]
            + [CommitOperationDelete(name) for name in sorted(stale.difference(names))],
            commit_message=f"Release {manifest.version}",
            repo_type=_KIND,
            revision=branch,
            parent_commit=head,
        )
        return commit.oid

    def _manifest(self, api: "HfApi", revision: str, cache: str) -> Path | None:
        from huggingface_hub.errors import RemoteEntryNotFoundError

        with suppress(RemoteEntryNotFoundError):
            return self._fetch(api, revision, MANIFEST, cache)
        return None

    def _fetch(self, api: "HfApi", revision: str, name: str, cache: str) -> Path:
        return Path(
            api.hf_hub_download(
                self._repo, name, repo_type=_KIND, revision=revision, cache_dir=cache
            )
        )


def _blob_id(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


@contextmanager
def _client() -> Iterator["HfApi"]:
    """The Hub's client, with whatever it raises turned into one line."""
    token = token_from("HF_TOKEN")
    try:
        from huggingface_hub import HfApi, get_session
        from huggingface_hub.errors import HfHubHTTPError
        from huggingface_hub.utils.tqdm import disable_progress_bars
    except ImportError:
        raise BuilderError("it needs the `hub` extra: pip install '.[hub]'") from None
    disable_progress_bars()
    get_session().timeout = TIMEOUT_SECONDS  # It would wait for ever.
    try:
        yield HfApi(os.environ.get("HF_ENDPOINT"), token=token)
    except BuilderError:
        raise
    except HfHubHTTPError as error:
        response = error.response
        text = error.server_message or str(error)
        raise failure(text, token, response.status_code, response.headers) from None
    except Exception as error:
        # Its transports raise errors of their own, which change between its versions.
        refused = isinstance(error, ValueError) and not isinstance(error, json.JSONDecodeError)
        raise failure(f"{type(error).__name__}: {error}", token, 400 if refused else 0) from None
