"""The command that starts the app."""

import os
import sys
from pathlib import Path

import click

from fstc_core.cli import options


def app_script() -> Path:
    """A wheel carries the app inside the package; a checkout has it beside the package."""
    package = Path(__file__).parents[1]
    return package / "_app" / "app.py" if (package / "_app").is_dir() else package.parent / "app.py"


@click.command()
@click.argument("project", type=options.PATH, required=False)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default 8501, or the next free one."
)
def app(project: Path | None, port: int | None) -> None:
    """Open the app in a browser, on PROJECT if given (made if it is new).

    Example: fstc app tickets --port 8600
    """
    from streamlit.web import cli as streamlit

    from fstc_core.project.store import Project

    if project:
        with Project.open_or_create(project) as opened:
            os.environ["FSTC_PROJECT"] = str(opened.folder)
    sys.argv = ["streamlit", "run", str(app_script()), *([f"--server.port={port}"] if port else [])]
    streamlit.main(prog_name="streamlit")
