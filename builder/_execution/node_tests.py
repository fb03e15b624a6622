"""Installs a Node project from its package.json, and runs its tests with its own framework."""

import json
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from builder._execution import sandbox
from builder._execution.checkout import ROOT, Checkout
from builder._execution.environments import Environments, InstallError, install
from builder._execution.failures import last_words
from builder._execution.installers import npm_settings
from builder._execution.node_manifest import LOADING, SCRIPT, Manifest, dependencies, read_manifest
from builder._execution.running import REPORTERS, Report, Selection, run_reported
from builder._execution.sandbox import View

_PACKAGES = "/env/node"
_FRAMEWORKS = {
    "vitest": f"vitest run --reporter={REPORTERS}/vitest.mjs --coverage.enabled=false",
    "jest": f"jest --ci --runInBand --forceExit --coverage=false --reporters={REPORTERS}/jest.cjs"
    " --runTestsByPath",
    "mocha": f"mocha --exit --no-bail --no-parallel --reporter={REPORTERS}/mocha.cjs",
    "tape": f"node {REPORTERS}/tape.cjs",
    "node:test": f"node --test --test-force-exit --test-reporter={REPORTERS}/node.cjs",
}
_INSTALL_OPTIONS = (
    "--ignore-scripts --allow-git=none --allow-remote=none --legacy-peer-deps --no-audit --no-fund"
    " --no-update-notifier"
)
_IMPORT = re.compile(r"""(?:from|require\()\s*['"](vitest|tape|node:test)['"]""")


@dataclass(frozen=True)
class _Node:
    manifest: Manifest
    checkout: Checkout
    view: View

    def run(self, selection: Selection, seconds: float) -> Report:
        files = [f"./{path}" for path in selection.files if SCRIPT.search(path)]
        if not files:
            return Report()
        if not (framework := self._framework(selection)):
            return Report(lost=f"they use none of {', '.join(_FRAMEWORKS)}")
        if self.manifest.tests_built_code:
            built = sandbox.run(["npm", "run", "build"], self.view, seconds=seconds, folder=ROOT)
            if built.exceeded:
                return Report(lost=f"their build passed the limit on {built.exceeded}")
            if built.code:
                return Report(load_error=last_words(built.output) or "the build failed")
        command = [*_FRAMEWORKS[framework].split(), *self._options(framework), *files]
        return run_reported(command, self.view, selection, seconds)

    def _framework(self, selection: Selection) -> str:
        for path in selection.files:
            if imported := _IMPORT.search(self.checkout.text(path)):
                return imported[1]
        return next((name for name in _FRAMEWORKS if name in self.manifest.dev_dependencies), "")

    def _options(self, framework: str) -> list[str]:
        """Taken from the first script that starts the framework."""
        program = "--test" if framework == "node:test" else framework
        scripts = sorted(self.manifest.scripts.items(), key=lambda pair: pair[0] != "test")
        for step in (step for _, script in scripts for step in script.split("&&")):
            if program in step.split():
                options = [word for pair in LOADING.findall(step) for word in pair]
                is_tsx = framework == "node:test" and "tsx" in step.split()
                return ["--import", "tsx"] if is_tsx else options
        return []


def set_up(checkout: Checkout, repo: str, environments: Environments) -> _Node:
    if not (found := shutil.which("node")):
        raise InstallError("Node.js is not installed")
    program = Path(found).resolve()
    manifest = read_manifest(checkout)
    folder = _packages(dependencies(manifest, checkout), program, environments)
    # Links in a real folder, because tools keep their caches in node_modules.
    for package in folder.glob("node_modules/*"):
        checkout.link(f"node_modules/{package.name}", f"{_PACKAGES}/node_modules/{package.name}")
    variables = {"CI": "true", "NODE_ENV": "test", "NO_COLOR": "1"}
    if "--experimental-vm-modules" in " ".join(manifest.scripts.values()):
        variables["NODE_OPTIONS"] = "--experimental-vm-modules"
    programs = (f"{_PACKAGES}/node_modules/.bin",)
    view = View({_PACKAGES: folder}, variables=variables, programs=programs)
    return _Node(manifest, checkout, sandbox.toolchain(program.parents[1]) | view | checkout.view)


def _packages(wanted: dict[str, str], program: Path, environments: Environments) -> Path:
    def build(folder: Path) -> None:
        package = {"private": True, "dependencies": wanted}
        (folder / "package.json").write_text(json.dumps(package), encoding="utf-8")
        view = sandbox.toolchain(program.parents[1]) | npm_settings()
        view |= View(writable={_PACKAGES: folder})
        install(["npm", "install", *_INSTALL_OPTIONS.split()], view, _PACKAGES)

    return environments.get(["node", program.stat().st_size, platform.machine(), wanted], build)
