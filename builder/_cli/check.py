"""`builder check`."""

from pathlib import Path

import click

from builder._errors import BuilderError
from builder._terminal import printable

_MOST_FAULTS = 20


@click.command()
@click.argument("folder", metavar="RELEASE_DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Verify a release's checksums, schema and invariants."""
    from builder._records.releases import read_manifest
    from builder._release import release_faults

    manifest = read_manifest(folder)
    faults = 0
    for faults, fault in enumerate(release_faults(folder, manifest), 1):
        if faults <= _MOST_FAULTS:
            click.echo(printable(fault))
    if faults:
        raise BuilderError(f"{folder} has {faults:,} {'fault' if faults == 1 else 'faults'}.")
    counts = f"{manifest.counts.items:,} items from {manifest.counts.defects:,} defects"
    click.echo(f"{manifest.name} {manifest.version} is sound: {counts}.")
