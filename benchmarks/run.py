"""Measures every figure of docs/scale.md. Run it from the project's folder, on a quiet machine:

python -m benchmarks.run [--clones 'FOLDER/{owner}/{name}'] [SECTION ...]
"""

import compileall
import json
import os
import platform
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import click

from benchmarks.costs import Cost, cost_of, median_cost, megabytes_in
from tests.support import shop

JOBS = 2
RACED = ("andialbrecht/sqlparse", "pdm-project/pdm", "tornadoweb/tornado")
LONG = "laravel/framework"


class Bench:
    def __init__(self, scratch: Path, clones: str, repeats: int) -> None:
        self.scratch, self.clones, self.repeats = scratch, clones, repeats
        self.clone = cache(self._clone)

    def speed(self) -> None:
        for repo in RACED:
            clone = self.clone(repo)
            baseline = cost_of([sys.executable, "-m", "benchmarks.pydriller_miner", clone])
            print(f"{repo}\n  {'PyDriller':<24}{baseline}")
            for name, cost in (
                ("mine --no-items", self.mine(clone, self.new_store(), "--no-items")),
                ("mine", self.mine(clone, self.new_store())),
            ):
                wall, cpu = baseline.seconds / cost.seconds, baseline.cpu_seconds / cost.cpu_seconds
                print(f"  {name:<24}{cost} {wall:5.1f} times as fast, {cpu:.1f} by CPU", flush=True)

    def incremental(self) -> None:
        clone, store = self.clone(LONG), self.new_store()
        print(LONG)
        first = self.mine(clone, store, "--no-items")
        self._compare_with_idle_run("--no-items", first, clone, store, "--no-items")
        rest = self.mine(clone, store)
        seconds, cpu_seconds = first.seconds + rest.seconds, first.cpu_seconds + rest.cpu_seconds
        whole = Cost(seconds, cpu_seconds, max(first.peak_megabytes, rest.peak_megabytes))
        self._compare_with_idle_run("with items", whole, clone, store)
        report = _report(store)
        print(f"  {report.commits:,} commits, {report.kept:,} defects, {report.items:,} items")
        self._project(whole.cpu_seconds, megabytes_in(store), megabytes_in(clone), report.commits)

    def growth(self) -> None:
        """Made-up histories in which one commit in ten is a fix."""
        firsts, additions = [], []
        for bugs in (300, 3000):
            repo, store = (
                shop.shop(self.new_store(), bugs, quiet_commits=8, tested=True),
                self.new_store(),
            )
            firsts.append(self.mine(repo.path, store))
            shop.add_bug(repo, bugs)
            shop.fix_bug(repo, bugs)
            additions.append(self.mine(repo.path, store))
            print(f"{bugs * 10:,} commits, {_report(store).kept - 1:,} defects")
            print(f"  {'first run':<24}{firsts[-1]}\n  {'one more fix':<24}{additions[-1]}")
        print(f"Ten times the commits: {firsts[1].seconds / firsts[0].seconds:.1f} times the time")
        ratio = additions[1].seconds / additions[0].seconds
        print(f"Ten times the stored defects: {ratio:.1f} times the time to add one")

    def cluster(self) -> None:
        from tests.support.cluster import running_cluster

        clone, local = self.clone(RACED[0]), self.new_store()
        print(f"{RACED[0]}\n  {'local':<24}{self.mine(clone, local).seconds:7.2f} s")
        with running_cluster(self.scratch, JOBS) as cluster:
            calm, disturbed = self.new_store(), self.new_store()
            seconds = self.mine(clone, calm, "--scheduler", cluster.address).seconds
            self._show_cluster_run("two Dask workers", seconds, calm, local)
            threading.Timer(seconds / 3, cluster.workers[0].kill).start()
            seconds = self.mine(clone, disturbed, "--scheduler", cluster.address).seconds
            if cluster.workers[0].poll() is None:
                raise SystemExit("The run ended before the worker was killed.")
            self._show_cluster_run("one killed midway", seconds, disturbed, local)

    def faults(self) -> None:
        tests = [f"tests/workflows/test_{name}.py" for name in ("faults", "cluster")]
        subprocess.run([sys.executable, "-m", "pytest", "-q", "-m", "", *tests], check=True)

    def mine(self, repo: Path, store: Path, *options: str) -> Cost:
        command = (sys.executable, "-m", "builder", "mine", f"--jobs={JOBS}")
        return cost_of([*command, "--repo", repo, "--out", store, *options])

    def new_store(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _clone(self, repo: str) -> Path:
        """A copy of our own, since PyDriller writes to the repository's configuration."""
        owner, name = repo.split("/")
        source, clone = self.clones.format(owner=owner, name=name), self.scratch / name
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", source, clone], check=True)
        return clone

    def _compare_with_idle_run(
        self, name: str, first: Cost, clone: Path, store: Path, *options: str
    ) -> None:
        idle = median_cost(lambda: self.mine(clone, store, *options), self.repeats)
        print(f"  {'first run, ' + name:<24}{first}")
        print(f"  {'nothing new':<24}{idle} {idle.seconds / first.seconds:6.1%} of the first")

    def _project(self, cpu_seconds: float, store_mb: float, clone_mb: float, commits: int) -> None:
        """Scale one repository's costs by commits, and add the cost of a visit to each."""
        repos = [shop.shop(self.new_store(), bugs=0).path for _ in range(100)]
        store, more = self.new_store(), [f"--repo={repo}" for repo in repos]
        self.mine(repos[0], store, *more)
        visit = self.mine(repos[0], store, *more).cpu_seconds / len(repos)
        print(f"A repository with nothing new: {visit:.3f} s CPU\n10,000 repositories, projected")
        for name, commits_each in ("all history", 3000), ("each later month", 30):
            scale = 10_000 * commits_each / commits
            hours = (cpu_seconds * scale + 10_000 * visit) / 3600
            store_gb, clone_gb = store_mb * scale / 1000, clone_mb * scale / 1000
            sizes = f"store {store_gb:.1f} GB, clones {clone_gb:.1f} GB"
            print(f"  {name:<24}{hours:7.1f} core-hours, {sizes}")

    def _show_cluster_run(self, name: str, seconds: float, store: Path, local: Path) -> None:
        verdict = "the same" if shop.outputs(store) == shop.outputs(local) else "DIFFERENT"
        print(f"  {name:<24}{seconds:7.2f} s, {verdict} bytes")


def _report(store: Path) -> SimpleNamespace:
    """Read without importing builder: a child's peak memory starts from this process's."""
    return SimpleNamespace(**json.loads((store / "report.json").read_bytes()))


SECTIONS = ("speed", "incremental", "growth", "cluster", "faults")


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--clones", default="https://github.com/{owner}/{name}", show_default=True)
@click.option("--repeats", default=3, show_default=True, help="Of each short run, for a median.")
def main(sections: tuple[str, ...], clones: str, repeats: int) -> None:
    git = subprocess.check_output(["git", "--version"], text=True).strip()
    machine = f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    print(f"{machine}; Python {platform.python_version()}, {git}; --jobs {JOBS}")
    # As pip does on installing. A checkout may be set to compile its sources on every start.
    compileall.compile_dir("builder", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), clones, repeats)
        for section in sections or SECTIONS:
            print(f"\n# {section}", flush=True)
            getattr(bench, section)()


if __name__ == "__main__":
    main()
