"""GitHub Releases. A release stays a draft until its assets are up and their digests match."""

import hashlib
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import requests

from builder._errors import BuilderError
from builder._publish.destination import (
    TIMEOUT_SECONDS,
    DamagedCopyError,
    TransientError,
    copy_release,
    failure,
    file_names,
    token_from,
)
from builder._records import Record
from builder._records.releases import MANIFEST, Manifest, checksum

_T = TypeVar("_T")
_API = "https://api.github.com"
_BINARY = "application/octet-stream"
_NOTES_CHARACTERS = 100_000


class _Asset(Record, frozen=True):
    name: str
    url: str
    state: str
    # GitHub Enterprise Server may give none.
    digest: str | None = None


class _Release(Record, frozen=True):
    tag_name: str
    url: str
    upload_url: str
    draft: bool
    assets: tuple[_Asset, ...]
    body: str | None = None

    @property
    def is_ours(self) -> bool:
        """The repository may also have releases of its code. One of ours may have lost an asset."""
        notes = (self.body or "").replace("\\", "").splitlines()[:1]
        is_whole = self.asset(f"{self.tag_name}.zip") and self.asset(MANIFEST)
        return bool(is_whole) or notes == [f"# Changes in {self.tag_name}"]

    def asset(self, name: str) -> _Asset | None:
        return next((asset for asset in self.assets if asset.name == name), None)


class _Repository(Record, frozen=True):
    private: bool


class GitHub:
    def __init__(self, repo: str) -> None:
        self.name = f"GitHub {repo}"
        api = (os.environ.get("GITHUB_API_URL") or _API).rstrip("/")
        self.page = f"https://github.com/{repo}" if api == _API else ""
        self.address = f"{api}/repos/{repo}"
        self._url = f"{self.address}/releases"

    def published(self) -> dict[str, str]:
        return {
            release.tag_name: self._checksum(asset) if (asset := release.asset(MANIFEST)) else ""
            for release in self._releases()
            if not release.draft and release.is_ours
        }

    def is_private(self) -> bool:
        return _decode(self._call("GET", self.address), _Repository).private

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        release = self._find(manifest.version) or self._draft(folder, manifest)
        if not release.draft:
            raise BuilderError(f"it has another release with the tag {manifest.version}.")
        self._attach_all(release, folder, manifest)
        self._call("PATCH", release.url, json={"draft": False, "make_latest": str(latest).lower()})

    def download(self, version: str, folder: Path) -> None:
        release = self._find(version)
        asset = release and release.asset(f"{version}.zip")
        if not asset:
            raise DamagedCopyError(f"{version}.zip has gone.")
        with tempfile.TemporaryFile() as file:
            file.writelines(self._content(asset))
            try:
                with zipfile.ZipFile(file) as archive:
                    copy_release(lambda name: archive.open(f"{version}/{name}"), folder)
            except (zipfile.BadZipFile, KeyError, zlib.error) as error:
                raise DamagedCopyError(f"{asset.name} is damaged: {error}") from error

    def looks_whole(self, folder: Path, manifest: Manifest) -> bool:
        release = self._find(manifest.version)
        if not (asset := release and release.asset(f"{manifest.version}.zip")):
            return False
        with _packed(folder, manifest) as archive:
            return self._checksum(asset) == checksum(archive)

    def repair(self, folder: Path, manifest: Manifest) -> None:
        if not (release := self._find(manifest.version)):
            raise BuilderError(f"release {manifest.version} has gone. Run this again.")
        self._attach_all(release, folder, manifest)

    def _attach_all(self, release: _Release, folder: Path, manifest: Manifest) -> None:
        with _packed(folder, manifest) as archive:
            for path in (archive, folder / MANIFEST):
                self._attach(release, path)

    def _releases(self) -> Iterator[_Release]:
        """Only this listing shows drafts: a look-up by tag does not."""
        url: str | None = f"{self._url}?per_page=100"
        while url:
            response = self._call("GET", url)
            yield from _decode(response, list[_Release])
            url = response.links.get("next", {}).get("url")

    def _find(self, tag: str) -> _Release | None:
        tagged = (release for release in self._releases() if release.tag_name == tag)
        return min(tagged, key=lambda release: release.draft, default=None)

    def _draft(self, folder: Path, manifest: Manifest) -> _Release:
        fields = {
            "tag_name": manifest.version,
            "name": f"{manifest.name} {manifest.version}",
            "body": (folder / "CHANGES.md").read_text(encoding="utf-8")[:_NOTES_CHARACTERS],
            "draft": True,
        }
        return _decode(self._call("POST", self._url, json=fields), _Release)

    def _attach(self, release: _Release, path: Path) -> None:
        expected = checksum(path)
        if asset := release.asset(path.name):
            if asset.state == "uploaded" and self._checksum(asset) == expected:
                return
            self._call("DELETE", asset.url)  # A failed upload leaves an empty asset behind.
        with path.open("rb") as file:
            response = self._call(
                "POST",
                release.upload_url.partition("{")[0],
                {"Content-Type": _BINARY},
                params={"name": path.name},
                data=file,
            )
        if self._checksum(_decode(response, _Asset)) != expected:
            raise TransientError(f"{path.name} arrived damaged.")

    def _checksum(self, asset: _Asset) -> str:
        if asset.digest and asset.digest.startswith("sha256:"):
            return asset.digest.removeprefix("sha256:")
        total = hashlib.sha256()
        for chunk in self._content(asset):
            total.update(chunk)
        return total.hexdigest()

    def _content(self, asset: _Asset) -> Iterator[bytes]:
        with self._call("GET", asset.url, {"Accept": _BINARY}, stream=True) as response:
            try:
                yield from response.iter_content(1 << 20)
            except requests.RequestException as error:
                raise TransientError(f"the download of {asset.name} broke off.") from error

    def _call(
        self, method: str, url: str, headers: dict[str, str] | None = None, **options: Any
    ) -> requests.Response:
        token = token_from("GITHUB_TOKEN", "GH_TOKEN")

        # As `auth`, the token wins over ~/.netrc, and is not sent on to another host.
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"
            return request

        usual = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        options |= {"headers": usual | (headers or {}), "auth": authorize}
        try:
            response = requests.request(method, url, timeout=TIMEOUT_SECONDS, **options)
        except requests.RequestException as error:
            raise failure(f"no answer: {error}", token) from None
        if response.status_code == 422 and "already_exists" in response.text:
            raise TransientError("another upload of the same name came first.")
        if not response.ok:
            raise failure(response.text, token, response.status_code, response.headers)
        return response


def _decode(response: requests.Response, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError as error:
        raise TransientError(f"its reply is not what the API documents: {error}") from error


@contextmanager
def _packed(folder: Path, manifest: Manifest) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, f"{manifest.version}.zip")
        _pack(folder, manifest, archive)
        yield archive


def _pack(folder: Path, manifest: Manifest, path: Path) -> None:
    """Without dates or owners, so that a resumed upload recognises its archive."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in file_names(manifest):
            entry = zipfile.ZipInfo(f"{manifest.version}/{name}")
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.external_attr = 0o644 << 16
            entry.file_size = (folder / name).stat().st_size
            with (folder / name).open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
