"""Keeps compiled modules by their content, so that one compilation serves every fix."""

from __future__ import annotations

import hashlib
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

_FOLDER = Path("/env/bytecode")
# Files that hold a mutant, which nobody will ask for again.
passing: set[str] = set()


def cache_imports() -> None:
    usual = SourceFileLoader.get_code

    def get_code(loader: Any, name: str) -> CodeType | None:
        path = loader.get_filename(name)
        if type(loader) is not SourceFileLoader or not path.startswith(("/env/", "/scratch/")):
            return usual(loader, name)
        source = loader.get_data(path)
        return _cached(path, source, "", lambda: loader.source_to_code(source, path))

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010


def cache_assertions() -> None:
    """The same for the modules in which pytest rewrites the assertions."""
    import pytest
    from _pytest.assertion import rewrite

    usual = rewrite._rewrite_test

    def rewrite_test(path: Path, config: Any) -> tuple[os.stat_result, CodeType]:
        file = Path(path)
        code = _cached(
            str(path), file.read_bytes(), pytest.__version__, lambda: usual(path, config)[1]
        )
        return file.stat(), code

    vars(rewrite).update(
        _rewrite_test=rewrite_test, _read_pyc=lambda *_: None, _write_pyc=lambda *_: False
    )


def _cached(path: str, source: bytes, variant: str, build: Callable[[], CodeType]) -> CodeType:
    key = f"{sys.version} {sys.flags.optimize} {variant} {path}\n".encode(errors="replace")
    entry = _FOLDER / hashlib.sha1(key + source).hexdigest()
    with suppress(OSError, EOFError, ValueError):
        code: CodeType = marshal.loads(entry.read_bytes())
        return code
    code = build()
    if path not in passing:
        with suppress(OSError):
            draft = entry.with_suffix(f".{os.urandom(4).hex()}")
            draft.write_bytes(marshal.dumps(code))
            draft.replace(entry)
    return code
