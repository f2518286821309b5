"""Keeps a spreadsheet from running a text as a formula, reversibly."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"'*[+-]?[\d.,]+(?:[eE][+-]?\d+)?%?")


def _is_risky(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def escape(cell: str) -> str:
    return f"'{cell}" if _is_risky(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_risky(cell) else cell
