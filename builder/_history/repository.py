"""One repository, opened for reading."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from builder import _limits
from builder._errors import BuilderError
from builder._history import graph
from builder._history.clones import Clone
from builder._history.licenses import Snapshot, license_of
from builder._history.locations import (
    absolute,
    folder_name,
    is_url,
    public_url,
    without_credentials,
)
from builder._history.log import read_commits
from builder._history.objects import ObjectReader
from builder._history.process import GitError, run
from builder._history.renames import with_renames
from builder._history.submodules import submodule_sources
from builder._records import Commit, digest

# A commit's id, the merge that brought it in or "", and the number of commits that it brought.
Placed = tuple[str, str, int]
_SUBMODULE_DEPTH = 2


@contextmanager
def open_repository(
    location: str | Path, update: bool = False, afresh: bool = False
) -> Iterator["Repository"]:
    """Open a path, or the cached copy of a URL, which `update` fetches and `afresh` replaces."""
    location = absolute(location)
    clone = Clone(location) if is_url(location) else None
    if clone and afresh:
        clone.discard()
    if clone:
        clone.fetch() if update else clone.ensure()
    git_dir = clone.git_dir if clone else _git_dir(location)
    with closing(Repository(git_dir, location, clone)) as repository:
        yield repository


def _git_dir(location: str) -> Path:
    if not os.path.lexists(location):
        raise BuilderError(f"{location or repr('')}: no such folder, and not a URL.")
    if Path(location).is_file():
        raise BuilderError(f"{location} is a file, not a git repository.")
    try:
        return Path(run("-C", location, "rev-parse", "--absolute-git-dir"))
    except GitError as error:
        if "dubious ownership" in str(error) or "unsafe repository" in str(error):
            raise BuilderError(
                f"{location} belongs to another user. If you trust it, run: "
                f"git config --global --add safe.directory {shlex.quote(location)}"
            ) from None
        if "not a git repository" in str(error):
            raise BuilderError(f"{location} is not a git repository.") from None
        raise BuilderError(f"Cannot open {location}: {error}.") from None


class Repository:
    """Not to be shared between threads or processes."""

    def __init__(self, git_dir: Path, location: str, clone: Clone | None) -> None:
        self.git_dir = git_dir
        self._location = location
        self._clone = clone
        self._fetched = False
        self._objects = ObjectReader(git_dir)
        self.read = self._objects.read
        self.has = self._objects.has
        self.missing = self._objects.missing
        self.close = self._objects.close

    @cached_property
    def head(self) -> str:
        """The tip of the current branch, else of the newest branch, else ""."""
        try:
            return self._git("rev-parse", "--verify", "--quiet", "HEAD")
        except GitError:
            newest = ("--sort=-committerdate", "--count=1", "--format=%(objectname)", "refs/heads")
            return self._git("for-each-ref", *newest)

    @cached_property
    def url(self) -> str:
        """The public address, or "" if none is known."""
        if self._clone:
            return public_url(self._location)
        with suppress(GitError):
            return public_url(self._git("config", "--local", "--get", "remote.origin.url"))
        return ""

    @cached_property
    def name(self) -> str:
        """The public address, or the folder's name and the first commit: `shop@1a2b3c4d`."""
        if self.url:
            return self.url
        place = without_credentials(self._location) if self._clone else str(self._common_dir)
        name = folder_name(place)
        if not self.head:
            return name
        root = self._git("rev-list", "--first-parent", "--max-parents=0", self.head, "--")
        return f"{name}@{root[:8]}"

    @cached_property
    def boundary(self) -> str:
        """A mark of where a shallow history is cut off, which changes when it is deepened."""
        shallow = self._common_dir / "shallow"
        return digest(shallow.read_bytes()) if shallow.exists() else ""

    def continues(self, commit: str) -> bool:
        """Whether the main line runs through a commit, so that all before it is as it was."""
        if commit == self.head:
            return True
        try:
            added = self._git("rev-list", "--first-parent", "--parents", self.head, f"^{commit}")
        except GitError:
            return False
        return added.rpartition("\n")[2].split()[1:2] == [commit]

    def export(self, commit: str, folder: Path, depth: int = _SUBMODULE_DEPTH) -> None:
        """Write a commit's files, with those of the submodules that can be read."""
        cloned_from = self.url if self._clone else ""
        for place, pinned in self._objects.export(commit, folder).items():
            path = str(place.relative_to(folder))
            for source in submodule_sources(self._common_dir, commit, path, cloned_from):
                # Nothing is written into a folder that could hold a link.
                if depth and not any(place.iterdir()):
                    with suppress(BuilderError), open_repository(source) as submodule:
                        submodule.reaches(pinned)
                        submodule.export(pinned, place, depth - 1)

    def reaches(self, commit: str) -> bool:
        """Whether a commit is here. A copy is fetched once if not: another machine's is newer."""
        if self._clone and not self._fetched and not self.has(commit):
            self._fetched = True
            self._clone.fetch()
            self.close()
        return self.has(commit)

    def walk(self, known: str = "") -> Iterator[graph.Step]:
        """The history, newest first, down to a commit that it `continues`."""
        return graph.walk(self.git_dir, self.head, known) if self.head else iter(())

    def commits(self) -> Iterator[Commit]:
        """The whole history, oldest first. Merges and first commits list no changes."""
        return self.read_commits(list(self._places.values())[::-1])

    def commit(self, revision: str) -> Commit:
        """Any one commit. A merge is compared with its first parent."""
        commit = self._resolve(revision)
        [found] = self.read_commits([self._places.get(commit, (commit, "", 0))], diff_merges=True)
        return found

    def read_commits(self, wanted: Sequence[Placed], diff_merges: bool = False) -> Iterator[Commit]:
        """The commits of a stretch of history, through one process."""
        merges = list(dict.fromkeys(merge for _, merge, _ in wanted if merge))
        ids = [*merges, *(commit for commit, _, _ in wanted)]
        with closing(read_commits(self.git_dir, ids, diff_merges)) as commits:
            messages = {merge: _next(commits, merge).message for merge in merges}
            for commit_id, merge, size in wanted:
                commit = _next(commits, commit_id)
                changes = commit.changes
                if len(changes) <= _limits.COMMIT_FILES:
                    changes = with_renames(changes, self.read)
                yield replace(
                    commit, changes=changes, merge_message=messages.get(merge, ""), merge_size=size
                )

    def touching(self, paths: Iterable[str]) -> set[str]:
        """The commits that changed any of these files."""
        command = ("--literal-pathspecs", "rev-list", "--full-history", self.head, "--", *paths)
        return set(self._git(*command).split())

    def files(self, commit: str) -> Mapping[str, str]:
        return self._objects.files(commit)

    def license(self, commit: str, paths: Iterable[str]) -> str:
        """The SPDX expression that holds for these files at a commit, or "" if it is unknown."""
        return license_of((self.snapshot(commit), path) for path in paths)

    def snapshot(self, commit: str) -> Snapshot:
        objects = self._objects
        return Snapshot(partial(objects.listing, commit), partial(objects.read_path, commit))

    @cached_property
    def _places(self) -> dict[str, Placed]:
        steps = list(self.walk())
        sizes = Counter(step.merge for step in steps if step.merge and step.parent_count < 2)
        return {step.id: (step.id, step.merge, sizes[step.merge]) for step in steps}

    @cached_property
    def _common_dir(self) -> Path:
        linked = (self.git_dir / "commondir").exists()
        shared = self._git("rev-parse", "--git-common-dir") if linked else self.git_dir
        return Path(shared).resolve()

    def _resolve(self, revision: str) -> str:
        lookup = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        with suppress(GitError):
            if not revision.startswith("^"):  # Git would verify that, and print it back.
                return self._git(*lookup)
        with suppress(BuilderError):
            if self._clone and re.fullmatch("[0-9a-f]{40}", revision):
                self._clone.fetch(revision)
                return self._git(*lookup)
        raise BuilderError(f"{without_credentials(self._location)} has no commit {revision!r}.")

    def _git(self, *arguments: str) -> str:
        return run(f"--git-dir={self.git_dir}", *arguments)


def _next(commits: Iterator[Commit], expected: str) -> Commit:
    commit = next(commits, None)
    if commit is None or commit.id != expected:
        raise GitError(f"commit {expected} is missing or corrupt")
    return commit
