"""A project's texts and their labels. Nothing is erased: a later label stands over an earlier."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlite_utils import Database

from fstc_core.errors import FstcError
from fstc_core.project.classes import Classes
from fstc_core.project.database import transaction
from fstc_core.project.history import History
from fstc_core.task import MAX_POOL, pool_order

_QUOTED_CHARACTERS = 60


class Origin(StrEnum):
    PERSON = "person"
    IMPORT = "import"
    ACCEPTED = "accepted suggestion"
    BULK = "accepted in bulk"
    CHECK = "spot check"


# No model learns from a spot check, which scores it, or from its own guesses that nobody read.
FOR_TRAINING = f"origin not in ('{Origin.BULK}', '{Origin.CHECK}')"
IN_LIST = "in (select value from json_each(?))"


@dataclass(frozen=True)
class StoredText:
    id: int
    text: str
    class_id: int
    origin: str
    confirmed: bool


class Examples:
    """A text is labelled once, however many rows hold it."""

    def __init__(self, db: Database) -> None:
        self._db, self._history, self._classes = db, History(db), Classes(db)

    def for_training(self) -> list[StoredText]:
        """Oldest label first."""
        rows = self._db.execute(
            "select text_id, text, class_id, origin, confirmed from current_labels as label "
            f"cross join present_texts as own on own.id = text_id where {FOR_TRAINING} "
            "order by label.id"
        )
        return [StoredText(*row) for row in rows]

    def counts(self) -> dict[int, int]:
        """Each class's number of examples."""
        return dict.fromkeys(self._classes.names(), 0) | dict(
            self._db.execute(
                f"select class_id, count(*) from current_labels as label where {FOR_TRAINING} "
                "and exists (select 1 from present_rows where text_id = label.text_id) "
                "group by class_id"
            )
        )

    def pool(self) -> dict[str, int]:
        """What `pool_sample` would pick from the texts that are no examples, with their ids."""
        return dict(
            self._db.execute(
                "select text, id from present_texts "
                f"where id not in (select text_id from current_labels where {FOR_TRAINING}) "
                "and text not in (select text from current_tests) "
                "order by pool_order, text limit ?",
                [MAX_POOL],
            )
        )

    def newest(self) -> str:
        sql = "select text from present_texts order by id desc limit 1"
        return "".join(text for (text,) in self._db.execute(sql))

    def in_pool_order(self) -> list[int]:
        """Every text's id, in an order as good as random."""
        return [i for (i,) in self._db.execute("select id from present_texts order by pool_order")]

    def texts(self, ids: Iterable[int]) -> dict[int, str]:
        """In the order of `ids`."""
        sql = "select texts.id, text from json_each(?) cross join texts on texts.id = value"
        return dict(self._db.execute(sql, [json.dumps(list(ids))]))

    def ids(self, texts: Iterable[str]) -> dict[str, int]:
        """New ones where need be. For use inside a transaction."""
        # Found by their checksum: an index of the texts themselves would double the file.
        # An edit can take a deleted text's wording, so the one that is present comes first.
        select = (
            "select id from texts where pool_order = ? and text = ? "
            "order by exists (select 1 from present_rows where text_id = texts.id) desc limit 1"
        )
        insert = "insert into texts (pool_order, text) values (?, ?) returning id"
        execute, ids = self._db.conn.execute, {}
        for text in dict.fromkeys(texts):
            key = (pool_order(text), text)
            ((ids[text],),) = execute(select, key).fetchall() or execute(insert, key).fetchall()
        return ids

    def add(self, texts: Sequence[str], class_id: int) -> int:
        """Label texts that a person typed or pasted. Returns how many were new or changed class."""
        if not (stripped := [text.strip() for text in texts if text.strip()]):
            raise FstcError("There is no text to add. Type or paste at least one.")
        with transaction(self._db):
            ids = list(self.ids(stripped).values())
            present, known = self._present(ids), self.labels_of(ids)
            settled = {
                i for i, (own, origin) in known.items() if own == class_id and origin != Origin.BULK
            }
            changed = [i for i in ids if i not in present or i not in settled]
            if changed:
                summary = f"Added {self._quoted(changed)} to {self._classes.name_of(class_id)}"
                action = self._history.record(summary)
                self._db.conn.executemany(
                    "insert into rows (text_id, made_by) values (?, ?)",
                    [(text_id, action) for text_id in changed if text_id not in present],
                )
                self.write_labels([(i, class_id) for i in changed], Origin.PERSON, action)
        return len(changed)

    def label(
        self,
        classes: Mapping[int, int | None],
        origin: Origin = Origin.PERSON,
        *,
        key: str | None = None,
        confirmed: bool = False,
    ) -> int:
        """Give each text id its class, or with None take its label off. Returns the action."""
        with transaction(self._db):
            if len(self._present(classes)) < len(classes):
                raise FstcError("A text was deleted meanwhile, so nothing was labelled.")
            names = [self._classes.name_of(id_) for id_ in set(classes.values()) if id_]
            what = self._quoted(classes)
            summary = f"Labelled {what} as {names[0]}" if len(names) == 1 else f"Labelled {what}"
            summary = summary if names else f"Took the label off {what}"
            note = "" if origin is Origin.PERSON else f" ({origin})"
            action = self._history.record(summary + note, key)
            self.write_labels(classes.items(), origin, action, confirmed=confirmed)
        return action

    def accept(self, suggested: Mapping[int, int], origin: Origin) -> tuple[int, int]:
        """Only for texts that have no label by now. Returns the action and their number."""
        with transaction(self._db):
            known = self.labels_of(suggested)
            if not (free := {i: class_id for i, class_id in suggested.items() if i not in known}):
                raise FstcError("None of those texts is without a label and has a suggestion.")
            return self.label(free, origin), len(free)

    def write_labels(
        self,
        labels: Iterable[tuple[int, int | None]],
        origin: Origin,
        action: int,
        *,
        confirmed: bool = False,
    ) -> None:
        """A corrected spot check stays one, or the model's mistakes would leave its score."""
        sql = "select text_id from current_labels where origin = ?"
        checks = {text_id for (text_id,) in self._db.execute(sql, [Origin.CHECK])}
        self._db.conn.executemany(
            "insert into labels (text_id, class_id, origin, made_by, confirmed) "
            "values (?, ?, ?, ?, ?)",
            [
                (i, class_id, Origin.CHECK if i in checks else origin, action, confirmed)
                for i, class_id in labels
            ],
        )

    def labels_of(self, ids: Iterable[int]) -> dict[int, tuple[int, Origin]]:
        """The class and the origin of those that have a label."""
        sql = f"select text_id, class_id, origin from current_labels where text_id {IN_LIST}"
        rows = self._db.execute(sql, [json.dumps(list(ids))])
        return {text_id: (class_id, Origin(origin)) for text_id, class_id, origin in rows}

    def skip(self, text_id: int, key: str | None = None, *, in_check: bool = False) -> int:
        with transaction(self._db):
            action = self._history.record(f"Skipped {self._quoted([text_id])}", key)
            self._db.execute("insert into skips values (?, ?, ?)", [text_id, action, in_check])
        return action

    def relabel_test(self, text_id: int, class_id: int) -> int:
        with transaction(self._db):
            sql = "select id, class_id from test_examples where text_id = ?"
            if not (rows := self._db.execute(sql, [text_id]).fetchall()):
                raise FstcError("The test file was replaced meanwhile, so nothing was labelled.")
            name, old = self._classes.name_of(class_id), rows[0][1]
            return self._history.replace(
                f"Labelled the test text {self._quoted([text_id])} as {name}",
                "test_examples",
                [id_ for id_, own in rows if own == old],
                {"class_id": old},
                {"class_id": class_id},
            )

    def edit(self, text_id: int, text: str) -> int:
        """Reword a text. Its labels, its rows and the verdicts on its candidates stay with it."""
        if not (text := text.strip()):
            raise FstcError("A text cannot be empty. To remove it, delete it.")
        with transaction(self._db):
            twins = "pool_order = ? and text = ?", [pool_order(text), text]
            if self._db.table("present_texts").count_where(*twins):
                raise FstcError("The project already has that text. Change it, or delete one.")
            if not self._present([text_id]):
                raise FstcError("That text was deleted meanwhile. Undo that, in the history.")
            old = self.texts([text_id])[text_id]
            if self._db.table("test_examples").count_where("text_id = ?", [text_id]):
                # The test file keeps the wording that it came with.
                copy = self._db.table("texts").insert(_wording(old)).last_pk
                sql = "update test_examples set text_id = ? where text_id = ?"
                self._db.execute(sql, [copy, text_id])
            summary = f"Edited {self._quoted([text_id])}"
            return self._history.replace(summary, "texts", [text_id], _wording(old), _wording(text))

    def delete(self, ids: Collection[int]) -> int:
        with transaction(self._db):
            action = self._history.record(f"Deleted {self._quoted(ids)}")
            self._db.execute(
                "update rows set removed_by = ? "
                f"where id in (select id from present_rows where text_id {IN_LIST})",
                [action, json.dumps(list(ids))],
            )
        return action

    def _present(self, ids: Iterable[int]) -> set[int]:
        sql = f"select text_id from present_rows where text_id {IN_LIST}"
        return {text_id for (text_id,) in self._db.execute(sql, [json.dumps(list(ids))])}

    def _quoted(self, ids: Collection[int]) -> str:
        if len(ids) != 1:
            return f"{len(ids):,} texts"
        text = " ".join("".join(self.texts(ids).values()).split())
        return f"“{text[:_QUOTED_CHARACTERS]}{'…' * (len(text) > _QUOTED_CHARACTERS)}”"


def _wording(text: str) -> dict[str, object]:
    return {"text": text, "pool_order": pool_order(text)}
