"""The packages of a repository, as their package.json files and workspaces describe them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import msgspec

from builder._execution.checkout import Checkout
from builder._execution.errors import InstallError

SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
SECTIONS = ("peerDependencies", "optionalDependencies", "dependencies", "devDependencies")
# The name becomes a path below node_modules.
_NAME = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*")


def table(value: object) -> dict[str, Any]:
    """A setting that should be a mapping, and in a stranger's file may be anything."""
    return value if isinstance(value, dict) else {}


def strings(value: object) -> dict[str, str]:
    return {key: each for key, each in table(value).items() if isinstance(each, str)}


@dataclass(frozen=True, eq=False)
class Package:
    # From the repository's root, which is "".
    folder: str
    manifest: dict[str, Any]

    @property
    def name(self) -> str:
        name = self.manifest.get("name")
        return name if isinstance(name, str) and _NAME.fullmatch(name) else ""

    @property
    def scripts(self) -> dict[str, str]:
        return strings(self.manifest.get("scripts"))

    @property
    def dependencies(self) -> dict[str, str]:
        pairs = (pair for each in SECTIONS for pair in strings(self.manifest.get(each)).items())
        return {name: version for name, version in pairs if _NAME.fullmatch(name)}

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def holds(self, path: str) -> bool:
        return PurePosixPath(path).is_relative_to(self.folder)


class Packages:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.paths = [path for path in checkout.paths() if "node_modules/" not in path]
        self._by_folder: dict[str, Package] = {}
        self._faults: dict[str, str] = {}
        for folder, _, name in (path.rpartition("/") for path in self.paths):
            if name == "package.json":
                self._read(folder)

    def _read(self, folder: str) -> None:
        path = posixpath.join(folder, "package.json")
        try:
            manifest = msgspec.json.decode(self.checkout.text(path), type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            self._faults[folder] = f"{path} cannot be read ({error})"
            return
        # One that only says what kind of module its folder holds is no package.
        if not folder or manifest.keys() & {"name", "scripts", "workspaces", *SECTIONS}:
            self._by_folder[folder] = Package(folder, manifest)

    def around(self, path: str) -> list[Package]:
        """The packages that hold a path, innermost first."""
        folders = ["/".join(parent.parts) for parent in PurePosixPath(path).parents]
        if faults := [self._faults[folder] for folder in folders if folder in self._faults]:
            raise InstallError(faults[0])
        found = [self._by_folder[folder] for folder in folders if folder in self._by_folder]
        return found or [self._by_folder.setdefault("", Package("", {}))]

    def settings(self, package: Package, name: str) -> dict[str, Any]:
        """A YAML file beside a package.json."""
        import yaml

        with suppress(yaml.YAMLError, RecursionError, ValueError):
            return table(yaml.safe_load(self.checkout.text(package.path(name))))
        return {}

    def members(self, root: Package) -> list[Package]:
        """The other packages of a workspace."""
        listed = root.manifest.get("workspaces")
        listed = self.settings(root, "pnpm-workspace.yaml").get("packages") or listed
        listed = table(listed).get("packages", listed)
        patterns = [str(each) for each in listed] if isinstance(listed, list) else []
        wanted = [root.path(each) for each in patterns if not each.startswith("!")]
        unwanted = [root.path(each[1:]) for each in patterns if each.startswith("!")]
        return [
            package
            for folder, package in self._by_folder.items()
            if package is not root and _matches(folder, wanted) and not _matches(folder, unwanted)
        ]

    def root_of(self, package: Package) -> Package:
        """Where its dependencies are installed from: its workspace, or else itself."""
        outer = self.around(package.path("package.json"))
        return next((each for each in outer if package in self.members(each)), package)

    def local_dependencies(self, package: Package) -> Iterator[tuple[str, Package]]:
        root = self.root_of(package)
        siblings = {each.name: each for each in (root, *self.members(root))}
        for name, version in package.dependencies.items():
            protocol, _, rest = version.partition(":")
            if protocol in ("file", "link", "portal"):
                if found := self._by_folder.get(package.path(rest).removesuffix(".")):
                    yield name, found
            elif name in siblings and siblings[name] is not package and protocol != "npm":
                yield name, siblings[name]

    def with_local_dependencies(self, packages: Iterable[Package]) -> list[Package]:
        """Each one comes after those that it needs."""
        seen: set[Package] = set()

        def visit(package: Package) -> Iterator[Package]:
            if package not in seen:
                seen.add(package)
                for _, needed in self.local_dependencies(package):
                    yield from visit(needed)
                yield package

        return [each for package in packages for each in visit(package)]


def _matches(folder: str, patterns: list[str]) -> bool:
    return any(
        fnmatchcase(folder, each) and ("**" in each or folder.count("/") == each.count("/"))
        for each in patterns
    )
