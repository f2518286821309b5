"""One writer for every table that a person takes away."""

import csv
import json
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from fstc_core.atomic import replacing
from fstc_core.errors import FstcError
from fstc_core.files import formulas
from fstc_core.files.table import Table, cell_text

WRITABLE = ("csv", "tsv", "xlsx", "parquet", "jsonl")


def check_destination(path: Path, *inputs: Path) -> None:
    """Refuse, before the work, what could not or should not be written after it."""
    if _kind(path) not in WRITABLE:
        endings = ", ".join(f".{kind}" for kind in WRITABLE)
        raise FstcError(
            f"Cannot tell what format {path.name!r} should be. End it with one of {endings}."
        )
    if path.is_dir():
        raise FstcError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise FstcError(
            f"{path} is the input, and writing there would replace it. Choose another name."
        )


def write_table(table: Table, path: Path) -> None:
    check_destination(path)
    writers = {"xlsx": _excel, "parquet": _parquet, "jsonl": _json_lines}
    with replacing(path) as draft:
        writers.get(_kind(path), _delimited)(table, draft)


def _kind(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def _delimited(table: Table, path: Path) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if _kind(path) == "tsv" else ",")
        for row in (table.columns, *table.rows):
            writer.writerow([formulas.escape(cell_text(cell)) for cell in row])


def _uniform(table: Table) -> list[list[Any]]:
    """Its columns, each of one type, as Parquet and Hugging Face's reader of JSON need them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(cells: list[Any]) -> list[Any]:
        # A spreadsheet's empty cell is "", even among numbers.
        for attempt in (cells, [None if cell == "" else cell for cell in cells]):
            with suppress(pa.ArrowException, OverflowError):  # mixed, or a type Parquet lacks
                pq.write_table(pa.table({"trial": pa.array(attempt)[:0]}), pa.MockOutputStream())
                return attempt
        return [None if cell is None else cell_text(cell) for cell in cells]

    return [column([row[index] for row in table.rows]) for index in range(len(table.columns))]


def _json_lines(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in zip(*_uniform(table), strict=True):
            cells = (None if cell != cell else cell for cell in row)  # JSON has no NaN
            record = dict(zip(table.columns, cells, strict=True))
            print(json.dumps(record, ensure_ascii=False, default=str), file=file)


def _parquet(table: Table, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(list(map(pa.array, _uniform(table))), names=table.columns), path)


def _excel(table: Table, path: Path) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with Workbook(path, options) as book:
        sheet = book.add_worksheet()
        moment, day, clock = (
            book.add_format({"num_format": pattern})
            for pattern in ("yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd", "[h]:mm:ss")
        )
        for number, row in enumerate((table.columns, *table.rows)):
            for index, cell in enumerate(row):
                if isinstance(cell, date | time | timedelta):
                    form = day if isinstance(cell, date) else clock
                    form = moment if isinstance(cell, datetime) else form
                    status = sheet.write_datetime(number, index, cell, form)
                # Excel keeps 15 digits, which would change a long id.
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 1e15):
                    status = sheet.write(number, index, cell)
                else:
                    status = sheet.write_string(number, index, cell_text(cell))
                if status:
                    raise FstcError(
                        f"Row {number + 1} does not fit in Excel, which holds 1,048,576 rows and "
                        "32,767 characters a cell. Write a .csv or .parquet file."
                    )
