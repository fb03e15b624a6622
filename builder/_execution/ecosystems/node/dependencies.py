"""Installs a project's dependencies into a shared environment, and links them into the checkout.

The environment mirrors the repository's folders, but holds only manifests and node_modules.
"""

import json
import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder._execution.checkout import ROOT, Checkout, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.node import interpreter, managers
from builder._execution.ecosystems.node.interpreter import Node
from builder._execution.ecosystems.node.managers import Plan
from builder._execution.ecosystems.node.packages import (
    SECTIONS,
    Package,
    Packages,
    strings,
    table,
)
from builder._execution.ecosystems.node.unused import borrowed_dependencies, unused_dependencies
from builder._execution.environments import install
from builder._execution.errors import InstallError
from builder._execution.sandbox import View

_MOUNT = "/env/node"
_MANAGER = "/env/manager"
_FIELDS = (
    "name",
    "workspaces",
    "overrides",
    "resolutions",
    "pnpm",
    "peerDependenciesMeta",
    *SECTIONS,
)


@dataclass(frozen=True)
class Installation:
    folder: Path
    # Where the sandbox shows it.
    mount: str
    packages: Sequence[Package]

    def manifest_of(self, name: str) -> Package:
        """That of an installed dependency. It is empty if there is none."""
        for package in self.packages:
            real = os.path.realpath(self.folder / package.path(f"node_modules/{name}/package.json"))
            with suppress(ValueError):
                text = read_text(self.folder, os.path.relpath(real, self.folder.resolve()))
                return Package("", table(json.loads(text)))
        return Package("", {})


def installed(
    project: Project, packages: Packages, needed: Sequence[Package], node: Node
) -> list[Installation]:
    """One for each workspace, or package outside of any, that holds some of those needed."""
    groups: dict[Package, list[Package]] = {}
    for package in needed:
        root = packages.root_of(package)
        groups.setdefault(root, [root]).extend([package] if package is not root else [])
    found: list[Installation] = []
    for root, members in groups.items():
        if any(
            each.dependencies.keys() - dict(packages.local_dependencies(each)) for each in members
        ):
            folder = _first_that_works(project, _plans(project, packages, members), root, node)
            found.append(Installation(folder, f"{_MOUNT}{len(found) or ''}", members))
    return found


def link(
    packages: Packages, needed: Sequence[Package], installations: Sequence[Installation]
) -> None:
    """Each node_modules is a real folder of links, because tools keep their caches there."""
    checkout = packages.checkout

    def add(package: Package, name: str, destination: str) -> None:
        checkout.link(package.path(f"node_modules/{name}"), destination)

    for package in needed:
        root = packages.root_of(package)
        local = [(root, each.name, each) for each in packages.members(root) if each.name]
        local += [(package, *pair) for pair in packages.local_dependencies(package)]
        for owner, name, target in local:
            add(owner, name, f"{ROOT}/{target.folder}")
    for installation in installations:
        for package in installation.packages:
            modules = package.path("node_modules")
            for name in _entries(installation.folder / modules):
                add(package, name, f"{installation.mount}/{modules}/{name}")


def _entries(modules: Path) -> Iterator[str]:
    for entry in modules.glob("*"):
        if entry.name.startswith("@"):
            yield from (f"{entry.name}/{each.name}" for each in entry.glob("*"))
        elif entry.name in (".bin", ".pnpm") or not entry.name.startswith("."):
            yield entry.name


def _plans(project: Project, packages: Packages, members: list[Package]) -> Iterator[Plan]:
    root = members[0]
    whole = {
        each: {key: each.manifest[key] for key in _FIELDS if key in each.manifest}
        for each in members
    }
    for member in members[1:]:
        whole[member]["version"] = member.manifest.get("version", "0.0.0")
    whole[root]["private"] = True
    lean = _without(whole, unused_dependencies(packages, members))
    if not packages.checkout.text(root.path("pnpm-workspace.yaml")):
        lean[root]["devDependencies"] |= borrowed_dependencies(packages, members)
    yield from managers.locked_plans(packages, root, whole, lean)
    yield from managers.dated_plans(packages, root, lean, project.date)
    # What cannot be installed may serve only other tests.
    least = _without(lean, unused_dependencies(packages, members, project.test_files))
    if least != lean:
        yield from managers.dated_plans(packages, root, least, project.date)


def _without(manifests: managers.Manifests, unused: set[str]) -> dict[Package, dict[str, Any]]:
    lean = {}
    for package, manifest in manifests.items():
        pairs = strings(manifest.get("devDependencies")).items()
        kept = {name: version for name, version in pairs if name not in unused}
        lean[package] = manifest | {"devDependencies": kept}
    return lean


def _first_that_works(project: Project, plans: Iterator[Plan], root: Package, node: Node) -> Path:
    errors = []
    for plan in plans:
        try:
            return _environment(project, plan, root, node)
        except InstallError as error:
            errors.append(error)
    raise errors[0]


def _environment(project: Project, plan: Plan, root: Package, node: Node) -> Path:
    def build(folder: Path) -> None:
        settings, urls = managers.indexes()
        Checkout(folder).switch({path: text.encode() for path, text in plan.files.items()})
        cache = project.environments.shared("node packages", project.repo)
        variables = {"CI": "true", "npm_config_cache": f"{managers.CACHE}/npm", **plan.variables}
        view = View(writable={_MOUNT: folder, managers.CACHE: cache}, variables=variables)
        tools = _manager(project, plan.manager, node) if plan.manager else node.view
        install(plan.command, tools | settings | view, f"{_MOUNT}/{root.folder}", urls)
        _point_at_checkout(folder.resolve())

    # Installers leave out the optional packages that their Node.js cannot load.
    key = ["node", node.version.major, platform.machine(), plan.command, plan.manager, plan.files]
    return project.environments.get(key, build)


def _manager(project: Project, name: str, node: Node) -> View:
    """pnpm or yarn, with a Node.js that can run it."""

    def build(folder: Path) -> None:
        settings, urls = managers.indexes()
        view = node.view | settings | View(writable={_MANAGER: folder})
        install([*managers.NPM.split(), f"--prefix={_MANAGER}", name], view, _MANAGER, urls)

    folder = project.environments.get(["node manager", name], build)
    own = Installation(folder, _MANAGER, [Package("", {})]).manifest_of(name.rpartition("@")[0])
    if not node.satisfies(required := interpreter.required_by(own)):
        node = interpreter.choose(project, required)
    return node.view | View({_MANAGER: folder}, programs=(f"{_MANAGER}/node_modules/.bin",))


def _point_at_checkout(folder: Path) -> None:
    """A link to one of the project's own packages must lead to its code, not to its manifest."""
    for parent, folders, files in os.walk(folder):
        is_scope = Path(parent).name.startswith("@")
        if Path(parent).name != "node_modules" and not is_scope:
            continue
        for path in filter(Path.is_symlink, (Path(parent, name) for name in folders + files)):
            target = Path(os.path.realpath(path))
            if (
                target.is_relative_to(folder)
                and "node_modules" not in target.relative_to(folder).parts
            ):
                path.unlink()
                path.symlink_to(ROOT / target.relative_to(folder))
