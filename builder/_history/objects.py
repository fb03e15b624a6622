"""Blobs and trees, all read through one `git cat-file`."""

import os
import posixpath
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from builder import _limits
from builder._errors import BuilderError
from builder._history.process import drain_errors, running

_FOLDER, _LINK, _FILE, _SUBMODULE = b"40", b"12", b"10", b"16"
_LINK_HOPS = 8


def path_text(path: bytes) -> str:
    return path.decode(errors="backslashreplace")


class ObjectReader:
    """Reads objects by id. `missing` collects those that are absent or corrupt."""

    def __init__(self, git_dir: Path) -> None:
        self.missing: set[str] = set()
        self._git_dir = git_dir
        self._cleanup = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        # The stages read the same few files in turn, and neighbouring commits share most trees.
        self._blob = lru_cache(maxsize=16)(self._read_blob)
        self._folder = lru_cache(maxsize=8192)(self._read_folder)
        self.listing = lru_cache(maxsize=64)(self._read_listing)
        self.files = lru_cache(maxsize=2)(self._read_files)
        self._root = lru_cache(maxsize=8)(self._read_root)
        self._entries = lru_cache(maxsize=32)(self._read_entries)

    def close(self) -> None:
        self._stop_git()
        # The caches refer back to this reader, and a worker seldom collects cycles.
        for cache in self._blob, self._folder, self.listing, self.files, self._root, self._entries:
            cache.cache_clear()

    def read(self, blob: str) -> bytes | None:
        try:
            return self._blob(blob) if blob else None
        except KeyError:
            return None

    def has(self, name: str) -> bool:
        try:
            self._read(name, _limits.FILE_BYTES)
        except KeyError:
            return False
        return True

    def _read_files(self, commit: str) -> dict[str, str]:
        """The blob of each regular file, up to the limit on files in a tree."""
        files: dict[str, str] = {}
        pending, room = [("", self._root(commit))], _limits.TREE_ENTRIES
        while pending and room > 0:
            try:
                blobs, folders = self._folder(*pending.pop())
            except KeyError:
                continue
            files.update(blobs)
            room -= len(blobs) + len(folders)
            pending += reversed(folders)
        return files

    def read_path(self, commit: str, path: str) -> bytes | None:
        """A file's bytes, following links that stay within the commit."""
        for _ in range(_LINK_HOPS):
            folder, name = posixpath.split(path)
            mode, blob = self.listing(commit, folder).get(name, (b"", ""))
            content = self.read(blob) if mode.startswith((_FILE, _LINK)) else None
            if content is None or mode.startswith(_FILE):
                return content
            path = posixpath.normpath(posixpath.join(folder, path_text(content))).lstrip("/")
        return None

    def export(self, commit: str, folder: Path) -> dict[Path, str]:
        """Write a commit's files as stored. `git archive` would obey export-ignore and filters.

        Each submodule gets an empty folder, which is returned with its commit.
        """
        try:
            links, submodules = [], {}
            for path, mode, name in self._walk(self._root(commit), folder):
                if mode.startswith(_FOLDER):
                    path.mkdir(parents=True, exist_ok=True)
                elif mode.startswith(_SUBMODULE):
                    path.mkdir(exist_ok=True)
                    submodules[path] = name
                elif mode.startswith(_LINK):
                    links.append((path, self._read(name) or b""))
                elif mode.startswith(_FILE) and self.has(name):
                    path.write_bytes(self._read(name) or b"")
                    path.chmod(0o755 if mode.endswith(b"755") else 0o644)
            # Last, so that nothing is written through a link.
            for path, target in links:
                path.symlink_to(os.fsdecode(target))
            return submodules
        except KeyError as error:
            raise BuilderError(f"Object {error.args[0]} is missing or corrupt.") from None

    def _walk(self, tree: str, folder: Path) -> Iterator[tuple[Path, bytes, str]]:
        pending, room = [(folder, _FOLDER, tree)], _limits.TREE_ENTRIES
        while pending:
            yield (entry := pending.pop())
            if (room := room - 1) < 0:
                raise BuilderError(f"The commit holds over {_limits.TREE_ENTRIES:,} files.")
            if entry[1].startswith(_FOLDER):
                pending += [
                    (entry[0] / os.fsdecode(name), mode, child)
                    for mode, name, child in self._entries(entry[2])
                    if name.lower() not in (b".", b"..", b".git") and b"/" not in name
                ]

    def _read_root(self, commit: str) -> str:
        try:
            header = (self._read(commit) or b"").partition(b"\n")[0]
        except KeyError:
            header = b""
        if not header.startswith(b"tree "):
            raise BuilderError(f"Commit {commit} is missing or corrupt.")
        return header[5:].decode()

    def _read_entries(self, tree: str) -> list[tuple[bytes, bytes, str]]:
        entry = re.compile(rb"0*(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), re.DOTALL)
        entries = entry.findall(self._read(tree) or b"")
        return [(mode, name, child.hex()) for mode, name, child in entries]

    def _read_folder(self, prefix: str, tree: str) -> tuple[dict[str, str], list[tuple[str, str]]]:
        blobs, folders = {}, []
        for mode, name, child in self._entries(tree):
            if mode.startswith(_FILE):
                blobs[prefix + path_text(name)] = child
            elif mode.startswith(_FOLDER):
                folders.append((f"{prefix}{path_text(name)}/", child))
        return blobs, folders

    def _read_listing(self, commit: str, folder: str) -> dict[str, tuple[bytes, str]]:
        """The mode and id of each entry of one folder. The names of folders end in a slash."""
        parent, name = posixpath.split(folder)
        try:
            tree = self.listing(commit, parent)[f"{name}/"][1] if folder else self._root(commit)
            entries = self._entries(tree)
        except KeyError:
            return {}
        return {
            path_text(name) + "/" * mode.startswith(_FOLDER): (mode, child)
            for mode, name, child in entries
        }

    def _read_blob(self, blob: str) -> bytes | None:
        return self._read(blob, _limits.FILE_BYTES)

    def _read(self, name: str, limit: float = float("inf")) -> bytes | None:
        """An object's bytes, or None past the limit. A KeyError is not cached, as None would be."""
        try:
            requests, replies = self._pipes()
            requests.write(f"{name}\n".encode())
            requests.flush()
            header = replies.readline().split()
        except BrokenPipeError:
            header = []
        if len(header) == 3:
            size = int(header[2])
            if size > limit:
                self._stop_git()  # Quicker than reading to the end.
                return None
            content = replies.read(size)
            if replies.read(1):
                return content
        if len(header) != 2:
            self._stop_git()  # Git dies on a corrupt object.
        self.missing.add(name)
        raise KeyError(name)

    def _stop_git(self) -> None:
        self._cleanup.close()
        self._process = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if self._process is None:
            command = [f"--git-dir={self._git_dir}", "cat-file", "--batch"]
            self._process = self._cleanup.enter_context(running(command, stdin=subprocess.PIPE))
            drain_errors(self._process)
        return cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
