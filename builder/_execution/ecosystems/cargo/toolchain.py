"""A Rust that the project allows, and the settings that it is run with."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from builder._execution import sandbox
from builder._execution.checkout import Checkout
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.compiled import version_numbers
from builder._execution.errors import SetupError
from builder._execution.sandbox import View
from builder._execution.toolchains import from_conda

# The first that reads a registry over plain HTTP by default.
_OLDEST = (1, 70)
_PINS = ("rust-toolchain.toml", "rust-toolchain")


@dataclass(frozen=True)
class Rust:
    prefix: Path
    release: str
    host: str

    @property
    def version(self) -> tuple[int, ...]:
        return version_numbers(self.release)

    @property
    def is_stable(self) -> bool:
        return "-" not in self.release

    @property
    def view(self) -> View:
        return sandbox.toolchain(self.prefix)

    def setting(self, name: str) -> str:
        """The variable that sets something for this machine's target."""
        return f"CARGO_TARGET_{self.host.upper().replace('-', '_')}_{name}"


def choose(project: Project) -> Rust:
    """The pinned version if it is here. Later ones compile what earlier ones did."""
    checkout, source = project.checkout, project.sources[0]
    channel = pinned_channel(checkout, source)
    manifests = [f"{folder}/Cargo.toml" for folder in Path(source).parents]
    asked = re.findall(
        r'(?m)^rust-version *= *"([\d.]+)"', "\n".join(map(checkout.text, manifests))
    )
    pinned = version_numbers(channel)[:2] if channel[:1].isdigit() else ()
    needed = max(_OLDEST, pinned, *map(version_numbers, asked))
    if allowed := [rust for rust in installed() if rust.version >= needed]:
        nightly = channel.startswith("nightly")
        return max(
            allowed, key=lambda r: (r.is_stable != nightly, r.version[:2] == pinned, r.version)
        )
    package = f"rust>={'.'.join(map(str, needed))}"
    if not (found := _describe(from_conda(project.environments, package) / "bin/rustc")):
        raise SetupError(f"a toolchain is missing: it needs {package}")
    return found


def variables(rust: Rust, checkout: Checkout, source: str) -> dict[str, str]:
    """A quick build, without the project's linker or lints but with its own `--cfg` flags."""
    configs = [
        checkout.text(f"{folder}/.cargo/{name}")
        for folder in Path(source).parents
        for name in ("config.toml", "config")
    ]
    general = re.findall(r"(?ms)^\[build\](.*?)(?=^\[|\Z)", re.sub("#.*", "", "\n".join(configs)))
    names = re.findall(r"""--cfg(?:["'],\s*["']|[ =])(\w+)["' ]""", "".join(general))
    flags = ["--cap-lints=allow", *(f"--cfg={name}" for name in names)]
    is_nightly = pinned_channel(checkout, source).startswith("nightly")
    profile = {"DEBUG": "0", "OPT_LEVEL": "0", "LTO": "off", "INCREMENTAL": "true", "STRIP": "none"}
    return {
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS": "fallback",
        "CARGO_TERM_COLOR": "never",
        "RUSTC_WRAPPER": "",
        rust.setting("LINKER"): "cc",
        **{
            f"CARGO_PROFILE_{p}_{key}": value
            for p in ("DEV", "TEST")
            for key, value in profile.items()
        },
        **({"RUSTC_BOOTSTRAP": "1"} if is_nightly else {}),
    }


def pinned_channel(checkout: Checkout, source: str) -> str:
    folder = checkout.nearest(source, *_PINS) or "."
    text = "".join(checkout.text(f"{folder}/{name}") for name in _PINS)
    found = re.search(r"""(?m)^channel *= *["']([^"']+)|\A([\w.-]+)\s*\Z""", text)
    return found[1] or found[2] if found else ""


@cache
def installed() -> list[Rust]:
    """rustup's toolchains, and any other on the PATH."""
    home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    programs = sorted(home.glob("toolchains/*/bin/rustc"))
    if (other := shutil.which("rustc")) and not Path(other).with_name("rustup").exists():
        programs.append(Path(other).resolve())
    return [rust for rust in map(_describe, programs) if rust]


def _describe(program: Path) -> Rust | None:
    with suppress(OSError, KeyError):
        output = subprocess.run([program, "-vV"], cwd="/", capture_output=True, text=True).stdout
        facts = dict(re.findall(r"(?m)^(\w+): (.+)$", output))
        if program.with_name("cargo").exists():
            return Rust(program.parents[1], facts["release"], facts["host"])
    return None
