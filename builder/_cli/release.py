"""`builder release`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder._cli import _options, _settings
from builder._terminal import printable

if TYPE_CHECKING:
    from builder._records.releases import Manifest


@click.command()
@click.argument("version")
@_options.out
@_settings.config
@click.option("--since", metavar="DATE", help="Take fixes from this day on.  [default: 365 days]")
@_settings.as_of
@_options.jobs
@click.option(
    "--errata",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Make VERSION a patch that withdraws this file's items.",
)
@click.option("--retire", metavar="OLD", help="Make VERSION a patch that opens OLD's sealed split.")
def command(
    version: str,
    out: Path,
    config_path: Path | None,
    since: str | None,
    as_of: str | None,
    jobs: int | None,
    errata: Path | None,
    retire: str | None,
) -> None:
    """Freeze the store's fresh items as a release.

    It writes DIR/releases/VERSION, which never changes and repeats no earlier release.
    """
    from builder._cli._progress import showing_progress
    from builder._config import Config, load_config
    from builder._records.releases import read_errata
    from builder._workflows.steps.shelf import Shelf

    if sum(map(bool, (errata, retire, since or as_of))) > 1:
        raise click.UsageError("--errata and --retire each go alone: a patch keeps its dates.")
    if errata or retire is not None:
        from builder._workflows.steps.patch import apply_errata, retire_split

        if not errata:
            manifest = retire_split(out, version, retire or "")
        elif patch := apply_errata(out, version, read_errata(errata), _say):
            manifest = patch
        else:
            return
    else:
        from builder._workflows.release import make_release

        found = config_path or _settings.DEFAULT.exists()
        config = load_config(config_path or _settings.DEFAULT) if found else Config()
        with showing_progress() as progress:
            manifest = make_release(out, version, config, since, as_of, jobs, progress)
    shelf = Shelf(out.expanduser())
    for line in _summary(manifest, shelf.folder_of(version), shelf.sealed_folder_of(version)):
        _say(line)


def _say(line: str) -> None:
    click.echo(printable(line))


def _summary(manifest: "Manifest", folder: Path, sealed_folder: Path) -> Iterator[str]:
    from builder._cli._summary import counted
    from builder._release import REASONS

    counts = manifest.counts
    yield (
        f"Released {folder}: {counted(counts.items, 'item')} from "
        f"{counted(counts.defects, 'defect')}, fixed from {manifest.since} to {manifest.date}."
    )
    for tally in (counts.tasks, counts.languages):
        yield "  " + ", ".join(f"{count:,} {name}" for name, count in tally.items())
    if manifest.private:
        yield "It is private: `builder publish` sends it only to a folder or a private repository."
    if manifest.amends:
        withdrawn = counted(len(manifest.withdrawn), "item")
        yield f"It is a patch of {manifest.amends}, with {withdrawn} withdrawn in all."
        if sealed_folder.exists():
            yield f"Its sealed split is now {sealed_folder}."
    else:
        yield from _audit(manifest)
        if manifest.sealed:
            yield f"Sealed {counted(manifest.sealed.items, 'more item')} in {sealed_folder}."
        left_out = {"Defects": manifest.defects_left_out, "Items": manifest.items_left_out}
        for noun, tally in filter(lambda pair: pair[1], left_out.items()):
            yield f"\n{noun} left out:"
            for reason, count in sorted(tally.items(), key=lambda pair: -pair[1]):
                yield f"{count:>9,}  {reason:<17}  {REASONS[reason]}"
    yield f"\nNext: `builder check {shlex.quote(str(folder))}`, then `builder publish`."


def _audit(manifest: "Manifest") -> Iterator[str]:
    if failed := manifest.audit["failed_tasks"]:
        yield f"Left out what failed the audit, in: {', '.join(failed)}."
    unsure = {
        section["task"]
        for section in manifest.audit["sections"]
        if section["verdict"] == "too_few" and not section["language"]
    }
    if unsure := unsure.intersection(manifest.counts.tasks):
        yield f"Too few items for the audit to rule out a shortcut: {', '.join(sorted(unsure))}."
