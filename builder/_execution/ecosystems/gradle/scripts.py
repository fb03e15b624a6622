"""What Gradle's scripts say of a module, as far as that can be read without running them."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from posixpath import join
from typing import Any

from builder._execution.checkout import Checkout
from builder._execution.ecosystems.compiled import version_numbers

NAMES = ("build.gradle", "build.gradle.kts")
_RELEASE = re.compile(
    r"(?:JavaLanguageVersion\.of\(|VERSION_(?:1_)?|release(?:\.set\(| *= *))(\d+)"
)
_DEPENDENCY = re.compile(
    r"""(?m)^[ \t]*["']?(?!jmh)(\w*(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untimeOnly"""
    r"""|[aA]nnotationProcessor))["']?[ (](.*(?:(?<=,)\n.*)*)"""
)
_SIBLING = re.compile(r"""project\((?:path *[:=] *)?["']([\w:.-]+)|projects\.([\w.]+)""")
_CONSTANT = re.compile(r"""(\w+)["']?\]? *(?:[=:]|by extra\() *["']([^"'\n]+)["']""")
_COORDINATE = re.compile(r"[\w.-]+:[\w.-]+(:\w[\w.-]*(:[\w-]+)?)?")
_MODULE_ACCESS = re.compile(r"""--add-(opens|exports)[="', ]+([\w.]+/[\w.]+=ALL-UNNAMED)""")


class Scripts:
    def __init__(self, checkout: Checkout, root: str) -> None:
        """`root` is the folder of the settings, and "" at the top."""
        self._checkout, self._root = checkout, root
        paths = [path for path in checkout.paths() if path.endswith((".gradle", ".gradle.kts"))]
        self._texts = {path: re.sub(r"(?m)^\s*//.*", "", checkout.text(path)) for path in paths}
        whole = "\n".join(self._texts.values())
        self.release = max(map(int, _RELEASE.findall(whole)), default=0)
        properties = checkout.text(join(root, "gradle.properties"))
        pairs = _CONSTANT.findall(whole) + re.findall(r"(?m)^(\w+) *= *(\S+)", properties)
        # One name often serves both a version and the library that has it.
        self._versions = {name: value for name, value in pairs if value[0].isdigit()}
        self._libraries = {name: value for name, value in pairs if ":" in value}
        self._catalog: dict[str, Any] = {}
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            self._catalog = tomllib.loads(checkout.text(join(root, "gradle/libs.versions.toml")))

    def siblings(self, module: str) -> list[str]:
        """The folders of the modules that this one names as dependencies."""
        folders = {path.rpartition("/")[0] for path in self._texts if path.endswith(NAMES)}
        lines = " ".join(rest for _, rest in _DEPENDENCY.findall(self._own(module)))
        named = _SIBLING.findall(lines)
        ends = {_letters(re.split("[:.]", path or accessor)[-1]) for path, accessor in named}
        return sorted(each for each in folders if _letters(each.rpartition("/")[2]) in ends)

    def libraries(self, modules: list[str]) -> list[str]:
        """Coordinates, each in the highest version that is named. A platform's ends in ":bom"."""
        found: dict[str, str] = {}
        for _, rest in _DEPENDENCY.findall("\n".join(map(self._applied, modules))):
            for coordinate in filter(_COORDINATE.fullmatch, self._coordinates(rest)):
                group, name, version, kind = [*coordinate.split(":"), "", ""][:4]
                key = f"{group}:{name}:{{}}:{'bom' if 'latform(' in rest else kind}"
                found[key] = max(found.get(key, ""), version, key=version_numbers)
        boms = [key.partition(":")[0] for key in found if key.endswith(":bom")]
        return [
            key.format(version).rstrip(":")
            for key, version in sorted(found.items())
            if version or any(key.startswith(".".join(bom.split(".")[:2])) for bom in boms)
        ]

    def has_processors(self, module: str) -> bool:
        return "nnotationProcessor" in self._applied(module)

    def module_access(self, module: str) -> list[str]:
        """The options that open the JDK's own modules."""
        found = _MODULE_ACCESS.findall(self._applied(module))
        return sorted({f"--add-{kind}={target}" for kind, target in found})

    def settings(self, module: str, call: str) -> dict[str, str]:
        """The plain values that are given to a call such as `systemProperty`."""
        pattern = rf"""\b{call}[ (]+["']([\w.-]+)["'], *["']([^"'$\0]*)["']"""
        return dict(re.findall(pattern, self._applied(module)))

    def _own(self, module: str) -> str:
        return "\n".join(self._texts.get(join(module, name), "") for name in NAMES)

    def _applied(self, module: str) -> str:
        """With the root's script, and the plugins and scripts that either names."""
        own = f"{self._own(module)}\n{self._own(self._root)}"
        stems = {path: path.rpartition("/")[2].partition(".gradle")[0] for path in self._texts}
        shared = [p for p, stem in stems.items() if not p.endswith(NAMES) and stem in own]
        return "\n".join([own, *(self._texts[path] for path in shared)])

    def _coordinates(self, text: str) -> Iterator[str]:
        """Those of one declaration, in any of the usual spellings."""
        text = self._filled(text).partition("{")[0]
        parts = dict(re.findall(r"""(group|name|version) *[:=] *["']([^"']+)""", text))
        if parts.keys() >= {"group", "name"}:
            yield ":".join(parts.get(key, "") for key in ("group", "name", "version")).rstrip(":")
        yield from re.findall(r"""["']([^"']+:[^"']+)["']""", text)
        for is_bundle, alias in re.findall(r"\blibs\.(bundles\.)?([\w.]+)", text):
            aliases = self._entry("bundles", alias) if is_bundle else [alias]
            yield from map(self._from_catalog, aliases if isinstance(aliases, list) else ())
        for name in re.findall(r"(?<![\w.])(?!libs\.)(?:\w+\.)*(\w+)", re.sub("[\"'].*", "", text)):
            yield self._filled(self._libraries.get(name, ""))

    def _filled(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            names = re.findall(r"\w+", found[0])
            return next((self._versions[n] for n in reversed(names) if n in self._versions), "?")

        return re.sub(r"\$\{[^}]*\}|\$\w+(\.\w+)*", value, text)

    def _from_catalog(self, alias: object) -> str:
        entry = self._entry("libraries", str(alias))
        if not isinstance(entry, dict):
            return str(entry)
        version = entry.get("version", "")
        if isinstance(version, dict) and "ref" in version:
            version = self._entry("versions", str(version["ref"]))
        if isinstance(version, dict):
            version = next(
                (version[k] for k in ("prefer", "require", "strictly") if k in version), ""
            )
        module = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        return f"{module}:{version}".rstrip(":")

    def _entry(self, section: str, alias: str) -> Any:
        entries = self._catalog.get(section)
        pairs = entries.items() if isinstance(entries, dict) else ()
        return next((entry for name, entry in pairs if _letters(name) == _letters(alias)), "")


def _letters(name: str) -> str:
    """An alias may be spelt with dots, dashes or capitals."""
    return re.sub(r"[\W_]", "", name.lower())
