"""Installs a Node project from its package.json, and runs its tests with its own framework."""

import json
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from builder._records import Record
from builder._verify import sandbox
from builder._verify.checkout import ROOT, Checkout
from builder._verify.environments import Environments, InstallError, install
from builder._verify.failures import last_words
from builder._verify.installers import npm_settings
from builder._verify.running import REPORTERS, Report, Selection, run_reported
from builder._verify.sandbox import View

_PACKAGES = "/env/node"
_FRAMEWORKS = {
    "vitest": f"vitest run --reporter={REPORTERS}/vitest.mjs --coverage.enabled=false",
    "jest": f"jest --ci --runInBand --forceExit --coverage=false --reporters={REPORTERS}/jest.cjs"
    " --runTestsByPath",
    "mocha": f"mocha --exit --no-bail --no-parallel --reporter={REPORTERS}/mocha.cjs",
    "tape": f"node {REPORTERS}/tape.cjs",
    "node:test": f"node --test --test-force-exit --test-reporter={REPORTERS}/node.cjs",
}
_IMPORT = re.compile(r"""(?:from|require\()\s*['"](vitest|tape|node:test)['"]""")
# The options in a test script that say how to load the tests.
_LOADING = re.compile(r"(?<!\S)(-r|--require|--import|--loader|--ui|--config)[= ]([\w@./-]+)")
# Tools that no test imports. Leaving them out makes environments fewer and quicker to build.
_TOOLS = re.compile(
    r"@types/.*|.*(eslint|prettier|commitlint|semantic-release|size-limit|changeset|biome|typedoc"
    r"|markdownlint|oxlint|oxfmt|arethetypeswrong|playwright|puppeteer|karma|vitepress|coverage).*"
    r"|(neo)?standard|xo|snazzy|husky|lint-staged|tsd|tstyche|publint|knip|nyc|c8|coveralls|borp"
    r"|release-it|np|standard-version|jsdoc|autocannon|concurrently|wrangler|@npmcli/template-oss"
)
# Versions from the registry, and not paths, workspaces or git addresses.
_REGISTRY_VERSION = re.compile(r"(npm:@?[\w./-]+@?)?[\w\s.^~<>=|*+-]*")


class _Manifest(Record, frozen=True, rename="camel"):
    scripts: dict[str, str] = msgspec.field(default_factory=dict)
    dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    dev_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    peer_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    optional_dependencies: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class _Node:
    manifest: _Manifest
    checkout: Checkout
    view: View

    def run(self, selection: Selection, seconds: float) -> Report:
        files = [f"./{path}" for path in selection.files if re.search(r"\.[cm]?[jt]sx?$", path)]
        if not files:
            return Report()
        if not (framework := self._framework(selection)):
            return Report(lost=f"they use none of {', '.join(_FRAMEWORKS)}")
        if self._tests_built_code():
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

    def _tests_built_code(self) -> bool:
        scripts = self.manifest.scripts
        before_tests = f"{scripts.get('pretest')} {scripts.get('test')}"
        return "build" in scripts and bool(re.search(r"(run|yarn|pnpm) build(\s|$)", before_tests))

    def _options(self, framework: str) -> list[str]:
        """Taken from the first script that starts the framework."""
        program = "--test" if framework == "node:test" else framework
        scripts = sorted(self.manifest.scripts.items(), key=lambda pair: pair[0] != "test")
        for step in (step for _, script in scripts for step in script.split("&&")):
            if program in step.split():
                options = [word for pair in _LOADING.findall(step) for word in pair]
                is_tsx = framework == "node:test" and "tsx" in step.split()
                return ["--import", "tsx"] if is_tsx else options
        return []


def set_up(checkout: Checkout, repo: str, environments: Environments) -> _Node:
    if not (found := shutil.which("node")):
        raise InstallError("Node.js is not installed")
    program = Path(found).resolve()
    node = sandbox.toolchain(program.parents[1])
    try:
        manifest = msgspec.json.decode(checkout.text("package.json"), type=_Manifest)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InstallError(f"package.json is missing or cannot be read ({error})") from error
    wanted = _dependencies(manifest)

    def build(folder: Path) -> None:
        package = {"private": True, "dependencies": wanted}
        (folder / "package.json").write_text(json.dumps(package), encoding="utf-8")
        options = "--ignore-scripts --legacy-peer-deps --no-audit --no-fund --no-update-notifier"
        view = node | npm_settings() | View(writable={_PACKAGES: folder})
        install(["npm", "install", *options.split()], view, _PACKAGES)

    folder = environments.get(["node", program.stat().st_size, platform.machine(), wanted], build)
    # Links in a real folder, because tools keep their caches in node_modules.
    for package in folder.glob("node_modules/*"):
        checkout.link(f"node_modules/{package.name}", f"{_PACKAGES}/node_modules/{package.name}")
    variables = {"CI": "true", "NODE_ENV": "test", "NO_COLOR": "1"}
    if "--experimental-vm-modules" in " ".join(manifest.scripts.values()):
        variables["NODE_OPTIONS"] = "--experimental-vm-modules"
    programs = (f"{_PACKAGES}/node_modules/.bin",)
    view = node | View({_PACKAGES: folder}, variables=variables, programs=programs)
    return _Node(manifest, checkout, view | checkout.view)


def _dependencies(manifest: _Manifest) -> dict[str, str]:
    # A plugin for a linter is tested with that linter.
    is_plugin = any(map(_TOOLS.fullmatch, manifest.peer_dependencies))
    wanted = manifest.peer_dependencies | manifest.optional_dependencies | manifest.dependencies
    for name, version in manifest.dev_dependencies.items():
        is_types = name.startswith("@types/") and "typescript" in manifest.dev_dependencies
        if is_plugin or is_types or not _TOOLS.fullmatch(name):
            wanted[name] = version
    return {
        name: wanted[name] for name in sorted(wanted) if _REGISTRY_VERSION.fullmatch(wanted[name])
    }
