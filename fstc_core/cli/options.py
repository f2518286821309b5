"""Options that several commands share."""

from pathlib import Path

import click

from fstc_core.settings import DEVICES

PATH = click.Path(path_type=Path)

text_column = click.option(
    "--text-column", metavar="NAME", help="The column of texts, if it has an unusual name."
)
label_column = click.option(
    "--label-column", metavar="NAME", help="The column of labels, likewise."
)
device = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="auto",
    help="By default CUDA, else MPS, else the CPU.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_out = click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="FILE",
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.",
)
