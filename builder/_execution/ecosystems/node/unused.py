"""The development dependencies that neither the tests nor the build can need.

Without them an installation is several times smaller, and fails less often.
"""

import re
from collections.abc import Iterator, Sequence

from builder._execution.ecosystems.node.builds import build_scripts, is_relevant
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.packages import SECTIONS, Package, Packages, strings
from builder._execution.ecosystems.node.scripts import steps

# Loaded by a short name, or by another package as its peer.
_IMPLIED = re.compile(
    r"@types/|tsconfig|babel|typescript$|tslib|tsx|ts-node|swc|jest|mocha|jasmine|vite$|vitest"
    r"|chai|sinon|dom$|core-js|esbuild|^(react|vue|svelte|graphql|postcss|ava|tape?|cross-env)$"
    r"|@hapi/|-loader$|-cli$|^(npm-run-all2?|concurrently)$"
)
_TOOLS = re.compile(r"lint(?![^-/])|prettier|coverage|release|karma|playwright|puppeteer")
_READ = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|opts)$|(^|/)(\.\w+rc|[\w.-]*config)[\w.]*$")
_UNREAD = re.compile(
    r"^(docs?|website|site|examples?|demos?|bench\w*|playground|\.\w+)/"
    r"|(^|/)\.?[\w-]*(lint|prettier|karma|playwright|release|astro|knip)[\w-]*(rc|\.conf)"
)
_SETS_UP = re.compile(r"(?i)(^|/)(\.\w+rc|[\w.-]*(config|setup)|mocha\.opts)[\w.]*$")
_NAME = r"((?:@[\w.-]+/)?[\w.-]+)"
# Outside any registry, and so out of an installer's reach.
_ELSEWHERE = re.compile(r"https?:|git[\w+]*[:@]|bitbucket:|\w[\w.-]*/")


def unused_dependencies(
    packages: Packages, members: Sequence[Package], tests: Sequence[str] = ()
) -> set[str]:
    """Given some `tests`, what only other code imports counts as unused too."""
    versions = {
        name: version
        for each in members
        for name, version in strings(each.manifest.get("devDependencies")).items()
    }
    reached = Imports(packages).reached_from(tests)
    paths = [
        path for path in packages.paths if not tests or path in reached or _SETS_UP.search(path)
    ]
    used = set(_names(packages, members, paths))
    programs = {_letters(word) for each in members for word in _programs(each)}
    # A plugin is tested with the tool that it plugs into, which loads its parsers by name.
    hosts = [name for each in members for name in strings(each.manifest.get("peerDependencies"))]
    is_plugin = any(map(_TOOLS.search, hosts))

    def is_needed(name: str) -> bool:
        if name in used or (is_plugin and re.search("parser|typescript-eslint", name)):
            return True
        is_started = any(program.startswith(_letters(name)) for program in programs)
        return bool(is_started or _IMPLIED.search(name)) and not _TOOLS.search(name)

    unused = {name for name, at in versions.items() if _ELSEWHERE.match(at) or not is_needed(name)}
    others = (strings(each.manifest.get(key)) for each in members for key in SECTIONS[:-1])
    return unused.difference(*others)


def borrowed_dependencies(packages: Packages, members: Sequence[Package]) -> dict[str, str]:
    """What a workspace's packages use and only their siblings list. npm and yarn hoist it."""
    root, *inner = members
    offered = {n: at for each in packages.members(root) for n, at in each.dependencies.items()}
    listed = {name for each in members for name in each.dependencies}
    listed.update(each.name for each in (root, *packages.members(root)))
    paths = [
        path
        for path in packages.paths
        for each in inner
        if each.holds(path) and not _UNREAD.search(path.removeprefix(f"{each.folder}/"))
    ]
    used = (offered.keys() - listed).intersection(_names(packages, inner, paths))
    return {name: offered[name] for name in sorted(used) if not _ELSEWHERE.match(offered[name])}


def _names(packages: Packages, members: Sequence[Package], paths: Sequence[str]) -> Iterator[str]:
    for package in members:
        settings = [package.manifest.get(key) for key in ("jest", "mocha", "nyc", "ava", "babel")]
        yield from re.findall(_NAME, str(settings))
    for path in paths:
        if _READ.search(path) and not _UNREAD.search(path):
            is_code = re.search(r"\.[cm]?[jt]sx?$", path)
            yield from re.findall(
                f"['\"]{_NAME}" if is_code else _NAME, packages.checkout.text(path)
            )


def _programs(package: Package) -> Iterator[str]:
    for script in (*build_scripts(package), "test"):
        for step in filter(is_relevant, steps(package, script)):
            yield from step.words


def _letters(name: str) -> str:
    """A program is called much as its package is: uglifyjs is in uglify-js."""
    return re.sub(r"[^a-z]", "", name.removeprefix("--").rpartition("=")[2])
