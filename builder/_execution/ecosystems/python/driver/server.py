"""Answers each request from a fork of itself.

A cold server forks before pytest starts, and serves any request. A warm one forks once the fix's
tests are collected, and serves the mutants that can be swapped in.
"""

from __future__ import annotations

import gc
import importlib
import os
import shutil
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from . import bytecode
from .events import ROOT, describe, emit, read_request
from .swaps import DeclinedError, Swapper

_CHANNEL = 99


def main() -> None:
    is_bare = sys.argv[1:] == ["bare"]
    if not is_bare:
        os.dup2(0, _CHANNEL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gc.set_threshold(100_000)
    bytecode.cache_imports()
    if not is_bare and not _preload():
        # pytest itself uses the project, so every fork has to import it anew.
        command = Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1]
        os.execv(sys.executable, [*command, b"bare"])
    os.set_inheritable(_CHANNEL, False)
    sys.path[0] = str(Path.cwd())
    sys.argv[:] = ["pytest"]
    gc.freeze()
    for request in _requests():
        if not request["warm"]:
            _in_fork(_run_cold, request)
        elif is_bare:
            emit("finished")
        else:
            _serve_warm(request)
    os._exit(0)


def _preload() -> bool:
    try:
        from _pytest.config import default_plugins

        for name in ("pdb", f"{__package__}.plugin", *(f"_pytest.{n}" for n in default_plugins)):
            importlib.import_module(name)
    except Exception:
        return False
    files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    return not any(file and file.startswith(ROOT) for file in files)


def _requests() -> Iterator[dict[str, Any]]:
    while os.read(_CHANNEL, 1):
        yield read_request()
        os.write(_CHANNEL, b"\n")


def _run_cold(request: dict[str, Any]) -> None:
    bytecode.passing.update(ROOT + path for path in request["changed"])
    try:
        from . import plugin
    except (SyntaxError, ImportError, NameError) as error:
        emit("unloadable", text=describe(error))
        return
    plugin.collect(request, lambda session: plugin.run(session, request))


def _serve_warm(first: dict[str, Any]) -> NoReturn:
    from . import plugin

    def swapped(session: Any, request: dict[str, Any], plan: list[Any]) -> None:
        bytecode.passing.update(ROOT + path for path in request["changed"])
        for function, code in plan:
            function.__code__ = code
        plugin.run(session, request)

    def serve(session: Any) -> NoReturn:
        swapper.settle()
        gc.freeze()
        emit("finished")
        os.write(_CHANNEL, b"\n")
        for request in _requests():
            try:
                plan = swapper.plan(request["swaps"])
            except DeclinedError:
                emit("finished")
            else:
                _in_fork(swapped, session, request, plan)
        os._exit(0)

    swapper = Swapper()
    plugin.collect(first, serve)
    os._exit(1)


def _in_fork(work: Callable[..., None], *arguments: object) -> None:
    """The fork has a temporary folder of its own, and takes its children with it."""
    folder = tempfile.mkdtemp(prefix="run-", dir="/tmp")
    if pid := os.fork():
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
        if os.WIFSIGNALED(status):
            os.write(2, f"error: the tests ended with signal {os.WTERMSIG(status)}\n".encode())
        shutil.rmtree(folder, ignore_errors=True)
        return
    try:
        os.setsid()
        os.close(_CHANNEL)
        os.environ["TMPDIR"] = tempfile.tempdir = folder
        work(*arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(0)
