"""npm, pnpm and yarn: what each is given to install from, and how it is called.

None of them runs a script, a plugin or a hook of the project or of its dependencies.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from builder._execution.ecosystems.node.packages import SECTIONS, Package, Packages, strings, table
from builder._execution.errors import SetupError
from builder._execution.network import passed_on
from builder._execution.sandbox import View

CACHE = "/scratch/cache"
NPM = (
    "npm install --ignore-scripts --force --allow-git=none --allow-remote=none --no-audit --no-fund"
    " --no-update-notifier --prefer-offline --replace-registry-host=always --include=dev"
)
_PNPM = (
    "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile --reporter=append-only"
    f" --store-dir={CACHE}/pnpm"
)
_YARN = (
    "yarn install --ignore-scripts --ignore-engines --non-interactive --no-progress"
    f" --network-timeout=600000 --prefer-offline --cache-folder={CACHE}/yarn"
)
_PNPM_BY_LOCK = {"5": "7", "6": "8", "9": "10"}
# Settings that shape node_modules. The others may name a registry, a program or a token.
_NPMRC = re.compile(
    r"(?m)^(?:legacy-peer-deps|shamefully-hoist|(?:public-)?hoist[\w\[\]-]*|node-linker"
    r"|auto-install-peers|link-workspace-packages|exclude-links-from-lockfile) *=.*$"
)
_PNPM_SETTINGS = re.compile(
    r"packages|catalogs?|overrides|patchedDependencies|packageExtensions|autoInstallPeers"
    r"|.*[Hh]oist.*|nodeLinker|(link|inject)WorkspacePackages|excludeLinksFromLockfile"
    r"|ignoredOptionalDependencies|dedupePeers|peersSuffixMaxLength"
)
_ADDRESS = r"(https?://|git[\w+]*[:@])"
_REGISTRY_VERSION = re.compile(r"(npm:@?[\w./-]{1,214}@?)?[\w\s.^~<>=|*+-]*")

Manifests = Mapping[Package, dict[str, Any]]


@dataclass(frozen=True)
class Plan:
    """One way to install."""

    command: tuple[str, ...]
    # All that the installer sees of the project, by path from the repository's root.
    files: Mapping[str, str]
    # The installer as a package and its version, unless it is npm.
    manager: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)


@cache
def _settings() -> dict[str, Any]:
    try:
        # Asked from the root folder, so that no project's own .npmrc counts.
        ended = subprocess.run(["npm", "config", "list", "--json"], cwd="/", capture_output=True)
        return table(json.loads(ended.stdout))
    except (OSError, ValueError) as error:
        raise SetupError("a toolchain is missing: it needs npm") from error


def indexes() -> tuple[View, list[str]]:
    """The user's own registries, and the variables that tell npm of them."""
    chosen = {
        key: os.environ.get(f"npm_config_{key}", value)
        for key, value in strings(_settings()).items()
        if key in ("registry", "cafile") or key.endswith(":registry")
    }
    view = passed_on({f"npm_config_{key}": value for key, value in chosen.items()})
    return view, [value for key, value in chosen.items() if key.endswith("registry")]


def locked_plans(
    packages: Packages, root: Package, whole: Manifests, lean: Manifests
) -> list[Plan]:
    """One for each lock file, first that of the manager which the project names."""
    text = packages.checkout.text
    named, _, version = str(root.manifest.get("packageManager")).partition("+")[0].partition("@")
    version = version if re.fullmatch(r"\d[\w.-]*", version) else ""
    common = {
        path: text(path)
        for path in packages.paths
        if root.holds(path) and re.search(r"(^|/)patches/.*\.patch$", path)
    }
    common[root.path(".npmrc")] = "\n".join(_NPMRC.findall(text(root.path(".npmrc"))))
    plans = {}
    if lock := text(root.path("pnpm-lock.yaml")):
        manifests = lean if "specifier:" in lock else whole
        lock = _without(lock, _names(whole) - _names(manifests))
        files = common | _files(manifests)
        plans["pnpm"] = _pnpm(packages, root, lock, version * (named == "pnpm"), files)
    for name in ("package-lock.json", "npm-shrinkwrap.json"):
        if lock := text(root.path(name)):
            # Without the project's own version, so that a release needs no new environment.
            lock = re.sub(
                r'(?m)^  "version": .*\n|(?<="": \{\n)(.*"name".*\n).*"version".*,\n', r"\1", lock
            )
            files = common | _files(lean) | {root.path(name): _from_registry(lock)}
            plans["npm"] = Plan(tuple(NPM.split()), files)
    if lock := text(root.path("yarn.lock")):
        plans["yarn"] = _yarn(root, lock, version * (named == "yarn"), common | _files(lean))
    return [plans[name] for name in sorted(plans, key=lambda name: name != named)]


def _from_registry(lock: str) -> str:
    """npm's lock file, less what dependencies fetch from other addresses. Few tests need that."""
    if not re.search(f'"(?!resolved|url|funding)[^"]*": "{_ADDRESS}', lock):
        return lock
    with suppress(ValueError, RecursionError):
        content = table(json.loads(lock))
        for entry in table(content.get("packages")).values():
            for section in SECTIONS:
                for name, version in strings(table(entry).get(section)).items():
                    if re.match(_ADDRESS, version):
                        del entry[section][name]
        return json.dumps(content)
    return lock


def _names(manifests: Manifests) -> set[str]:
    return {name for each in manifests.values() for name in Package("", each).dependencies}


def _without(lock: str, names: set[str]) -> str:
    """pnpm's lock file must list the same direct dependencies as the manifests."""
    entry = r"(?m)^( +)'?([@\w./-]+)'?:\n\1  specifier: .*\n\1  version: .*\n"
    lock = re.sub(entry, lambda found: "" if found[2] in names else found[0], lock)
    return re.sub(r"(?m)^( *)devDependencies:$(?!\n\1 )", r"\1devDependencies: {}", lock)


def _pnpm(
    packages: Packages, root: Package, lock: str, version: str, files: dict[str, str]
) -> Plan:
    found = re.search(r"lockfileVersion: '?(\d+)", lock)
    # The newest of a line reads the lock files of all that line, and is installed only once.
    major = version.partition(".")[0] or _PNPM_BY_LOCK.get(found[1] if found else "", "10")
    settings = packages.settings(root, "pnpm-workspace.yaml")
    if kept := {key: each for key, each in settings.items() if _PNPM_SETTINGS.fullmatch(str(key))}:
        files[root.path("pnpm-workspace.yaml")] = json.dumps(kept, default=str)
    # An earlier document in the file pins pnpm itself. The hooks' work is already in the last.
    lock = re.sub(r"(?m)^pnpmfileChecksum:.*\n", "", lock.rpartition("\n---\n")[2])
    files[root.path("pnpm-lock.yaml")] = lock
    # Or else pnpm asks the registry about the age of every package, for every platform.
    variables = {"pnpm_config_minimum_release_age": "0", "pnpm_config_trust_lockfile": "true"}
    variables["pnpm_config_registry"] = indexes()[1][0]
    # From version 12 it needs an installation script. Version 11 reads the same files.
    return Plan(tuple(_PNPM.split()), files, f"pnpm@{min(major, '11', key=_number)}", variables)


def _number(text: str) -> int:
    return int(re.sub(r"\D.*", "", text)[:4])


def _yarn(root: Package, lock: str, version: str, files: dict[str, str]) -> Plan:
    registry = indexes()[1][0].rstrip("/")
    if "\n__metadata:" not in lock:
        address = r'(?<=resolved ")https?://[^"]*?(?=/(@[\w.-]+(/|%2f))?[\w.-]+/-/)'
        files[root.path("yarn.lock")] = re.sub(address, lambda _: registry, lock)
        return Plan(tuple(_YARN.split()), files, "yarn@1", {"YARN_REGISTRY": registry})
    settings = {
        "nodeLinker": "node-modules",
        "npmRegistryServer": registry,
        "unsafeHttpWhitelist": ["*"],
        "httpProxy": "${http_proxy}",
        "httpsProxy": "${https_proxy}",
        "globalFolder": f"{CACHE}/berry",
        "checksumBehavior": "ignore",
        "enableGlobalCache": True,
        "enableImmutableInstalls": False,
        "enableScripts": False,
        "enableTelemetry": False,
    }
    files |= {root.path("yarn.lock"): lock, root.path(".yarnrc.yml"): json.dumps(settings)}
    manager = f"@yarnpkg/cli-dist@{3 if version[:2] in ('2.', '3.') else 4}"
    return Plan(("yarn", "install", "--mode=skip-build"), files, manager)


def dated_plans(
    packages: Packages, root: Package, lean: Manifests, date: datetime
) -> Iterator[Plan]:
    """With npm, whichever manager the project uses, as only npm can go back to a date.

    The fixes of one month share the versions of its first day, if those are enough.
    """
    catalogs = table(root.manifest.get("workspaces")) | packages.settings(root, ".yarnrc.yml")
    catalogs |= packages.settings(root, "pnpm-workspace.yaml")
    manifests: dict[Package, dict[str, Any]] = {}
    for package, manifest in lean.items():
        local = dict(packages.local_dependencies(package))
        wanted = {}
        for name, version in Package("", manifest).dependencies.items():
            if version.startswith("catalog:"):
                named = table(catalogs.get("catalogs")).get(version[8:] or "default")
                version = str(table(named or catalogs.get("catalog")).get(name, version))
            if name not in local and _REGISTRY_VERSION.fullmatch(version):
                # A tag such as "next" has no past, and a mirror may lack it.
                wanted[name] = "*" if re.fullmatch(r"[a-z]{2,}", version) else version
        manifests[package] = {"name": f"package-{len(manifests)}", "dependencies": wanted}
    folders = [
        os.path.relpath(f"/{each.folder}", f"/{root.folder}") for each in lean if each is not root
    ]
    manifests[root] |= {"workspaces": folders} if folders else {}
    with suppress(KeyError):
        manifests[root]["overrides"] = root.manifest["overrides"]
    for limit in (f"{date:%Y-%m}-01", f"{date:%Y-%m-%dT%H:%M:%SZ}", ""):
        options = [f"--before={limit}"] if limit else []
        yield Plan((*NPM.split(), *options), _files(manifests))


def _files(manifests: Manifests) -> dict[str, str]:
    return {each.path("package.json"): json.dumps(manifests[each]) for each in manifests}
