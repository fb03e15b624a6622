"""Reads what a Node project's tests need from its package.json."""

import re
from typing import Any

import msgspec

from builder._execution.checkout import Checkout, find
from builder._execution.environments import InstallError
from builder._records import Record

SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
# The options in a test script that say how to load the tests.
LOADING = re.compile(r"(?<!\S)(-r|--require|--import|--loader|--ui|--config)[= ]([\w@./-]+)")
_NAME = r"((?:@[\w.-]+/)?[\w.-]+)"
# Packages that a test run uses without importing them.
_IMPLIED = re.compile("@types/|babel|typescript|tslib|tsx|ts-node|swc|jest|mocha|vite|dom$")
# Leaving out tools makes environments fewer and quicker to build.
_TOOLS = re.compile(
    r".*(lint(?![^-/])|prettier|semantic-release|size-limit|changeset|biome|typedoc|oxfmt"
    r"|arethetypeswrong|playwright|puppeteer|karma|vitepress|coverage).*"
    r"|(neo)?standard|xo|husky|tsd|tstyche|knip|nyc|c8|coveralls|release-it|jsdoc|wrangler"
)
# Versions from the registry, and not paths, workspaces or git addresses.
_REGISTRY_VERSION = re.compile(r"(npm:@?[\w./-]{1,214}@)?[\w\s.^~<>=|*+-]*")


class Manifest(Record, frozen=True, rename="camel"):
    scripts: dict[str, str] = msgspec.field(default_factory=dict)
    dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    dev_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    peer_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    optional_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    mocha: Any = None
    jest: Any = None

    @property
    def tests_built_code(self) -> bool:
        before_tests = f"{self.scripts.get('pretest')} {self.scripts.get('test')}"
        builds = re.search(r"(run|yarn|pnpm) build(\s|$)", before_tests)
        return "build" in self.scripts and bool(builds)


def read_manifest(checkout: Checkout) -> Manifest:
    try:
        return msgspec.json.decode(checkout.text("package.json"), type=Manifest)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InstallError(f"package.json is missing or cannot be read ({error})") from error


def dependencies(manifest: Manifest, checkout: Checkout) -> dict[str, str]:
    """Of the development dependencies, those that code or settings name. A build may need any."""
    named = _names(manifest, checkout)
    # A plugin for a linter is tested with that linter.
    is_plugin = any(map(_TOOLS.fullmatch, manifest.peer_dependencies))
    wanted = manifest.peer_dependencies | manifest.optional_dependencies | manifest.dependencies
    for name, version in manifest.dev_dependencies.items():
        is_used = manifest.tests_built_code or name in named or _IMPLIED.search(name)
        if is_used and (is_plugin or not _TOOLS.fullmatch(name)):
            wanted[name] = version
    return {
        name: spec for name, spec in sorted(wanted.items()) if _REGISTRY_VERSION.fullmatch(spec)
    }


def _names(manifest: Manifest, checkout: Checkout) -> set[str]:
    settings = [checkout.text(path) for path in find(checkout.folder, ".mocharc*")]
    settings += [module for _, module in LOADING.findall(" ".join(manifest.scripts.values()))]
    names = set(re.findall(_NAME, " ".join([*settings, str(manifest.mocha), str(manifest.jest)])))
    for path in filter(SCRIPT.search, checkout.paths()):
        names.update(re.findall(f"['\"]{_NAME}", checkout.text(path)))
    return names
