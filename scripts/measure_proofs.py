"""Proves the newest tested fixes of some repositories with no configuration, and prints a table.

Usage: python scripts/measure_proofs.py FOLDER REPOSITORY... [--since DATE] [--limit N] [--retry]

Each repository gets a store in FOLDER, and a later call does only what is new. CPU time is that
of the proof with its checkout and builds, apart from each repository's first, which fills its
caches. Installing the environment is counted apart.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import median

from builder._cli._progress import showing_progress
from builder._workflows.mine import mine
from builder._workflows.steps.agenda import is_tested
from builder._workflows.verify import Verdict, verdicts, verify


def measure(location: str, store: Path, options: argparse.Namespace) -> list[Verdict]:
    with showing_progress(lines=True) as progress:
        if options.since or not store.exists():
            mine([location], store, since=options.since, jobs=options.jobs, items=False)
        asked = {name: getattr(options, name) for name in ("limit", "retry", "jobs")}
        verify(store, proofs_only=True, progress=progress, **asked)
    # An untangled fix is a defect only if it was proved, so it would flatter the share.
    tested = [
        each
        for each in verdicts(store)
        if is_tested(each.defect) and "untangled" not in each.defect.evidence
    ]
    tested.sort(key=lambda each: (each.defect.fixed_at, each.defect.id), reverse=True)
    return tested[: options.limit]


def row(name: str, repositories: list[list[Verdict]]) -> str:
    found = [each for repository in repositories for each in repository]
    later = [each for repository in repositories for each in repository[1:]]
    warm = [each.log.seconds for each in later if each.status == "proved"]
    causes = Counter(
        each.reason.partition(":")[0] or "an error" for each in found if each.status != "proved"
    )
    cells = [
        name,
        f"{sum(each.status == 'proved' for each in found)} of {len(found)}",
        f"{median(warm):.1f}" if warm else "",
        f"{sum(each.log.install_seconds for each in found):.0f}",
        "; ".join(f"{count} {cause}" for cause, count in causes.most_common()),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--since", help="mine only from this day on")
    parser.add_argument("--limit", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--retry", action="store_true", help="run again what was not proved")
    options = parser.parse_args()
    results = {}
    for location in options.repositories:
        # A clone may be called owner+name/repo.
        name = "+".join(re.sub(r"(/repo|/?\.git)?/?$", "", location).split("/")[-2:])
        name = "+".join(name.split("+")[-2:])
        results[name.replace("+", "/")] = measure(location, options.folder / name, options)
    print("| Repository | Proved | Median CPU, s | Installing, s | Not proved |")
    print("|---|--:|--:|--:|---|")
    for name, found in results.items():
        print(row(name, [found]))
    print(row("All", list(results.values())))


if __name__ == "__main__":
    main()
