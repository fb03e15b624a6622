"""Puts a mutant into a process that has already imported the fix.

That equals a fresh import only if the mutant changes nothing but the bodies of functions that
have not yet been called. Any other mutant is declined, and gets a fresh process.
"""

from __future__ import annotations
import __future__

import ast
import gc
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any

from .events import ROOT

_FUTURES = __future__.annotations.compiler_flag
# Whether it takes *args or **kwargs, and is a generator or a coroutine.
_KIND = 0x2AC


class DeclinedError(Exception):
    pass


class Swapper:
    """Make it before the first import of the project, and call `settle` after the last."""

    def __init__(self) -> None:
        self._called: set[tuple[str, int, str]] = set()
        self._functions: dict[str, list[FunctionType]] = {}
        threading.settrace(self._note)
        sys.settrace(self._note)

    def _note(self, frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if code.co_filename.startswith(ROOT):
            self._called.add((code.co_filename, code.co_firstlineno, code.co_name))

    def settle(self) -> None:
        # A fork has no threads, and another tracer has hidden calls from ours.
        self._is_sound = threading.active_count() == 1 and sys.gettrace() == self._note
        sys.settrace(None)
        threading.settrace(None)
        for each in gc.get_objects():
            if type(each) is FunctionType and each.__code__.co_filename.startswith(ROOT):
                self._functions.setdefault(each.__code__.co_filename, []).append(each)

    def plan(self, files: dict[str, Any]) -> list[tuple[FunctionType, CodeType]]:
        """`files` holds the fix's text of each changed file, and the edits to its lines."""
        if not self._is_sound:
            raise DeclinedError
        loaded = {path for path, _, _ in self._called}
        try:
            return [
                pair
                for path, (source, edits) in files.items()
                if ROOT + path in loaded
                for pair in self._plan_file(ROOT + path, source, edits)
            ]
        except (SyntaxError, ValueError, RecursionError) as error:
            raise DeclinedError from error

    def _plan_file(
        self, path: str, source: str, edits: list[Any]
    ) -> Iterator[tuple[FunctionType, CodeType]]:
        def shift(line: int) -> int:
            return sum(len(added) - (end - start) for start, end, added in edits if end < line)

        functions, left = set(self._functions.get(path, ())), list(edits)
        for classes, node in _outermost(source):
            body = node.body[ast.get_docstring(node) is not None :]
            top = _first_line(body[0]) if body else node.end_lineno + 1
            is_own_line = bool(body) and not _lines(source)[top - 1][: body[0].col_offset].strip()
            own = [e for e in left if is_own_line and top - 1 <= e[0] and e[1] <= node.end_lineno]
            if not own:
                continue
            left = [edit for edit in left if edit not in own]
            key = (path, _first_line(node), node.name)
            if key in self._called:
                raise DeclinedError
            found = [each for each in functions if _key(each.__code__) == key]
            if not found:
                raise DeclinedError
            for function in found:
                code = _compiled(function.__code__, source, classes, node, own)
                yield function, _moved(code, key[1] + shift(key[1]) - code.co_firstlineno)
            functions.difference_update(found)
        if left:
            raise DeclinedError
        for function in functions:
            if lines := shift(function.__code__.co_firstlineno):
                yield function, _moved(function.__code__, lines)


def _key(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


def _first_line(node: Any) -> int:
    return int(min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))))


@lru_cache(maxsize=32)
def _lines(source: str) -> list[str]:
    return source.split("\n")


@lru_cache(maxsize=32)
def _outermost(source: str) -> list[tuple[tuple[str, ...], Any]]:
    """Functions and methods, each with the names of the classes around it."""
    found = []
    pending: list[tuple[tuple[str, ...], ast.AST]] = [((), ast.parse(source))]
    while pending:
        classes, node = pending.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            found.append((classes, node))
        elif not isinstance(node, ast.expr):
            inner = (*classes, node.name) if isinstance(node, ast.ClassDef) else classes
            pending += [(inner, child) for child in ast.iter_child_nodes(node)]
    return found


def _compiled(
    old: CodeType, source: str, classes: tuple[str, ...], node: Any, edits: list[Any]
) -> CodeType:
    """The edited function alone, within empty classes that give it the same private names."""
    first = _first_line(node) - 1
    lines = _lines(source)[first : node.end_lineno]
    for start, end, added in reversed(edits):
        lines[start - first : end - first] = added
    frame = [f"{' ' * depth}class {name}:" for depth, name in enumerate(classes)]
    frame = frame or ["if 1:"] * bool(node.col_offset)
    tree: Any = ast.parse("\n".join([*frame, *lines]))
    inner = tree
    for _ in range(len(frame) + 1):
        if len(inner.body) != 1:  # A line has left the function.
            raise DeclinedError
        inner = inner.body[0]
    code: CodeType = compile(tree, old.co_filename, "exec", old.co_flags & _FUTURES, True)
    for name in (*classes, node.name):
        nested = [c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name]
        if not nested:
            raise DeclinedError
        code = nested[-1]
    if code.co_freevars != old.co_freevars or (code.co_flags ^ old.co_flags) & _KIND:
        raise DeclinedError
    return code


def _moved(code: CodeType, lines: int) -> CodeType:
    constants = tuple(_moved(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=constants)
