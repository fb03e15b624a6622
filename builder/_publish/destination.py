"""What every destination offers, and how its failures are met."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from time import sleep, time
from typing import IO, Protocol, TypeVar

from builder._errors import BuilderError
from builder._records.releases import MANIFEST, Manifest, read_manifest
from builder._tokens import hide_in_message

_T = TypeVar("_T")

TIMEOUT_SECONDS = 120
_PAUSES = (1, 4, 15, 60)
# GitHub's limits are by the hour.
_LONGEST_PAUSE = 3660
# What GitHub asks for, when it names no time.
_LIMITED_PAUSE = 60


class Destination(Protocol):
    """Each method may be called again after a failure at any point, and then finishes the job."""

    name: str
    # Tells it from a namesake on another server.
    address: str

    def published(self) -> dict[str, str]:
        """The SHA-256 of the manifest of each version that is published. "" if it has lost it."""

    def is_private(self) -> bool:
        """Whether a release sent there would be kept from the public."""

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        """Publish a release. It becomes the one that visitors see first only if `latest`."""

    def download(self, version: str, folder: Path) -> None:
        """Put a published release's files in a folder."""

    def looks_whole(self, folder: Path, manifest: Manifest) -> bool:
        """Whether a published release has the same files as this one, by their digests."""

    def repair(self, folder: Path, manifest: Manifest) -> None:
        """Make a damaged copy whole, or say how to."""


class MissingTokenError(BuilderError):
    """The environment holds no token for a destination."""


class DamagedCopyError(BuilderError):
    """A destination lacks a file of a release, or cannot unpack it."""


class TransientError(BuilderError):
    """A failure that may pass. `wait` is None for a rate limit that names no time."""

    def __init__(self, message: str, wait: float | None = 0) -> None:
        super().__init__(message)
        self.wait = wait


def persistently(action: Callable[[], _T]) -> _T:
    for attempt, pause in enumerate(_PAUSES):
        try:
            return action()
        except TransientError as error:
            wait = _LIMITED_PAUSE << attempt if error.wait is None else error.wait
            if wait > _LONGEST_PAUSE:  # To ask sooner could get the token banned.
                raise BuilderError(f"{error} Try again in {wait / 60:.0f} minutes.") from error
            sleep(max(pause, wait))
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
    text = hide_in_message(" ".join(text.replace(token, "[token]").split())[:1000])[:300]
    message = f"HTTP {status}: {text}" if status else text
    wait = _wait_asked(status, headers)
    if status == 429 or (status == 403 and (wait is not None or "rate limit" in text.lower())):
        return TransientError(message, wait)
    # 409 and 412 mean that another writer came first, so the state is worth reading again.
    if status in (0, 408, 409, 412) or status >= 500:
        return TransientError(message, wait or 0)
    return BuilderError(message)


def _wait_asked(status: int, headers: Mapping[str, str]) -> float | None:
    """In seconds, from Retry-After, GitHub's x-ratelimit-reset or the Hub's RateLimit."""
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    if day := parsedate_tz(after):
        return max(mktime_tz(day) - time(), 0)
    if headers.get("x-ratelimit-remaining") == "0":
        return max(int(reset) - time(), 0) + 1 if reset.isdecimal() else _LIMITED_PAUSE
    # The Hub sends this with every reply.
    windows = re.findall(r";\s*t=(\d+)", headers.get("ratelimit", "")) if status == 429 else []
    return max(map(int, windows)) + 1 if windows else None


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
