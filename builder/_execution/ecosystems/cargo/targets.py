"""Which test binary holds a file's tests, and which features it needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import msgspec

from builder._execution.checkout import ROOT, Checkout
from builder._execution.ecosystem import Project

_FEATURE = re.compile(r'feature\s*=\s*"([\w.+-]+)"')
_NEGATION = re.compile(r"not\s*\((?:[^()]|\([^()]*\))*\)")
# Features that need another compiler or target, or that only serve the project's developers.
_EXOTIC = re.compile(
    r"nightly|simd|wasm|bench|fuzz|docs?(rs)?$|^debug$|rustc-dep|^(core|compiler_builtins)$"
)
_SCRIPTS = re.compile(r"\.github/workflows/.*|(?i:makefile|\.?justfile)|\.cargo/config\.toml")


class _Target(msgspec.Struct):
    name: str
    kind: list[str]
    src_path: str
    required_features: list[str] = msgspec.field(default=[], name="required-features")


class _Package(msgspec.Struct):
    name: str
    manifest_path: str
    targets: list[_Target]
    features: dict[str, list[str]]


class Metadata(msgspec.Struct):
    """What `cargo metadata --no-deps` prints."""

    packages: list[_Package]
    workspace_root: str


@dataclass(frozen=True)
class Target:
    # The package's folder, and the crate's first file.
    folder: str
    root: str
    # Such as ("--lib",) or ("--test", "parsing").
    flags: tuple[str, ...]
    required: tuple[str, ...]
    features: tuple[str, ...]
    # Whether it may run one of the package's programs.
    has_programs: bool
    package: str = ""

    @property
    def is_integration(self) -> bool:
        return self.flags[0] == "--test"

    def file_of(self, test: str, paths: Iterable[str]) -> str:
        """The file of the innermost module in a test's name that has one."""
        modules, home = test.split("::")[:-1], PurePosixPath(self.root).parent
        for depth in range(len(modules), 0, -1):
            place = home.joinpath(*modules[:depth])
            for path in (f"{place}.rs", f"{place}/mod.rs"):
                if path in paths:
                    return path
        return self.root


def relative(path: str) -> str:
    return re.sub(r"[^/]+/\.\./", "", path).removeprefix(ROOT).strip("/")


def read_targets(metadata: Metadata) -> list[Target]:
    found = []
    for package in metadata.packages:
        has_programs = any({"bin", "dylib", "cdylib"} & set(each.kind) for each in package.targets)
        for each in package.targets:
            if (kind := each.kind[0]) not in ("custom-build", "bench", "example"):
                found.append(
                    Target(
                        folder=relative(package.manifest_path.removesuffix("Cargo.toml")),
                        root=relative(each.src_path),
                        flags=(f"--{kind}", each.name) if kind in ("test", "bin") else ("--lib",),
                        required=tuple(each.required_features),
                        features=tuple(package.features),
                        has_programs=has_programs and kind == "test",
                        package=package.name,
                    )
                )
    return found


def holders(path: str, targets: Sequence[Target], checkout: Checkout) -> list[Target]:
    """The crates of which a file is a module. One that several crates share is only a helper."""
    if exact := [target for target in targets if target.root == path]:
        return exact[:1]
    file = PurePosixPath(path)
    for home in file.parents if file.suffix == ".rs" else ():
        if beside := [target for target in targets if PurePosixPath(target.root).parent == home]:
            first = file.relative_to(home).parts[0].removesuffix(".rs")
            mention = re.compile(
                rf"""\bmod (r#)?{re.escape(first)}\b|"(\w+/)*{re.escape(first)}(/.*|\.rs)?\""""
            )
            named = [each for each in beside if mention.search(checkout.text(each.root))]
            # A macro may declare the modules of a crate that has a folder to itself.
            if not named and (home.name != "tests" and file.parent == home):
                named = beside
            return sorted(named, key=lambda each: each.flags != ("--lib",))[:1]
    return []


def feature_sets(target: Target, project: Project, paths: Iterable[str]) -> list[tuple[str, ...]]:
    """The likeliest first: what the project's own scripts test with, and what these tests need."""
    checkout = project.checkout
    usual = {name for name in target.features if not _EXOTIC.search(name)} - {"default"}
    files = {*project.sources, *project.test_files, *(test.path for test in project.tests)}
    own = [p for p in sorted(files) if p.endswith(".rs") and p.startswith(target.folder)]
    conditions = [
        condition for path in (*own, target.root) for condition in _conditions(path, project)
    ]
    needed = set(_FEATURE.findall(_NEGATION.sub("", " ".join(conditions)))) & set(target.features)
    needed.update(target.required)
    scripts = "\n".join(checkout.text(path) for path in paths if _SCRIPTS.fullmatch(path))
    commands = " ".join(re.findall(r"cargo +(?:\+stable +)?(?:test|nextest run)\b.*", scripts))
    lists = re.findall(r"""(?:--features|-F)[ =](["'][^"']*|\S+)""", commands)
    tested = (
        usual
        if "--all-features" in commands
        else usual & set(re.findall(r"[\w-]+", " ".join(lists)))
    )
    sets = (needed | tested, needed, needed | usual, set(target.required))
    return list(dict.fromkeys(tuple(sorted(each)) for each in sets))


def _conditions(path: str, project: Project) -> Iterable[str]:
    """The attributes of a file, of its fault and changed tests, and of the modules above it."""
    text, file = project.checkout.text(path), PurePosixPath(path)
    yield from re.findall(r"#!\[cfg\([^\]]*", text)
    for site in project.sites:
        if site.after_path == path:
            yield from _attributes(text, f"fn {site.symbol.rpartition('::')[2]}")
            for edit in site.edits:
                above = "\n".join(site.before.split("\n")[: edit.end])
                yield from re.findall(r"cfg!?\([^\]{]*", above)[-1:]
    for test in project.tests:
        if test.path == path and test.name:
            yield test.text
            *modules, function = test.name.split("::")
            for item in (f"fn {function}", *(f"mod {module}" for module in modules)):
                yield from _attributes(text, item)
    for place in (file.with_suffix(""), *file.parents)[:-1]:
        parent = place.parent
        for declaring in (f"{parent}.rs", *(f"{parent}/{n}.rs" for n in ("mod", "lib", "main"))):
            yield from _attributes(project.checkout.text(declaring), f"mod {place.name}")


def _attributes(text: str, item: str) -> list[str]:
    """The `cfg` attributes between an item and the one before it."""
    found = []
    for match in re.finditer(rf"\b{re.escape(item)}\b", text):
        before = re.split(r"(?m)[;{}]$", text[max(0, match.start() - 1000) : match.start()])[-1]
        found += re.findall(r"#\[cfg\([^\]]*", before)
    return found


def narrowed(
    tests: Mapping[str, str], files: Sequence[str], names: Sequence[str], mentions: Sequence[str]
) -> list[str]:
    """Of a binary's tests, each given with its file, those that a selection asks for."""
    within = [test for test, path in tests.items() if path in files]
    if names:
        # A macro makes a module of a test with several cases.
        for pool in (within, tests):
            if found := [test for test in pool if not set(names).isdisjoint(test.split("::"))]:
                return found
        return []
    if mentions:
        words = [re.sub(r"\W", "_", word.rpartition("__")[2].lower()) for word in mentions]
        if found := [
            t for t in tests if any(word in re.sub(r"\W", "_", t.lower()) for word in words)
        ]:
            return found
    return within or list(tests)
