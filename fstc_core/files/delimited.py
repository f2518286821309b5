"""Text with separators to rows of cells."""

import csv
import io
import re

from clevercsv import Detector

from fstc_core.errors import FstcError
from fstc_core.files import formulas
from fstc_core.files.table import LABEL_HEADERS, TEXT_HEADERS, header_key

NumberedRows = list[tuple[int, list[str]]]

_SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 50_000
_HEADER_LINES = 10

csv.field_size_limit(2**31 - 1)


def lines_of(content: str) -> list[str]:
    """Unlike `str.splitlines`, breaks only where a text editor would."""
    return [line.rstrip("\n") for line in io.StringIO(content, newline=None)]


def header_separator(content: str) -> str | None:
    """The separator that the file states, or that sets off a usual name near its top."""
    if stated := re.match(r'"?sep=(.)', content):
        return stated[1]
    usual = {*TEXT_HEADERS, *LABEL_HEADERS}
    for line in lines_of(content[:_SNIFFED_CHARACTERS])[:_HEADER_LINES]:
        splits = {separator: line.split(separator) for separator in _SEPARATORS}
        for separator, cells in splits.items():
            # "Great, review, would buy" is a text; a header has a few words to a cell.
            is_header = len(cells) > 1 and all(len(cell.split()) <= 6 for cell in cells)
            if is_header and usual & {header_key(cell) for cell in cells}:
                return separator
    return None


def sniffed_separator(content: str) -> str:
    dialect = Detector().detect(content[:_SNIFFED_CHARACTERS], delimiters=list(_SEPARATORS))
    return (dialect.delimiter or "") if dialect else ""


def split_rows(content: str, separator: str, name: str) -> NumberedRows:
    """Each row with the line on which it starts."""
    stream = io.StringIO(content, newline="")
    skipped = 0
    if re.match(r'"?sep=.', content):
        stream.readline()
        skipped = 1
    reader = csv.reader(stream, delimiter=separator, strict=True)
    rows, line = [], skipped + 1
    try:
        for cells in reader:
            rows.append((line, [formulas.unescape(cell) for cell in cells]))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise FstcError(
            f"Row {line} of {name} has a quotation mark that is not closed where its cell ends. "
            'Put the whole text in quotes, and write each quote inside it twice ("").'
        ) from error
    return rows
