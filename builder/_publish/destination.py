"""What every destination offers, and how its failures are met."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from time import sleep
from typing import IO, Protocol, TypeVar

from builder._errors import BuilderError
from builder._records.releases import MANIFEST, Manifest, read_manifest

_T = TypeVar("_T")

TIMEOUT_SECONDS = 120
_PAUSES = (1, 4, 15, 60)
_LONGEST_PAUSE = 300


class Destination(Protocol):
    """Each method may be called again after a failure at any point, and then finishes the job."""

    name: str

    def published(self) -> dict[str, str]:
        """The SHA-256 of the manifest of each version that is published whole."""

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        """Publish a release. It becomes the one that visitors see first only if `latest`."""

    def download(self, version: str, folder: Path) -> None:
        """Put a published release's files in a folder."""


class MissingTokenError(BuilderError):
    """The environment holds no token for a destination."""


class TransientError(BuilderError):
    """A failure that may pass."""

    def __init__(self, message: str, wait: int = 0) -> None:
        super().__init__(message)
        self.wait = wait


def persistently(action: Callable[[], _T]) -> _T:
    for pause in _PAUSES:
        try:
            return action()
        except TransientError as error:
            sleep(min(max(pause, error.wait), _LONGEST_PAUSE))
    return action()


def token_from(*variables: str) -> str:
    for variable in variables:
        if token := os.environ.get(variable, "").strip():
            # An HTTP library would quote a bad header in its error.
            if not re.fullmatch(r"[!-~]+", token):
                raise BuilderError(f"{variable} holds a character that no token has.")
            return token
    raise MissingTokenError(f"{variables[0]} is not set.")


def failure(
    text: str, token: str, status: int = 0, headers: Mapping[str, str] | None = None
) -> BuilderError:
    """The error for a refused request or, with no status, for one that got no answer."""
    headers = headers or {}
    text = " ".join(text.replace(token, "[token]").split())[:300]
    message = f"HTTP {status}: {text}" if status else text
    wait = headers.get("retry-after", "")
    limited = wait or headers.get("x-ratelimit-remaining") == "0"
    # 409 and 412 mean that another writer came first, so the state is worth reading again.
    if status in (0, 408, 409, 412, 429) or status >= 500 or (status == 403 and limited):
        return TransientError(message, int(wait) if wait.isdecimal() else 0)
    return BuilderError(message)


def file_names(manifest: Manifest) -> list[str]:
    return [MANIFEST, *manifest.files]


def copy_release(opener: Callable[[str], IO[bytes]], folder: Path) -> None:
    """Copy a manifest and the files that it lists, which cannot lie outside the folder."""

    def copy(name: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with opener(name) as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)

    copy(MANIFEST)
    for name in read_manifest(folder).files:
        copy(name)
