"""Text with separators to rows of cells."""

import csv
import io
import re

from clevercsv import Detector

from fstc_core.errors import FstcError
from fstc_core.files import formulas
from fstc_core.files.header import USUAL_NAMES
from fstc_core.files.table import header_key

type NumberedRows = list[tuple[int, list[str]]]

SEPARATORS = ",;\t|"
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
    for number, line in enumerate(lines_of(content[:_SNIFFED_CHARACTERS].strip())[:_HEADER_LINES]):
        splits = {separator: line.split(separator) for separator in SEPARATORS}
        for separator, cells in splits.items():
            # "Hi, question" is a text, with a space after its comma.
            is_prose = number and f"{separator} " in line
            is_header = len(cells) > 1 and all(len(cell.split()) <= 6 for cell in cells)
            if is_header and not is_prose and USUAL_NAMES & {header_key(cell) for cell in cells}:
                return separator
    return None


def sniffed_separator(content: str) -> str:
    dialect = Detector().detect(content[:_SNIFFED_CHARACTERS], delimiters=list(SEPARATORS))
    return (dialect.delimiter or "") if dialect else ""


def split_rows(content: str, separator: str, name: str) -> NumberedRows:
    """Each row with the line on which it starts."""
    stream = io.StringIO(content, newline="")
    skipped = 0
    if re.match(r'"?sep=.', content):
        stream.readline()
        skipped = 1
    if separator == "\t" and _is_unquoted(lines := lines_of(content)[skipped:]):
        return [(n, _unescaped(line.split("\t"))) for n, line in enumerate(lines, skipped + 1)]
    # Someone who types a space after each separator does so in the first line too.
    is_spaced = separator != "\t" and bool(re.match(f"[^\r\n]*{re.escape(separator)} ", content))
    reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=is_spaced)
    rows, line = [], skipped + 1
    try:
        for cells in reader:
            rows.append((line, _unescaped(cells)))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise FstcError(
            f"Row {line} of {name} has a quotation mark that is not closed where its cell ends. "
            'Put the whole text in quotes, and write each quote inside it twice ("").'
        ) from error
    return rows


def _unescaped(cells: list[str]) -> list[str]:
    return [formulas.unescape(cell) for cell in cells]


def _is_unquoted(lines: list[str]) -> bool:
    """Whether each line is a whole row, in which a quotation mark is part of the text."""
    rows = [line.split("\t") for line in lines if line]
    is_even = len({len(cells) for cells in rows}) == 1 and len(rows[0]) > 1
    opened = (cell for cells in rows for cell in cells if cell.startswith('"'))
    return is_even and any(not re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in opened)
