"""Every change to texts and labels is an action, and any action can be undone."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from fstc_core.errors import FstcError
from fstc_core.files.table import name_key
from fstc_core.project.database import transaction


@dataclass(frozen=True)
class Action:
    id: int
    summary: str
    created_at: datetime


class History:
    """An undo names its action, so a stale tab cannot take back what another did since."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, summary: str, key: str | None = None, **details: Any) -> int:
        """For use in the transaction that makes the change. `key` is a sender's name for it."""
        sql = "insert into actions (summary, key, details, state) values (?, ?, ?, 'done')"
        return int(self._db.execute(sql, [summary, key, json.dumps(details)]).lastrowid or 0)

    def replace(
        self, summary: str, table: str, ids: list[int], old: dict[str, Any], new: dict[str, Any]
    ) -> int:
        """The few changes that are made in place keep the values that they replaced."""
        self._swap(table, ids, old, new)
        return self.record(summary, table=table, ids=ids, old=new, new=old)

    def find(self, key: str) -> int | None:
        row = self._db.execute("select id from actions where key = ?", [key]).fetchone()
        return row[0] if row else None

    def recent(self, limit: int, offset: int = 0) -> list[Action]:
        """Those that still stand, newest first."""
        rows = self._db.execute(
            "select id, summary, created_at from actions where state = 'done' "
            "order by id desc limit ? offset ?",
            [limit, offset],
        )
        return [Action(id_, summary, datetime.fromisoformat(at)) for id_, summary, at in rows]

    def count(self) -> int:
        return self._db.table("actions").count_where("state = 'done'")

    def undo(self, action: int) -> None:
        with transaction(self._db):
            undone = self._db.execute(
                "update actions set state = 'undone' where id = ? and state = 'done' "
                "returning details",
                [action],
            ).fetchall()
            for (details,) in undone:
                if swap := json.loads(details):
                    self._swap(**swap)
                self._keep_classes_in_use(action)
                self._check_class_names()

    def _swap(self, table: str, ids: list[int], old: dict[str, Any], new: dict[str, Any]) -> None:
        for id_ in ids:
            rows = self._db.table(table).rows_where("id = ?", [id_])
            if not any(old.items() <= row.items() for row in rows):
                raise FstcError(
                    "That text has been changed again since. Undo the later change first."
                )
            self._db.table(table).update(id_, new)
            if table == "texts":
                self._db.execute("delete from predictions where text_id = ?", [id_])

    def _keep_classes_in_use(self, action: int) -> None:
        """An import's classes go with it, unless something else has come to rest on them."""
        self._db.execute(
            """update classes set made_by = null where made_by = ? and (
                description != '' or id in (
                    select class_id from standing_labels where class_id not null
                    union select class_id from word_choices
                    union select class_id from test_examples
                    union select heir from class_states where deleted and heir not null
                )
            )""",
            [action],
        )

    def _check_class_names(self) -> None:
        rows = self._db.execute("select name from class_states where not deleted")
        names = [name for (name,) in rows]
        counts = Counter(map(name_key, names))
        for name in names:
            if counts[name_key(name)] > 1:
                raise FstcError(f"There is already a class called {name!r}. Rename it first.")
