"""Commits held in memory, for tests of stages that never call git."""

from builder._defects import isolate
from builder._records import Commit, FileChange, digest


class MemoryHistory:
    """Two trees, named "parent" and "fix"."""

    def __init__(self, before, after, message="Fix a bug"):
        self._blobs = {}
        self._trees = {"parent": self._store(before), "fix": self._store(before | after)}
        old, new = self._trees.values()
        changes = tuple(
            FileChange(old_path=path, path=path, old_blob=old.get(path, ""), blob=blob)
            for path, blob in new.items()
            if blob != old.get(path)
        )
        self.commit = Commit(
            id="fix",
            parents=("parent",),
            authored_at=1_770_000_000,
            committed_at=1_770_000_000,
            message=message,
            changes=changes,
        )

    def _store(self, files):
        self._blobs |= {digest(text): text.encode() for text in files.values()}
        return {path: digest(text) for path, text in files.items()}

    def read(self, blob):
        return self._blobs.get(blob)

    def files(self, commit):
        return self._trees[commit]

    def isolate(self):
        return isolate(self.commit, self, "sample")
