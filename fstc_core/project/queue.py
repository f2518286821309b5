"""The texts that the labeller shows next, and what its keys do to the project."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any, Literal

from fstc_core.errors import FstcError
from fstc_core.files.table import cell_text
from fstc_core.project import cells, spot_check
from fstc_core.project.examples import IN_LIST, Origin
from fstc_core.project.predictions import LIVE
from fstc_core.project.store import Project
from fstc_core.task import pool_order

# Enough in the browser that the fastest typist does not reach the end before more arrive.
QUEUE_LENGTH = 40
_UNLABELLED = "id not in (select text_id from current_labels)"
_SKIPPED = "(select text_id from standing_skips where not in_check)"


@dataclass(frozen=True)
class Keystroke:
    """`key` names it, so that one sent twice is done once, and an undo finds it."""

    key: str
    kind: Literal["label", "accept", "skip", "undo", "unskip"]
    text_id: int = 0
    class_id: int = 0
    new_class: str = ""
    undoes: str = ""
    checksum: int | None = None  # of the wording that was on screen
    corrects: bool = False  # whether the person went back to their own answer


class Queue:
    """For a spot check, the texts are random and nothing of the model's leaves the server."""

    def __init__(self, project: Project, *, is_check: bool) -> None:
        self._project, self._is_check = project, is_check

    def apply(self, stroke: Keystroke) -> None:
        project = self._project
        with project.transaction():
            if stroke.kind == "undo":
                if action := project.history.find(stroke.undoes):
                    project.history.undo(action)
            elif stroke.kind == "unskip":
                sql = "select made_by from standing_skips where not in_check"
                for (skip,) in project.db.execute(sql).fetchall():
                    project.history.undo(skip)
            elif project.history.find(stroke.key):
                return
            elif stroke.kind == "skip":
                project.examples.skip(stroke.text_id, stroke.key, in_check=self._is_check)
            else:
                self._label(stroke)

    def _label(self, stroke: Keystroke) -> None:
        project, text_id, name = self._project, stroke.text_id, stroke.new_class
        if stroke.checksum not in (
            None,
            *map(pool_order, project.examples.texts([text_id]).values()),
        ):
            raise FstcError("That text was edited meanwhile. It will come up again.")
        is_accepted = stroke.kind == "accept"
        if is_accepted and not stroke.corrects and project.examples.labels_of([text_id]):
            raise FstcError("That text was labelled elsewhere meanwhile, and keeps that label.")
        class_id = project.classes.ensure([name])[name] if name else stroke.class_id
        origin = (
            Origin.CHECK if self._is_check else Origin.ACCEPTED if is_accepted else Origin.PERSON
        )
        project.examples.label({text_id: class_id}, origin, key=stroke.key)

    def upcoming(self, held: Collection[int] = ()) -> list[int]:
        """The model's picks, then the rest at random."""
        if self._is_check:
            ids: Iterable[int] = spot_check.upcoming(self._project, QUEUE_LENGTH + len(held))
        else:
            picks = json.dumps(self._project.computed.get("picks") or [])
            ids = chain(
                self._open("json_each(?) cross join", "own.id = value", "json_each.key", picks),
                self._open("", "true", "pool_order"),
            )
        return list(islice((i for i in dict.fromkeys(ids) if i not in held), QUEUE_LENGTH))

    def cards(self, ids: Collection[int]) -> list[dict[str, Any]]:
        project = self._project
        rows = project.db.execute(
            # With min(), SQLite takes the other columns from that same row.
            "select text_id, columns, count(*), min(id) from present_rows "
            f"where text_id {IN_LIST} group by text_id",
            [json.dumps(list(ids))],
        )
        details = {
            text_id: {"columns": _filled(cells.load(columns)), "rows": count}
            for text_id, columns, count, _ in rows
        }
        guesses = {} if self._is_check else project.predictions.of(LIVE, ids)
        return [
            {"id": i, "text": text, "guess": asdict(guesses[i]) if i in guesses else None}
            | details[i]
            | {"checksum": pool_order(text)}
            for i, text in project.examples.texts(ids).items()
            if i in details
        ]

    def trail(self, count: int) -> list[dict[str, Any]]:
        """The last keystrokes that still stand, oldest first, to go back over after a restart."""
        strokes = self._project.db.execute(
            "select key, text_id, class_id from ("
            "select made_by, text_id, class_id from labels where (origin = :check) = :is_check "
            "and made_by in (select id from actions where key not null) "
            "union all select made_by, text_id, null from skips where in_check = :is_check"
            ") join actions on id = made_by where state = 'done' and key not null "
            "order by id desc limit :count",
            {"check": Origin.CHECK, "is_check": self._is_check, "count": count},
        ).fetchall()
        cards = {card["id"]: card for card in self.cards({i for _, i, _ in strokes})}
        return [
            {"key": key, "card": cards[text_id], "classId": class_id}
            for key, text_id, class_id in reversed(strokes)
            if text_id in cards
        ]

    def _open(self, source: str, condition: str, order: str, *values: str) -> list[int]:
        rows = self._project.db.execute(
            f"select own.id from {source} present_texts as own where {condition} "
            f"and own.{_UNLABELLED} and own.id not in {_SKIPPED} order by {order} limit ?",
            [*values, 3 * QUEUE_LENGTH],
        )
        return [text_id for (text_id,) in rows]


def skipped_ids(project: Project) -> list[int]:
    sql = f"select id from present_texts where id in {_SKIPPED} and {_UNLABELLED}"
    return [text_id for (text_id,) in project.db.execute(sql)]


def _filled(columns: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name, text) for name, cell in columns.items() if (text := cell_text(cell))]
