"""Encoded texts, kept so that no prompt is read twice. Losing them loses only time."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path


class StateCache:
    """Bytes by key, in a file that processes share. Without a file, nothing is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path

    def get(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._path and keys:
            with _opened(self._path) as db:
                for key in keys:
                    found.update(db.execute("select * from states where key = ?", [key]))
        return found

    def has(self, keys: Collection[bytes]) -> set[bytes]:
        found: set[bytes] = set()
        if self._path and keys:
            with _opened(self._path) as db:
                sql = "select 1 from states where key = ?"
                found = {key for key in keys if db.execute(sql, [key]).fetchone()}
        return found

    def put(self, states: Mapping[bytes, bytes]) -> None:
        if self._path:
            with _opened(self._path) as db:
                db.executemany("insert or ignore into states values (?, ?)", states.items())


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A damaged file is deleted, and one that cannot be opened is done without."""
    schema = "create table if not exists states (key blob primary key, state blob not null)"
    try:
        db = sqlite3.connect(path, timeout=30)
        db.execute(schema)
    except sqlite3.Error:
        _discard(path)
        db = sqlite3.connect(":memory:")
        db.execute(schema)
    try:
        with closing(db), db:
            yield db
    except sqlite3.Error:
        _discard(path)


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
