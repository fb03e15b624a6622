"""Every text in a corpus, whatever form it comes in."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from identify.identify import tags_from_filename

from builder._errors import BuilderError
from builder._tables import DataFile, files_in, is_table, rows_of, unpacked

# A longer file is read in parts of about this many characters, which overlap by some lines.
_PART, _OVERLAP = 1_000_000, 60
_MEDIA = {"image", "audio", "video", "pdf", "icon", "ttf", "otf", "woff", "woff2", "eot"}
_COMPILED = {".a", ".class", ".dll", ".dylib", ".exe", ".mo", ".o", ".pyc", ".so", ".wasm"}


def texts_in(corpus: Path, tell: Callable[[str], None]) -> Iterator[str]:
    """Afterwards it tells what it read. A corpus in which it finds nothing is an error."""
    read: Counter[str] = Counter()
    for file in files_in(corpus):
        if is_table(file):
            read["table"] += 1
            for row in rows_of(file):
                read["row"] += 1
                yield from _strings(row.value)
        elif b"\0" not in file.start and not _holds_no_code(file):
            read["text file"] += bool(file.start.strip())
            yield PurePath(file.name).name
            yield from _parts(file)
        elif _holds_no_code(file):
            read["skipped"] += 1
        else:
            raise BuilderError(
                f"{file.name} is not UTF-8 text, nor a table or archive that can be read. "
                "Export it as JSONL or Parquet, or move it out of the corpus."
            )
    if not read["row"] and not read["text file"]:
        raise BuilderError(f"{corpus} holds no rows and no text, so it would exclude nothing.")
    counts = [_count(read[noun], noun) for noun in ("row", "table", "text file")]
    parts = [f"{counts[0]} in {counts[1]}"] * bool(read["table"]) + counts[2:] * bool(
        read["text file"]
    )
    skipped = f", and skipped {_count(read['skipped'], 'media or compiled file')}"
    tell(f"exclude: read {' and '.join(parts)} from {corpus}{skipped * bool(read['skipped'])}.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _holds_no_code(file: DataFile) -> bool:
    return file.suffix in _COMPILED or bool(_MEDIA & tags_from_filename(f"file{file.suffix}"))


def _parts(file: DataFile) -> Iterator[str]:
    # An old source file's accented comment must not hide its code.
    text = io.TextIOWrapper(file.stream, encoding="utf-8-sig", errors="replace")
    lines: list[str] = []
    while more := text.readlines(_PART):
        lines = lines[-_OVERLAP:] + more
        yield "".join(lines)


def _strings(row: object) -> Iterator[str]:
    """Each string in a row, and each list of lines as one."""
    pending = [row]
    while pending:
        match value := pending.pop():
            case str():
                yield value
                if (inner := unpacked(value)) is not value:
                    pending.append(inner)
            case bytes():
                pending.append(value.decode(errors="replace"))
            case int():
                yield str(value)  # A short commit id may be all digits.
            case dict():
                pending += [*value, *value.values()]
            case tuple():
                pending += value
            case list():
                pending += value
                yield from _joined(value)


def _joined(values: list[object]) -> Iterator[str]:
    """The lines of a list, which may be records such as {"number": 1, "text": ...}."""
    columns: dict[object, list[str]] = {}
    for value in values:
        for key, line in value.items() if isinstance(value, dict) else [(None, value)]:
            if isinstance(line, str):
                columns.setdefault(key, []).append(line.removesuffix("\n"))
    for lines in columns.values():
        if len(lines) > 1 and not any("\n" in line for line in lines):
            yield "\n".join(lines)
