"""A project's texts and their labels. Nothing is erased: labels and rows are marked as gone."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from fstc_core.errors import FstcError
from fstc_core.project.database import transaction

CURRENT_LABELS = """(
    select labels.text_id, labels.class_id, labels.origin, classes.name
    from labels join classes on classes.id = labels.class_id
    where not labels.removed and not classes.deleted
)"""
_IS_PRESENT = "exists (select 1 from rows where rows.text_id = texts.id and not rows.deleted)"


@dataclass(frozen=True)
class StoredText:
    id: int
    text: str
    class_id: int | None


class Examples:
    """A text is labelled once, however many rows hold it."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def labelled(self) -> list[StoredText]:
        """Oldest first."""
        rows = self._db.execute(
            f"select texts.id, text, class_id from {CURRENT_LABELS} as current "
            f"join texts on texts.id = current.text_id where {_IS_PRESENT} order by texts.id"
        )
        return [StoredText(*row) for row in rows]

    def unlabelled(self) -> list[str]:
        rows = self._db.execute(
            f"select text from texts where {_IS_PRESENT} "
            f"and id not in (select text_id from {CURRENT_LABELS})"
        )
        return [text for (text,) in rows]

    def search(
        self, containing: str = "", class_id: int | None = None, limit: int = 20, offset: int = 0
    ) -> tuple[list[StoredText], int]:
        """One page of the texts, newest first, and the number on all pages. Class 0 is no label."""
        source = (
            f"from texts left join {CURRENT_LABELS} as current on current.text_id = texts.id "
            f"where {_IS_PRESENT} and instr(casefold(text), casefold(:containing)) "
            "and (:class_id is null or coalesce(class_id, 0) = :class_id)"
        )
        values = {"containing": containing, "class_id": class_id, "limit": limit, "offset": offset}
        page = (
            f"select texts.id, text, class_id {source} "
            "order by texts.id desc limit :limit offset :offset"
        )
        total = self._db.execute(f"select count(*) {source}", values).fetchone()[0]
        return [StoredText(*row) for row in self._db.execute(page, values)], total

    def add(self, texts: Sequence[str], class_id: int) -> int:
        """Label texts that a person typed or pasted. Returns how many were new or changed class."""
        if not (stripped := [text.strip() for text in texts if text.strip()]):
            raise FstcError("There is no text to add. Type or paste at least one.")
        changed = 0
        with transaction(self._db):
            for text in stripped:
                text_id = self.text_id(text)
                if is_new := not self._is_present(text_id):
                    self._db.execute("insert into rows (text_id) values (?)", [text_id])
                changed += self.label(text_id, class_id) or is_new
        return changed

    def label(self, text_id: int, class_id: int, origin: str = "person") -> bool:
        """Whether this changed anything."""
        with transaction(self._db):
            if self._class_of(text_id) == class_id:
                return False
            if not self._db.table("classes").count_where("id = ? and not deleted", [class_id]):
                raise FstcError(
                    "That class has been deleted. Restore it on the Classes page, or pick another."
                )
            self._db.execute("update labels set removed = 1 where text_id = ?", [text_id])
            self._db.execute(
                "insert into labels (text_id, class_id, origin) values (?, ?, ?)",
                [text_id, class_id, origin],
            )
            return True

    def edit(self, text_id: int, text: str) -> None:
        """Reword a text. Its label, its rows and the verdicts on its candidates stay with it."""
        if not (text := text.strip()):
            raise FstcError("A text cannot be empty. To remove it, delete it.")
        with transaction(self._db):
            twin = self._db.execute("select id from texts where text = ?", [text]).fetchone()
            if twin is None or twin[0] == text_id:
                self._db.table("texts").update(text_id, {"text": text})
                return
            if self._is_present(twin[0]):
                raise FstcError("The project already has that text. Delete one of the two instead.")
            # The new wording is that of a deleted text, whose place this one takes.
            self._db.execute("update labels set removed = 1 where text_id = ?", [twin[0]])
            for table in ("rows", "labels", "reviews"):
                self._db.execute(
                    f"update or replace {table} set text_id = ? where text_id = ?",
                    [twin[0], text_id],
                )

    def delete(self, text_id: int) -> list[int]:
        """Returns the rows that held the text, for `restore`."""
        with transaction(self._db):
            sql = "update rows set deleted = 1 where text_id = ? and not deleted returning id"
            return [row_id for (row_id,) in self._db.execute(sql, [text_id]).fetchall()]

    def restore(self, row_ids: Sequence[int]) -> None:
        with transaction(self._db):
            self._db.conn.executemany(
                "update rows set deleted = 0 where id = ?", [[id_] for id_ in row_ids]
            )

    def text_id(self, text: str) -> int:
        """The text's id, new if need be. For use inside a transaction."""
        self._db.conn.execute("insert or ignore into texts (text) values (?)", [text])
        return int(
            self._db.conn.execute("select id from texts where text = ?", [text]).fetchone()[0]
        )

    def _class_of(self, text_id: int) -> int | None:
        sql = f"select class_id from {CURRENT_LABELS} where text_id = ?"
        row = self._db.conn.execute(sql, [text_id]).fetchone()
        return row[0] if row else None

    def _is_present(self, text_id: int) -> bool:
        return bool(self._db.table("rows").count_where("text_id = ? and not deleted", [text_id]))
