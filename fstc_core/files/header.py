"""From a grid of cells to a table: which row, if any, names the columns."""

import re
from collections.abc import Sequence
from typing import Any

from fstc_core.errors import FstcError
from fstc_core.files.table import (
    LABEL_HEADERS,
    TEXT_HEADERS,
    Table,
    cell_text,
    header_key,
    unused_name,
)

USUAL_NAMES = {*TEXT_HEADERS, *LABEL_HEADERS}
_TITLE_ROWS = 10


def names_a_column(cell: str) -> bool:
    """True of "review_body" and "Customer comments", and not of "Too slow"."""
    words = re.findall(r"[^\W_]+", cell.casefold())
    is_usual = any(USUAL_NAMES & {word, word.removesuffix("s")} for word in words)
    return len(cell.split()) == 1 or (is_usual and len(words) <= 2 and "," not in cell)


def headed(numbered: Sequence[tuple[int, Sequence[Any]]], name: str) -> Table:
    """Titles, empty rows and empty columns are dropped."""
    grid = [(number, row) for number, row in numbered if _filled(row)]
    if not grid:
        return Table(name, [], [])
    if max(len(row) for _, row in grid) == 1:
        # In a lone column an empty cell is an empty text, and the rows below keep their places.
        grid = [(n, row) for n, row in numbered if row and grid[0][0] <= n <= grid[-1][0]]
    if (place := _header_row([row for _, row in grid])) is None:
        header = _guessed_header([row for _, row in grid])
    else:
        header, grid = [cell_text(cell) for cell in grid[place][1]], grid[place + 1 :]
    for number, row in grid:
        if _filled(row[len(header) :]):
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
        if header[index] in columns and header_key(header[index]) in USUAL_NAMES:
            raise FstcError(f"{name} has two columns called {header[index]!r}. Rename one of them.")
        columns.append(unused_name(header[index], columns))
    cells = [[row[index] for index in kept] for row in rows]
    return Table(name, columns, cells, [number for number, _ in grid], place is not None)


def _filled(row: Sequence[Any]) -> dict[int, str]:
    return {index: text for index, cell in enumerate(row) if (text := cell_text(cell).strip())}


def _header_row(rows: list[Sequence[Any]]) -> int | None:
    """The first row below any titles, unless it reads as data."""
    top = list(map(_filled, rows[:_TITLE_ROWS]))
    widest = max(top, key=len)
    if len(widest) == 1:
        return 0 if names_a_column(*top[0].values()) else None
    # A lone cell further right is the header of a column beside an unnamed index.
    place = next(p for p, cells in enumerate(top) if len(cells) > 1 or min(cells) > min(widest))
    if _is_data(top[place], rows[place + 1 :]):
        return 0 if place and names_a_column(*top[0].values()) else None
    return place


def _is_data(cells: dict[int, str], below: list[Sequence[Any]]) -> bool:
    """A label repeats further down its column, and a header does not."""
    repeating = {
        index
        for index, text in cells.items()
        if any(len(row) > index and cell_text(row[index]).strip() == text for row in below)
    }
    keys = {index: header_key(text) for index, text in cells.items()}
    is_named = any(keys[index] in USUAL_NAMES for index in cells.keys() - repeating)
    return bool(repeating) and not is_named and "text" not in keys.values()


def _guessed_header(rows: list[Sequence[Any]]) -> list[str]:
    width = len(rows[0])
    if width > 2:
        return [f"column_{index + 1}" for index in range(width)]
    lengths = [sum(len(cell_text(row[i])) for row in rows if len(row) > i) for i in range(width)]
    return ["text", "label"][:width] if lengths[0] == max(lengths) else ["label", "text"]
