"""Where crates come from, and which versions of them a fix gets."""

import os
import re
import tomllib
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from builder._execution import sandbox
from builder._execution.checkout import ROOT, find, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.cargo.toolchain import Rust, installed
from builder._execution.environments import install
from builder._execution.errors import InstallError, SetupError
from builder._execution.sandbox import View
from builder._execution.scratch import scratch_folder

HOME = "/cache/home"
_URL = r"https?://[^\s`'\"{}@?]+"
_PROBE = (
    '[package]\nname="probe"\nversion="0.0.0"\n[lib]\npath="lib.rs"\n[dependencies]\nlibc="*"\n'
)


def indexes(rust: Rust | None = None) -> tuple[View, list[str]]:
    """Cargo's registry, or the mirror that replaces it, and the host of that registry's files."""
    if not (rust := rust or next(iter(installed()), None)):
        raise SetupError("a toolchain is missing: it needs Rust")
    return View(), list(_addresses(rust))


def mirror_settings() -> str:
    """A configuration file with the caller's replacement for the default registry, and no token."""
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    with suppress(OSError, ValueError, KeyError):
        settings = tomllib.loads((home / "config.toml").read_text(encoding="utf-8-sig"))
        name = settings["source"]["crates-io"]["replace-with"]
        entry = settings["source"].get(name) or settings["registries"][name]
        if re.fullmatch(rf"sparse\+{_URL}", url := entry.get("registry") or entry["index"]):
            return f"source.crates-io.replace-with = 'mirror'\nsource.mirror.registry = '{url}'\n"
    return ""


def fetch(project: Project, rust: Rust, view: View, workspace: str) -> str:
    """Downloads what the lock file names, and returns that file. Without one, it makes one."""
    checkout, lock = project.checkout, f"{workspace}/Cargo.lock".lstrip("/")
    folder = f"{ROOT}/{workspace}"
    command = ["cargo", "fetch", "--target", rust.host]
    view |= View(variables={"CARGO_NET_OFFLINE": "false"})
    if not checkout.text(lock):

        def resolve(target: Path) -> None:
            known = checkout.paths()
            _resolve(project.date, view, folder, indexes(rust)[1])
            checkout.export_new(known, target)

        manifests = [
            checkout.text(path) for path in checkout.paths() if path.endswith("Cargo.toml")
        ]
        key = ["cargo", project.repo, workspace, rust.release, f"{project.date:%Y-%m}", manifests]
        checkout.import_new(project.environments.get(key, resolve))
    if sandbox.run([*command, "--offline", "--locked"], view, seconds=60, folder=folder).code:
        install(command, view, folder, indexes(rust)[1])
    return checkout.text(lock)


def _resolve(date: datetime, view: View, folder: str, urls: list[str]) -> None:
    """As of the month's first day if that will do, so that fixes share their builds."""
    unstable = view | View(variables={"RUSTC_BOOTSTRAP": "1"})
    for time in (f"{date:%Y-%m}-01T00:00:00Z", f"{date:%Y-%m-%dT%H:%M:%S}Z"):
        with suppress(InstallError):
            dated = ["-Zunstable-options", "--publish-time", time]
            install(["cargo", "generate-lockfile", *dated], unstable, folder, urls)
            return
    install(["cargo", "generate-lockfile"], view, folder, urls)


@cache
def _addresses(rust: Rust) -> tuple[str, ...]:
    """Asked with a package of our own, so that no project has a say in what it may reach."""
    with scratch_folder() as folder:
        (folder / "Cargo.toml").write_text(_PROBE, encoding="utf-8")
        (folder / "config.toml").write_text(mirror_settings(), encoding="utf-8")
        view = rust.view | View(writable={HOME: folder}, variables={"CARGO_HOME": HOME})
        command = ["cargo", "generate-lockfile", "--config", "net.retry=0"]
        # Without a network, Cargo says what it could not reach.
        failure = sandbox.run(command, view, seconds=60, folder=HOME).output
        urls = re.findall(rf"({_URL})config\.json", failure)[:1]
        install(command[:2], view, HOME, urls)
        for path in find(folder, "registry/index/*/config.json"):
            urls += re.findall(rf'"dl"\s*:\s*"({_URL})', read_text(folder, path))
    return tuple(urls)
