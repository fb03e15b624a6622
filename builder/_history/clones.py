"""Bare copies of remote repositories, kept between runs."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder import _limits
from builder._errors import BuilderError
from builder._files import cache_folder
from builder._history.access import is_open_to_all, needs_login
from builder._history.locations import (
    check_url,
    folder_name,
    without_credentials,
    without_secrets_of,
)
from builder._history.process import GitError, run, run_remote
from builder._records import digest

_DEFAULT_BRANCH = "refs/default/HEAD"
# The pattern, unlike a plain HEAD, also suits a remote that has no commit yet.
_EVERYTHING = ("+refs/heads/*:refs/heads/*", f"+HEAD*:{_DEFAULT_BRANCH}*")
_SETTINGS = (
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={_limits.SILENCE_SECONDS}",
)
_DAMAGE = re.compile("corrupt|bad object|inflate|not a git repository|all necessary objects")


class Clone:
    """The copy of one URL. The URL is never written to it, since it may hold a token."""

    def __init__(self, url: str) -> None:
        check_url(url)
        self._url = url
        self._shown = without_credentials(url)
        name = re.sub(r"[^\w.-]", "_", folder_name(self._shown))[:60]
        self.git_dir = cache_folder() / "clones" / f"{name}-{digest(self._shown)}.git"
        self._complete = self.git_dir / "complete"
        self._access = self.git_dir / "access"

    @property
    def is_private(self) -> bool | None:
        """Whether it took credentials to read, when last fetched. None if that was not noted."""
        return self._access.read_bytes() != b"open" if self._access.exists() else None

    def ensure(self) -> None:
        if not self._complete.exists():
            self.fetch()

    def fetch(self, commit: str = "") -> None:
        """Bring every branch up to date, or get one commit that no branch holds."""
        with self._locked():
            if not self._complete.exists():
                self._start()
            # Only a killed git leaves these, and it would refuse to go on beside its locks.
            for pattern in ("**/*.lock", "objects/pack/tmp_*"):
                for leftover in self.git_dir.glob(pattern):
                    leftover.unlink()
            try:
                self._fetch((commit,) if commit else _EVERYTHING)
            except GitError as error:
                cause = without_secrets_of(self._url, str(error))
                if self._complete.exists() and _DAMAGE.search(cause):
                    raise GitError(cause) from None
                if needs_login(error):
                    self._access.write_bytes(b"private")
                    cause = "it is private or does not exist, and git has no credentials for it"
                if not self._complete.exists():
                    shutil.rmtree(self.git_dir, ignore_errors=True)
                raise BuilderError(f"Cannot fetch {self._shown}: {cause}.") from None
            self._complete.touch()

    def discard(self) -> None:
        """Have the next fetch start afresh."""
        self._complete.unlink(missing_ok=True)

    def _start(self) -> None:
        shutil.rmtree(self.git_dir, ignore_errors=True)
        run("init", "--quiet", "--bare", "--template=", "--", str(self.git_dir))
        run(f"--git-dir={self.git_dir}", "symbolic-ref", "HEAD", _DEFAULT_BRANCH)

    def _fetch(self, wanted: tuple[str, ...]) -> None:
        git = (f"--git-dir={self.git_dir}", *(word for each in _SETTINGS for word in ("-c", each)))
        # A big fetch is rightly slow, so a short request first finds out a silent server.
        if not (is_open := is_open_to_all(self._url, self.git_dir)):
            listing = ("ls-remote", "--heads", "--", self._url)
            run_remote(*git, *listing, seconds=_limits.SILENCE_SECONDS)
        self._access.write_bytes(b"open" if is_open else b"private")
        run_remote(
            *git,
            *("fetch", "--quiet", "--prune", "--no-tags", "--update-head-ok", "--update-shallow"),
            *("--no-write-fetch-head", "--", self._url, *wanted),
            seconds=_limits.CLONE_SECONDS,
        )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            self.git_dir.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(Path(f"{self.git_dir}.lock"), timeout=_limits.CLONE_SECONDS):
                yield
        except Timeout:
            raise BuilderError(f"Another run is still fetching {self._shown}.") from None
        except OSError as error:
            raise BuilderError(
                f"Cannot write to {self.git_dir.parent}: {error.strerror}. "
                "Set XDG_CACHE_HOME to a folder for clones."
            ) from error
