"""What Gradle's scripts say of a module, as far as that can be read without running them."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import join
from typing import Any

from builder._execution.checkout import Checkout
from builder._execution.ecosystems.compiled import version_numbers

NAMES = ("build.gradle", "build.gradle.kts")
_RELEASE = re.compile(
    r"(?:(?:= *|Compatibility +)JavaVersion\.VERSION_(?:1_)?|release(?:\.set\(| *= *)"
    r"""|(?:source|target)Compatibility *= *["']?(?:1\.)?)(\d+)"""
)
_TOOLCHAIN = re.compile(r"JavaLanguageVersion\.of\((\d+)")
_DEPENDENCY = re.compile(
    r"""(?m)(?:^|[{;])[ \t]*(?:add\()?["']?(?!jmh)"""
    r"(\w*(?:[iI]mplementation|[aA]pi|(?:[cC]ompile|[rR]untime)(?:Only)?|[aA]nnotationProcessor))"
    r"""["']?,?[ (](?=([^;\n]*(?:(?<=[,(\[])\n.*)*))"""
)
_SIBLING = re.compile(r"""project\((?:path *[:=] *)?["']([\w:.-]+)|projects\.([\w.]+)""")
_CONSTANT = re.compile(
    r"""([\w.-]+)["']?\]?(?: *: *String\??)? *(?:[=:,]|to |by extra[ ({]+) *["']([^"'\n]+)["']"""
)
_LIST = re.compile(r"""(\w+) *[=:] *(?:\[|listOf\()((?:\s*["'][^"'\n]+:[^"'\n]+["'],?)+)""")
# A part of a coordinate: a string, or the name of a version.
_PART = r"""(["'][^"']*["']|[\w.]+(?:\[[^]]*\]|\([^)]*\))?)"""
_STRING = re.compile(r"""["']([^"']+:[^"']+)["']""")
_BUILD_CODE = re.compile(r"(^|/)(buildSrc|build-logic)/.*\.(kt|groovy|java)$")
_COORDINATE = re.compile(r"[\w.-]+:[\w.-]+(:\w[\w.-]*(:[\w-]+)?)?")
_MODULE_ACCESS = re.compile(r"""--add-(opens|exports)[="', ]+([\w.]+/[\w.]+=ALL-UNNAMED)""")


class Scripts:
    def __init__(self, checkout: Checkout, root: str) -> None:
        """`root` is the folder of the settings, and "" at the top."""
        self._checkout, self._root = checkout, root
        paths = [path for path in checkout.paths() if path.endswith((".gradle", ".gradle.kts"))]
        self._texts = {path: re.sub(r"(?<![:/])//.*", "", checkout.text(path)) for path in paths}
        whole = "\n".join(self._texts.values())
        properties = checkout.text(join(root, "gradle.properties"))
        self._catalog: dict[str, Any] = {}
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            self._catalog = tomllib.loads(checkout.text(join(root, "gradle/libs.versions.toml")))
        # Versions and libraries may also be constants in the code of the build's own plugins.
        code = [checkout.text(p) for p in checkout.paths() if _BUILD_CODE.search(p)]
        pairs = _CONSTANT.findall("\n".join([*code, whole]))
        pairs += re.findall(r"(?m)^([\w.-]+) *= *(\S+)", properties)
        # One name often serves both a version and the library that has it.
        self._versions = {
            _letters(re.sub(r"^(project\.|rootProject\.)?ext\.", "", name)): value
            for name, value in pairs
            if value[0].isdigit()
        }
        self._libraries = {n.rpartition(".")[2]: [value] for n, value in pairs if ":" in value}
        self._libraries |= {name: _STRING.findall(items) for name, items in _LIST.findall(whole)}

    def release(self, modules: Iterable[str]) -> int:
        """The Java that these modules are written in. A toolchain may serve only one task."""
        text = "\n".join(map(self._applied, modules))
        toolchain = min(map(int, _TOOLCHAIN.findall(text)), default=0)
        return max(map(int, _RELEASE.findall(text)), default=toolchain)

    def siblings(self, module: str) -> list[str]:
        """The folders of the modules that this one names as dependencies."""
        return self._folders(rest for _, rest in _DEPENDENCY.findall(self._own(module)))

    def shared_tests(self, module: str) -> list[str]:
        """Those of the siblings whose tests this one's tests use."""
        lines = [rest for _, rest in _DEPENDENCY.findall(self._own(module))]
        return self._folders(
            each for each in lines if re.search(r"\.test\.output|onfiguration", each)
        )

    def _folders(self, declarations: Iterable[str]) -> list[str]:
        folders = {path.rpartition("/")[0] for path in self._texts if path.endswith(NAMES)}
        named = _SIBLING.findall(" ".join(declarations))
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
        """With the root's script, and the plugins and scripts that these lead to."""
        text = f"{self._own(module)}\n{self._own(self._root)}"
        others = [path for path in self._texts if path.rpartition("/")[2] not in NAMES]
        stems = {path: path.rpartition("/")[2].partition(".gradle")[0] for path in others}
        while named := [path for path, stem in stems.items() if stem in text]:
            text += "".join(f"\n{self._texts[path]}" for path in named)
            stems = {path: stem for path, stem in stems.items() if path not in named}
        return text

    def _coordinates(self, text: str) -> Iterator[str]:
        """Those of one declaration, in any of the usual spellings."""
        text = self._filled(text).partition("{")[0]
        named = dict(re.findall(rf"""\b(group|name|version)["']? *[:=] *{_PART}""", text))
        listed = re.match(rf"""\s*(["'][\w.-]+["']), *(["'][\w.-]+["'])(?:, *{_PART})?""", text)
        if named.keys() >= {"group", "name"}:
            yield self._joined(named["group"], named["name"], named.get("version"))
        elif listed:
            yield self._joined(*listed.groups())
        yield from _STRING.findall(re.sub(r"""["'] *\+ *([\w.]+)""", self._appended, text))
        for is_bundle, alias in re.findall(r"\blibs\.(bundles\.)?([\w.]+)", text):
            aliases = self._entry("bundles", alias) if is_bundle else [alias.removesuffix(".get")]
            yield from map(self._from_catalog, aliases if isinstance(aliases, list) else ())
        for alias in re.findall(r"""findLibrary\(["']([\w.-]+)""", text):
            yield self._from_catalog(alias)
        names = re.findall(r"""\[["'](\w+)["']\]""", text)
        names += re.findall(r"(?<![\w.])(?:\w+\.)*(\w+)", re.sub("[\"'].*", "", text))
        for name in names:
            yield from map(self._filled, self._libraries.get(name, ()))

    def _joined(self, *parts: str | None) -> str:
        values = (p.strip("\"'") if p[0] in "\"'" else self._version(p) for p in parts if p)
        return ":".join(values)

    def _appended(self, found: re.Match[str]) -> str:
        return f"{self._version(found[1])}'"

    def _filled(self, text: str) -> str:
        return re.sub(r"\$\{[^}]*\}|\$\w+(\.\w+)*", lambda found: self._version(found[0]), text)

    def _version(self, expression: str) -> str:
        """The value of the longest name in it that has one, such as `b-c` in `a["b-c"].get()`."""
        words = [word for word in re.findall(r"\w+", expression) if word != "get"]
        if words[:2] == ["libs", "versions"]:
            return _plain(self._entry("versions", "".join(words[2:]))) or "?"
        names = (_letters("".join(words[start:])) for start in range(len(words)))
        return next((self._versions[name] for name in names if name in self._versions), "?")

    def _from_catalog(self, alias: object) -> str:
        entry = self._entry("libraries", str(alias))
        if not isinstance(entry, dict):
            return str(entry)
        version = entry.get("version", "")
        if isinstance(version, dict) and "ref" in version:
            version = self._entry("versions", str(version["ref"]))
        module = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        return f"{module}:{_plain(version)}".rstrip(":")

    def _entry(self, section: str, alias: str) -> Any:
        entries = self._catalog.get(section)
        pairs = entries.items() if isinstance(entries, dict) else ()
        return next((entry for name, entry in pairs if _letters(name) == _letters(alias)), "")


def _plain(version: object) -> str:
    """A catalog may give a version as a table of constraints."""
    if not isinstance(version, dict):
        return str(version)
    return next((str(version[k]) for k in ("prefer", "require", "strictly") if k in version), "")


def _letters(name: str) -> str:
    """An alias may be spelt with dots, dashes or capitals."""
    return re.sub(r"[\W_]", "", name.lower())
