"""Compares the licences that builder names with those in repositories' own package metadata.

Usage: python scripts/compare_licenses.py REPOSITORY...

For each repository it takes the package file nearest the root that states a licence, and up to 40
source files beneath it, spread evenly. It prints the licence of most of them, and every other.
"""

import posixpath
import re
import sys
import time
from collections import Counter, defaultdict

from builder._history import Repository, open_repository
from builder._records.licenses import PERMISSIVE_LICENSES
from builder._release.selection import is_allowed

SAMPLE = 40
STATEMENTS = {
    r"package\.json|composer\.json|vcpkg\.json": r'"license"\s*:\s*(\[[^]]*\]|"[^"]*")',
    r"pyproject\.toml|Cargo\.toml|setup\.(py|cfg)|conanfile\.py|meson\.build": (
        r"(?m)^\s*license\s*[=:]\s*+(?!\{\s*(?:file|workspace))(.+)|License :: (.+)"
    ),
    r".*\.gemspec": r"\.licenses?\s*=\s*(.+)",
    r"pom\.xml": r"(?s)<license>.*?<name>(.*?)</name>",
    r".*\.(csproj|props)": r"<PackageLicense(?:Expression|File)>(.*?)<",
}
SOURCE = re.compile(r"\.(py|[cm]?js|ts|java|go|rs|c|h|cpp|hpp|cs|rb|php)$")
NOT_THE_PACKAGE = re.compile(r"(?i)(^|/)(docs?|examples?|bench\w*|dist|fixtures|website|\.\w+)/")
FAMILY = re.compile(r"(?i)(?<![\w-])(MIT|BSD|0BSD|Apache|ISC|Zlib|Unlicense|CC0|BSL-1|Boost)")


def stated(repository: Repository, files: dict[str, str]) -> tuple[str, str]:
    """The package's folder, and what it says."""
    for path in sorted(files, key=lambda path: (path.count("/"), path)):
        for name, pattern in STATEMENTS.items():
            if re.fullmatch(name, posixpath.basename(path)):
                text = (repository.read(files[path]) or b"").decode(errors="replace")
                if found := re.search(pattern, text):
                    folder = "" if path.endswith(".props") else posixpath.dirname(path)
                    return folder, " ".join(found[found.lastindex or 0].split()).strip("\"',")
    return "", ""


def families(text: str) -> set[str]:
    return {name.lower() for name in FAMILY.findall(text)}


def verdict(statement: str, found: str) -> str:
    allowed = is_allowed(found, PERMISSIVE_LICENSES)
    if not statement:
        return "no metadata"
    if not families(statement) or re.search(r"\bAND\b.*PL|PL.*\bAND\b", statement):
        return "CALLED PERMISSIVE" if allowed else "rightly left out"
    if not allowed:
        return "MISSED"
    return "agrees" if families(found) == families(statement) else "PERMISSIVE, BUT DIFFERS"


def main(locations: list[str]) -> None:
    totals: Counter[str] = Counter()
    sampled, seconds = 0, 0.0
    for location in locations:
        with open_repository(location) as repository:
            every = repository.files(repository.head)
            files = {path: blob for path, blob in every.items() if not NOT_THE_PACKAGE.search(path)}
            folder, statement = stated(repository, files)
            paths = sorted(p for p in files if SOURCE.search(p) and p.startswith(folder))
            found = defaultdict(list)
            started = time.process_time()
            for path in paths[:: len(paths) // SAMPLE + 1]:
                found[repository.license(repository.head, [path])].append(path)
                sampled += 1
            seconds += time.process_time() - started
        usual, *others = sorted(found, key=lambda name: -len(found[name])) or [""]
        totals[outcome := verdict(statement, usual)] += 1
        print(f"{outcome}\t{location}\t{statement[:60]}\t{usual}")
        for name in others:
            print(f"\t{len(found[name])} files are {name or 'unknown'}, such as {found[name][0]}")
    print(dict(totals), f"{sampled} files, {1000 * seconds / max(sampled, 1):.1f} ms of CPU each")


if __name__ == "__main__":
    main(sys.argv[1:])
