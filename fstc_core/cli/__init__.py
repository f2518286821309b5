"""The `fstc` command. Each subcommand imports what it needs, so that `--help` answers at once."""

from typing import Any

import click

from fstc_core.cli import app, fit, models, projects
from fstc_core.errors import FstcError


class _UserError(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FstcError as error:
            raise _UserError(str(error)) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        app.app,
        fit.fit,
        models.predict,
        models.evaluate,
        models.words,
        projects.import_,
        projects.export,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="fstc")
def main() -> None:
    """A text classifier from class names and a few examples, on your own machine."""
