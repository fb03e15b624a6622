"""Builds one test binary at a time, and gives each test a process of its own."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from builder import _limits
from builder._execution.checkout import ROOT, read_text
from builder._execution.ecosystem import Project, Request, Selection
from builder._execution.ecosystems import compiled
from builder._execution.ecosystems.cargo import registry, targets, toolchain
from builder._execution.ecosystems.cargo.output import verdict
from builder._execution.ecosystems.cargo.targets import Metadata, Target
from builder._execution.ecosystems.compiled import (
    EXCHANGE,
    Batch,
    BuildError,
    CompiledRunner,
    Launch,
)
from builder._execution.ecosystems.file_times import FileTimes
from builder._execution.errors import InstallError
from builder._execution.sandbox import View
from builder._execution.scratch import remove_tree, scratch_folder
from builder._execution.selection import usual_selections
from builder._records import digest

_TARGET = "/cache/target"
_DIAGNOSTIC = (
    r"^(?:\S+:\d+:\d+: )?error(?:\[E\d+\])?: (?!linking|failed to|no matching|could not).*"
)
# Cargo calls this in place of the test binary. The link outlives the next version's build.
_RECORDER = f"""export BUILDER_BINARY="$1.$BUILDER_SLOT"
ln -f "$1" "$BUILDER_BINARY" && env -0 >{EXCHANGE}/variables
"""
_SNAPSHOTS = {"INSTA_UPDATE": "no", "INSTA_OUTPUT": "diff", "NO_COLOR": "1"}
# The name of the only test of a binary that cannot list its tests.
_WHOLE = "main"
_WIDEST_TARGETS = 4


@dataclass
class _Binary:
    version: str
    # Those that Cargo would run it with.
    variables: dict[str, str]
    tests: list[str] | None = None

    @property
    def path(self) -> str:
        return self.variables.get("BUILDER_BINARY", "")


class CargoRunner(CompiledRunner[Target]):
    def __init__(self, project: Project, cache: Path) -> None:
        super().__init__(project)
        self._rust = rust = toolchain.choose(project)
        self._paths = set(self.checkout.paths())
        _prepare(cache)
        variables = toolchain.variables(rust, self.checkout, project.sources[0])
        variables |= {
            "CARGO_HOME": registry.HOME,
            "CARGO_TARGET_DIR": _TARGET,
            "CARGO_NET_OFFLINE": "true",
        }
        caches = {registry.HOME: cache / "home", _TARGET: cache / "target"}
        settings = {f"{registry.HOME}/config.toml": cache / "config.toml"}
        self._view = rust.view | self.checkout.view | View(settings, caches, variables)
        metadata = self._metadata()
        self._workspace = targets.relative(metadata.workspace_root)
        self._targets = targets.read_targets(metadata)
        lock = registry.fetch(project, rust, self._view, self._workspace)
        self._times = FileTimes(self.checkout, cache / "times.json")
        self._features: dict[Target, tuple[str, ...]] = {}
        self._binaries: dict[tuple[Target, str], _Binary] = {}
        self.environment = f"rust{rust.release}-{digest(lock, variables)[:12]}"

    def selections(self) -> list[Selection]:
        """At the last, the other integration tests beside changed data."""
        data = [path for path in self.project.test_files if not self.targets(path)]
        folders = {self.checkout.nearest(path, "Cargo.toml") for path in data}
        beside = [each for each in self._targets if each.folder in folders]
        beside.sort(key=lambda each: (not each.is_integration, not self._reads(each, data)))
        widest = Selection(files=tuple(each.root for each in beside[:_WIDEST_TARGETS]))
        usual = usual_selections(self.project, lambda path: bool(self.targets(path)))
        found = [
            each for each in usual if 0 < len(self.by_target(each.files)) <= 2 * _WIDEST_TARGETS
        ]
        return compiled.distinct([*map(self._one_target, found[:1]), *found, widest])

    def targets(self, path: str) -> list[Target]:
        return targets.holders(path, self._targets, self.checkout)

    def build(self, target: Target, files: Sequence[str], request: Request) -> Launch:
        if target not in self._features:
            self._choose_features(target)
        binary, selection = self._compile(target), request.selection
        if selection.tests:
            tests = [test for test in selection.tests if test.partition("::")[0] in files]
        else:
            homes = {test: target.file_of(test, self._paths) for test in self._list(target, binary)}
            wanted = homes.values() if target.is_integration and target.root in files else files
            names = targets.narrowed(homes, list(wanted), selection.names, selection.mentions)
            tests = [f"{homes[name]}::{name}" for name in names]
        return partial(self._launch, target, binary, tests)

    def _one_target(self, selection: Selection) -> Selection:
        """Each binary costs a build for every version, and another package its dependencies too."""
        home = self.checkout.nearest(self.project.sources[0], "Cargo.toml")
        named = {test.path for test in self.project.tests if test.name}
        grouped = self.by_target(selection.files)
        best = min(grouped, key=lambda t: (t.folder != home, named.isdisjoint(grouped[t])))
        return replace(selection, files=tuple(grouped[best]))

    def _metadata(self) -> Metadata:
        folder = self.checkout.nearest(self.project.sources[0], "Cargo.toml")
        command = ["cargo", "metadata", "--no-deps", "--format-version=1", "--quiet"]
        try:
            output = compiled.compile_with(command, self._view, f"{ROOT}/{folder}", "^error.*")
            return msgspec.json.decode(output.rstrip().rpartition("\n")[2], type=Metadata)
        except (BuildError, msgspec.DecodeError) as error:
            raise InstallError(f"Cargo cannot read the workspace: {error}") from error

    def _reads(self, target: Target, data: Iterable[str]) -> bool:
        words = set(re.findall(r"[\w-]+", self.checkout.text(target.root)))
        return any(
            words.intersection(path.removeprefix(target.folder).strip("/").split("/")[1:])
            for path in data
        )

    def _choose_features(self, target: Target) -> None:
        """The first set with which the fix builds and has its changed tests."""
        project, changes = self.project, self.checkout.changes
        names = [
            t.name.split("::")[-1]
            for t in project.tests
            if t.name and target in self.targets(t.path)
        ]
        self.checkout.switch({})
        sets, built = targets.feature_sets(target, project, self._paths), []
        for features in sets:
            self._features[target] = features
            self._binaries.pop((target, "fix"), None)
            with suppress(BuildError):
                tests = self._list(target, self._compile(target))
                built.append(features)
                if targets.narrowed(dict.fromkeys(tests, ""), [], names, []):
                    break
        else:
            self._features[target] = (built or sets[-1:])[0]
            self._binaries.pop((target, "fix"), None)
        self.checkout.switch(changes)

    def _compile(self, target: Target) -> _Binary:
        """The fix's binary and the last other one are kept, unless they call a program."""
        self._times.update()
        version = compiled.version_of(self.checkout)
        slot = "other" if version else "fix"
        kept = self._binaries.pop((target, slot), None)
        if not kept or kept.version != version or target.has_programs:
            command = ["cargo", "test", "--quiet", "--message-format=short", *target.flags]
            # In a workspace's own folder, Cargo would otherwise build all of its default members.
            command += [
                f"--package=file://{ROOT}/{target.folder}".rstrip("/") + f"#{target.package}"
            ]
            command += ["--config", 'profile.dev.package."*".opt-level=0']
            command += ["--target", self._rust.host] * self._sets_target()
            command += [f"--features={','.join(self._features[target])}"]
            with scratch_folder() as exchange:
                (exchange / "recorder").write_text(_RECORDER, encoding="utf-8")
                recorder = {
                    self._rust.setting("RUNNER"): f"bash {EXCHANGE}/recorder",
                    "BUILDER_SLOT": slot,
                }
                view = self._view | View(writable={EXCHANGE: exchange}, variables=recorder)
                compiled.compile_with(command, view, f"{ROOT}/{target.folder}", _DIAGNOSTIC)
                pairs = re.findall(r"(?s)([^=\0]+)=(.*?)\0", read_text(exchange, "variables"))
            kept = _Binary(version, {name: value for name, value in pairs if name not in recorder})
        self._binaries[target, slot] = kept
        return kept

    def _sets_target(self) -> bool:
        """Whether the project builds for another machine unless it is told otherwise."""
        return bool(
            re.search(
                r"(?m)^target *=",
                self.checkout.text(f"{self._workspace or '.'}/.cargo/config.toml"),
            )
        )

    def _list(self, target: Target, binary: _Binary) -> list[str]:
        if binary.tests is None:
            command = [*self._command(binary), "--list"]
            ended = compiled.run_verbose(
                command, self._view, _limits.ONE_TEST_SECONDS, f"{ROOT}/{target.folder}"
            )
            binary.tests = re.findall(r"(?m)^(?:\[\w+\] )?(.+): test$", ended.output)
            if not binary.tests and not re.search(r"(?m)^0 tests", ended.output):
                binary.tests = [_WHOLE]
        return binary.tests

    def _command(self, binary: _Binary) -> list[str]:
        variables = {
            **_SNAPSHOTS,
            "INSTA_WORKSPACE_ROOT": f"{ROOT}/{self._workspace}",
            **binary.variables,
        }
        return ["env", *(f"{name}={value}" for name, value in variables.items()), binary.path]

    def _launch(
        self,
        target: Target,
        binary: _Binary,
        tests: Sequence[str],
        done: Collection[str],
        seconds: float,
    ) -> Batch:
        names = {test: test.partition("::")[2] for test in tests if test not in done}
        commands = {
            test: self._command(binary) + ["--exact", name] * (name != _WHOLE)
            for test, name in names.items()
        }
        judge = partial(verdict, line_at=partial(compiled.line_at, self.checkout))
        return compiled.run_each(commands, judge, self._view, seconds, f"{ROOT}/{target.folder}")


def _prepare(cache: Path) -> None:
    """Cargo never removes old builds, so they go when they have grown too large."""
    built = (path for path in (cache / "target").glob("debug/deps/*") if not path.is_symlink())
    if (
        sum(path.stat().st_size / path.stat().st_nlink for path in built)
        > _limits.SANDBOX_DISK_BYTES
    ):
        remove_tree(cache / "target")
    for name in ("home", "target"):
        (cache / name).mkdir(exist_ok=True)
    (cache / "config.toml").write_text(registry.mirror_settings(), encoding="utf-8")
