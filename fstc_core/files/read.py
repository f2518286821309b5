"""One reader for every table that a person brings."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import chardet

from fstc_core.errors import FstcError, listed
from fstc_core.files.delimited import (
    SEPARATORS,
    header_separator,
    lines_of,
    sniffed_separator,
    split_rows,
)
from fstc_core.files.header import headed, names_a_column
from fstc_core.files.table import TEXT_HEADERS, Table, header_key
from fstc_core.files.tools import Record, fasttext_records, plain_records

MAX_FILE_BYTES = 200 * 2**20
SPREADSHEETS = ("xlsx", "xlsm", "xls", "ods")
READABLE = ("csv", "tsv", "txt", *SPREADSHEETS, "parquet", "json", "jsonl")


def read_table(path: Path, *columns: str | None) -> Table:
    """`columns` are names that the header is known to have."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FstcError(
                f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. Split it into parts."
            )
        return parse_table(path.read_bytes(), path.name).headed_by(columns)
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
    elif kind == "txt" or data.startswith(b"__label__"):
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
    if records := fasttext_records([line for _, line in lines]):
        return replace(_of_records(records, name), numbers=[number for number, _ in lines])
    separator = header_separator(content) or "\t"
    is_even = all(separator in line for _, line in lines)
    if is_even or header_separator(content) == "\t":
        return _delimited(content, name, separator)
    if lines and header_key(lines[0][1]) == "text":
        lines = lines[1:]
    return Table(name, ["text"], [[line] for _, line in lines], [number for number, _ in lines])


def _delimited(content: str, name: str, separator: str | None = None) -> Table:
    first_line = next((line for line in lines_of(content[:10_000]) if line.strip()), "")
    separator = separator or header_separator(content)
    is_one_column = names_a_column(first_line) and not set(first_line) & set(SEPARATORS)
    if separator is None and not is_one_column:
        separator = sniffed_separator(content)
    if separator:
        return headed(split_rows(content, separator, name), name)
    # With one column, a comma outside quotes can only be part of the text.
    rows = split_rows(content, ",", name)
    return headed([(number, [",".join(cells)] if cells else []) for number, cells in rows], name)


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
    sheets = {
        sheet: headed([(n, list(map(_as_shown, row))) for n, row in enumerate(grid, 1)], name)
        for sheet, grid in grids.items()
    }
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


def _as_shown(cell: Any) -> Any:
    """A spreadsheet holds every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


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
    try:
        json.dumps(records, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 30) : error.end])
        raise FstcError(f"{name} has half an emoji, at {near}. Remove it.") from error
    objects = [record if isinstance(record, dict) else {"text": record} for record in records]
    return _of_records(plain_records(objects), name)


def _of_records(objects: list[Record], name: str) -> Table:
    columns = list(dict.fromkeys(key for record in objects for key in record))
    return Table(name, columns, [[record.get(column) for column in columns] for record in objects])
