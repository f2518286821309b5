"""The commands that move texts into and out of a project."""

from pathlib import Path

import click

from fstc_core.cli import options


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
    from fstc_core.project.store import Project
    from fstc_core.project.transfer import import_table, import_test_table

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
def export(project: Path, out: Path) -> None:
    """Write PROJECT's texts and labels, with the columns that they were imported with.

    Example: fstc export tickets --out labelled.csv
    """
    from fstc_core.files.write import write_table
    from fstc_core.project.store import Project
    from fstc_core.project.transfer import export_table

    with Project(project) as opened:
        table = export_table(opened)
    write_table(table, out)
    click.echo(f"Wrote {len(table.rows):,} rows to {out}.")
