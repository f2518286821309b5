"""The commands that move texts into and out of a project."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fstc_core.cli import options
from fstc_core.errors import FstcError
from fstc_core.progress import terminal_bars

if TYPE_CHECKING:
    from fstc_core.project.store import Project


@click.command("import")
@click.argument("project", type=options.PATH)
@click.argument("file", type=options.PATH)
@click.option("--test", is_flag=True, help="Score runs on this file, and never train on it.")
@click.option("--no-labels", is_flag=True, help="Take no column for labels, whatever its name.")
@options.text_column
@options.label_column
def import_(
    project: Path,
    file: Path,
    test: bool,
    no_labels: bool,
    text_column: str | None,
    label_column: str | None,
) -> None:
    """Add FILE's texts and labels to PROJECT, which is made if it is new.

    Example: fstc import tickets examples.csv
    """
    from fstc_core.files.read import read_table
    from fstc_core.project.importing import import_table, import_test_table
    from fstc_core.project.store import Project

    table = read_table(file, text_column, label_column)
    # Before the project is made, so that a wrong column leaves nothing behind.
    text_column, label_column = table.columns_to_learn_from(text_column, label_column)
    with Project(project) if test else Project.open_or_create(project) as opened:
        if test:
            count = import_test_table(opened, table, text_column, label_column)
            click.echo(f"Runs will be scored on these {count:,} texts.")
        else:
            click.echo(
                import_table(opened, table, text_column, None if no_labels else label_column)
            )


@click.command()
@click.argument("project", type=options.PATH)
@options.table_out
@click.option("--predict", is_flag=True, help="Label the other rows with the run in use.")
def export(project: Path, out: Path, predict: bool) -> None:
    """Write PROJECT's texts and labels, with the columns that they were imported with.

    Example: fstc export tickets --predict --out sorted.xlsx
    """
    from fstc_core.files.write import check_destination, write_table
    from fstc_core.project.exporting import export_table, final_table
    from fstc_core.project.store import Project

    check_destination(out)
    with Project(project) as opened:
        table = final_table(opened, _sorted_by_run(opened)) if predict else export_table(opened)
    write_table(table, out)
    click.echo(f"Wrote {len(table.rows):,} rows to {out}.")


def _sorted_by_run(project: Project) -> int:
    from fstc_core.project.runs import Runs

    if (run := Runs(project).in_use()) is None:
        raise FstcError(f"{project.name} has no finished run. Train one in the app first.")
    from fstc_core.project.sweeping import Sorter

    with terminal_bars() as bars:
        ids = project.examples.in_pool_order()
        for _ in Sorter.of_run(project, run).sweep(project, ids, bars, "Classifying"):
            pass
    return run.job.id
