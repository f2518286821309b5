"""One reader for every table that a person brings."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chardet

from fstc_core.errors import FstcError, listed
from fstc_core.files.delimited import header_separator, lines_of, sniffed_separator, split_rows
from fstc_core.files.table import (
    LABEL_HEADERS,
    TEXT_HEADERS,
    Table,
    cell_text,
    header_key,
    unused_name,
)

MAX_FILE_BYTES = 200 * 2**20
SPREADSHEETS = ("xlsx", "xlsm", "xls", "ods")
READABLE = ("csv", "tsv", "txt", *SPREADSHEETS, "parquet", "json", "jsonl")

_TITLE_ROWS = 10


def read_table(path: Path) -> Table:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FstcError(
                f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. Split it into parts."
            )
        return parse_table(path.read_bytes(), path.name)
    except OSError as error:
        raise FstcError(f"Could not read {path}: {error.strerror}. Check the path.") from error


def parse_table(data: bytes, name: str) -> Table:
    """The name's ending picks the format; an unknown one is read as CSV."""
    kind = Path(name).suffix.lower().lstrip(".")
    if kind in SPREADSHEETS:
        table = _spreadsheet(data, name)
    elif kind == "parquet":
        table = _parquet(data, name)
    elif kind in ("json", "jsonl"):
        table = _json(decode(data, name), name)
    elif kind == "txt":
        table = parse_lines(decode(data, name), name)
    else:
        table = _delimited(decode(data, name), name)
    if not table.rows:
        raise FstcError(f"{name} has no rows. Check that it is the file you meant.")
    return table


def decode(data: bytes, name: str) -> str:
    if (encoding := chardet.detect(data, max_bytes=len(data) or 1)["encoding"]) is None:
        raise FstcError(f"{name} is not a text file. Save it as one of: {', '.join(READABLE)}.")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise FstcError(f"{name} mixes text encodings. Save it again as UTF-8.") from error


def parse_lines(content: str, name: str) -> Table:
    """One text a line, unless it is a table copied or saved from a spreadsheet."""
    lines = [(number, line) for number, line in enumerate(lines_of(content), 1) if line.strip()]
    if lines and (header_separator(lines[0][1]) or all("\t" in line for _, line in lines)):
        return _delimited(content, name, header_separator(content) or "\t")
    if header_separator(content) == "\t":
        return _delimited(content, name, "\t")
    if lines and header_key(lines[0][1]) == "text":
        lines = lines[1:]
    return Table(name, ["text"], [[line] for _, line in lines], [number for number, _ in lines])


def _delimited(content: str, name: str, separator: str | None = None) -> Table:
    first_line = next((line for line in lines_of(content[:10_000]) if line.strip()), "")
    separator = separator or header_separator(content)
    if separator is None and header_key(first_line) not in TEXT_HEADERS:
        separator = sniffed_separator(content)
    if separator:
        return _headed(split_rows(content, separator, name), name)
    # With one column, a comma outside quotes can only be part of the text.
    rows = split_rows(content, ",", name)
    return _headed([(number, [",".join(cells)]) for number, cells in rows], name)


def _headed(numbered: Sequence[tuple[int, Sequence[Any]]], name: str) -> Table:
    """Find the header among a grid's first rows, and drop empty rows and columns."""
    grid = [(number, row) for number, row in numbered if any(cell_text(c).strip() for c in row)]
    if not grid:
        return Table(name, [], [])
    if (
        place := _header_row([row for _, row in grid[:_TITLE_ROWS]], [row for _, row in grid])
    ) is None:
        header = _guessed_header([row for _, row in grid])
    else:
        header, grid = [cell_text(cell) for cell in grid[place][1]], grid[place + 1 :]
    for number, row in grid:
        if any(cell_text(cell).strip() for cell in row[len(header) :]):
            raise FstcError(
                f"Row {number} of {name} has {len(row)} cells where the first has {len(header)}. "
                "If a text holds the separator, put that text in quotes."
            )
    rows = [[*row, *[""] * (len(header) - len(row))] for _, row in grid]
    kept = [
        i for i, title in enumerate(header) if title.strip() or any(cell_text(r[i]) for r in rows)
    ]
    columns: list[str] = []
    for index in kept:
        if header[index] in columns and header_key(header[index]) in (
            *TEXT_HEADERS,
            *LABEL_HEADERS,
        ):
            raise FstcError(f"{name} has two columns called {header[index]!r}. Rename one of them.")
        columns.append(unused_name(header[index], columns))
    numbers = [number for number, _ in grid]
    return Table(name, columns, [[row[index] for index in kept] for row in rows], numbers)


def _header_row(top: list[Sequence[Any]], rows: list[Sequence[Any]]) -> int | None:
    """The first row that is as wide as the table, unless it reads as data."""
    filled = [[cell_text(cell).strip() for cell in row if cell_text(cell).strip()] for row in top]
    for place, cells in enumerate(filled):
        is_title = len(cells) == 1 and max(map(len, filled)) > 1
        if {header_key(cell) for cell in cells} & set(TEXT_HEADERS) and (
            place == 0 or not is_title
        ):
            return place
        if is_title:
            continue
        below = rows[place + 1 :]
        # A label repeats further down its column, and a header does not.
        repeats = any(
            cell_text(cell).strip()
            and any(len(row) > index and row[index] == cell for row in below)
            for index, cell in enumerate(top[place])
        )
        is_named = any(header_key(cell) in LABEL_HEADERS for cell in cells)
        is_prose = len(cells) == 1 and len(cells[0].split()) > 2
        return None if repeats or (is_prose and not is_named) else place
    return None


def _guessed_header(rows: list[Sequence[Any]]) -> list[str]:
    width = len(rows[0])
    if width > 2:
        return [f"column_{index + 1}" for index in range(width)]
    lengths = [sum(len(cell_text(row[i])) for row in rows if len(row) > i) for i in range(width)]
    return ["text", "label"][:width] if lengths[0] == max(lengths) else ["label", "text"]


def _spreadsheet(data: bytes, name: str) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            sheet: book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheet_names
        }
    except CalamineError as error:
        raise FstcError(
            f"{name} is not a readable spreadsheet ({error}). Save it again."
        ) from error
    sheets = {sheet: _headed(list(enumerate(grid, 1)), name) for sheet, grid in grids.items()}
    filled = {sheet: table for sheet, table in sheets.items() if table.rows}
    with_texts = {
        sheet: table
        for sheet, table in filled.items()
        if any(header_key(column) in TEXT_HEADERS for column in table.columns)
    }
    if len(choices := with_texts or filled) > 1:
        raise FstcError(
            f"{name} has data on several sheets: {listed(choices)}. "
            "Save the one you mean by itself."
        )
    return next(iter(choices.values()), Table(name, [], []))


def _parquet(data: bytes, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.read_table(pa.BufferReader(data))
    except (pa.ArrowException, OSError) as error:
        raise FstcError(f"{name} is not a readable Parquet file. Save it again.") from error
    cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return Table(name, table.column_names, [list(row) for row in cells])


def _json(content: str, name: str) -> Table:
    """A list of objects, or an object a line."""
    is_list = content.lstrip().startswith("[")
    pieces = [(1, content)] if is_list else list(enumerate(lines_of(content), 1))
    records: list[Any] = []
    for number, piece in pieces:
        try:
            records += (
                json.loads(piece) if is_list else [json.loads(piece)] if piece.strip() else []
            )
        except (json.JSONDecodeError, RecursionError) as error:
            line = number + getattr(error, "lineno", 1) - 1
            raise FstcError(
                f"Line {line} of {name} is not valid JSON. Give a list of objects, or one "
                'object a line, such as {"text": "...", "label": "..."}.'
            ) from error
    objects = [record if isinstance(record, dict) else {"text": record} for record in records]
    columns = list(dict.fromkeys(key for record in objects for key in record))
    return Table(name, columns, [[record.get(column) for column in columns] for record in objects])
