"""Writes a release: whole or not at all, and the same bytes for the same contents."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from builder._errors import BuilderError
from builder._files import json_line, write_atomically
from builder._records import Defect, Item, digest
from builder._records.releases import MANIFEST, Manifest, Source, checksum
from builder._release.contents import DEFECTS, Contents, Notices, count, item_fields, split_path
from builder._release.documents import documents


def write_release(
    folder: Path, draft: Manifest, contents: Contents, previous: Manifest | None
) -> Manifest:
    """Fill an empty folder. The result is `draft` with its counts, sources and checksums."""
    tasks: Counter[str] = Counter()
    groups: set[str] = set()
    keys = item_fields(draft)

    def rows(items: Iterable[Item]) -> Iterator[bytes]:
        for item in items:
            tasks[item.task] += 1
            groups.add(item.group)
            row = asdict(replace(item, canary=draft.canary, repo=contents.defects[item.group].repo))
            yield json_line({name: row[name] for name in keys})

    for split, items in contents.splits.items():
        path = folder / split_path(split)
        write_atomically(path, rows(items))
        if not path.stat().st_size:
            path.unlink()  # `datasets` cannot load an empty split.
    if not groups:
        raise BuilderError(f"{draft.version} would hold no items.")
    defects = [contents.defects[group] for group in sorted(groups)]
    # The message and the tests are not screened, and the items hold what they need of them.
    bare = (asdict(replace(defect, symptom="", topic="", tests=())) for defect in defects)
    write_atomically(
        folder / DEFECTS, (json_line(fields | {"canary": draft.canary}) for fields in bare)
    )
    sources = tuple(_write_sources(folder, defects, contents.notices))
    paths = (path for path in folder.rglob("*") if path.is_file())
    files = dict(sorted((path.relative_to(folder).as_posix(), checksum(path)) for path in paths))
    manifest = replace(draft, counts=count(tasks, defects), sources=sources, files=files)
    for name, text in documents(manifest, previous).items():
        write_atomically(folder / name, text.encode())
        files[name] = hashlib.sha256(text.encode()).hexdigest()
    manifest = replace(manifest, files=dict(sorted(files.items())))
    write_atomically(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return manifest


def _write_sources(folder: Path, defects: list[Defect], notices: Notices) -> Iterator[Source]:
    sources = defaultdict(list)
    for defect in defects:
        sources[defect.repo, defect.license].append(defect)
    for (repo, license_id), members in sorted(sources.items()):
        home = f"licenses/{_file_name(repo.rsplit('/')[-1])}-{digest(repo, license_id)[:8]}"
        files: dict[str, bytes] = {}
        for name, text in sorted({pair for each in members for pair in notices[each.id].items()}):
            path = f"{home}/{_file_name(name)}"
            # A file may have changed between two fixes, or differ from another in case alone.
            if text not in files.values():
                is_taken = path.lower() in map(str.lower, files)
                files[f"{path}-{digest(text)[:8]}" if is_taken else path] = text
        for path, text in files.items():
            write_atomically(folder / path, text)
        yield Source(
            repo=repo,
            license=license_id,
            license_files=tuple(sorted(files)),
            commits=tuple(sorted({each.commit for each in members})),
        )


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]|\A\.", "_", name)[:80]
