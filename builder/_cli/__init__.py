"""The `builder` command. Each subcommand is the `command` of the module with its name."""

import importlib
import pkgutil
from typing import Any

import click

from builder._errors import BuilderError
from builder._terminal import printable


class _Commands(click.Group):
    """Imports a subcommand only when it runs, and turns expected errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a pager or `head` stops reading.
        except (BuilderError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="defect-builder")
def main() -> None:
    """Turn real bug fixes into multiple-choice questions. Start with `builder demo`."""
