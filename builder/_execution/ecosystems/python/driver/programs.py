"""Runs generated programs, which stand beside a test and call `builder_scenario(name, work)`."""

from __future__ import annotations

import builtins
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from .events import ROOT, describe, emit
from .guards import HungError, guarded

_OTHER_ZONE = "<+0545>-5:45"


def run(request: dict[str, Any]) -> None:
    if request["repeat"] % 2:
        os.environ["TZ"] = _OTHER_ZONE
        time.tzset()
    for path, names in request["selection"]["programs"].items():
        try:
            scenarios = _load(Path(ROOT, path))
        except (Exception, SystemExit) as error:
            emit("unloadable", text=describe(error))
            continue
        for name in filter(scenarios.__contains__, names):
            test = f"{path}::{name}"
            try:
                with guarded(test, request):
                    text = str(scenarios[name]())
                emit("observed", test, text)
            except HungError:
                continue
            except BaseException as error:
                emit("failed", test, describe(error))


def _load(path: Path) -> dict[str, Callable[[], object]]:
    scenarios: dict[str, Callable[[], object]] = {}
    vars(builtins)["builder_scenario"] = scenarios.__setitem__
    # Its package is that of the test beside it, which pytest has imported.
    loaded = [vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType]
    beside = [each for each in loaded if Path(each.get("__file__") or "").parent == path.parent]
    package = next(filter(None, (each.get("__package__") for each in beside)), "")
    # One name for every program, since a class's module shows in what is observed.
    module = ModuleType(f"{package}.scenario".lstrip("."))
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return scenarios
