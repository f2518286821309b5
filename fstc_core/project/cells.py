"""A row's other columns as JSON. Dates and times keep their type, which JSON alone would lose."""

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

_PARSERS: dict[str, Callable[[Any], object]] = {
    "fstc datetime": datetime.fromisoformat,
    "fstc date": date.fromisoformat,
    "fstc time": time.fromisoformat,
    "fstc seconds": lambda seconds: timedelta(seconds=seconds),
}


def _tagged(cell: object) -> object:
    if isinstance(cell, timedelta):
        return {"fstc seconds": cell.total_seconds()}
    for kind in (datetime, date, time):
        if isinstance(cell, kind):
            return {f"fstc {kind.__name__}": cell.isoformat()}
    return str(cell)


def _untagged(fields: dict[str, Any]) -> object:
    if len(fields) == 1 and (tag := next(iter(fields))) in _PARSERS:
        return _PARSERS[tag](fields[tag])
    return fields


dump: Callable[[dict[str, Any]], str] = json.JSONEncoder(default=_tagged).encode
load: Callable[[str], dict[str, Any]] = json.JSONDecoder(object_hook=_untagged).decode
