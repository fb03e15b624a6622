"""`builder publish`."""

from pathlib import Path

import click

from builder._cli import _options, _settings
from builder._errors import BuilderError
from builder._terminal import printable


@click.command()
@click.argument("version", default="", metavar="[VERSION]")
@_options.out
@_settings.config
@click.option("--dry-run", is_flag=True, help="Say what would be uploaded, and change nothing.")
@click.option("--afresh", is_flag=True, help="Accept that a destination has been emptied.")
def command(version: str, out: Path, config_path: Path | None, dry_run: bool, afresh: bool) -> None:
    """Upload releases to a folder, the Hugging Face Hub or GitHub.

    It sends every release, or VERSION, to each destination under [publish] that lacks it.
    Tokens come from HF_TOKEN and GITHUB_TOKEN. After a failure, run it again.
    """
    from builder._config import PublishSettings, load_config
    from builder._workflows.publish import publish

    path = config_path or _settings.DEFAULT
    settings = load_config(path).publish
    if settings == PublishSettings():
        raise BuilderError(
            f"{path} names no destination. Set folder, huggingface or github under [publish]."
        )
    failures = publish(
        out, settings, lambda line: click.echo(printable(line)), version, dry_run, afresh
    )
    for failure in failures:
        click.echo(f"Error: {printable(failure)}", err=True)
    if failures:
        raise SystemExit(1)
