"""What each model makes of the project's texts, stored so that pages need not run it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from fstc_core.decision import Matrix
from fstc_core.project.database import transaction

# In place of a run's id: the instant model that follows the labels, and the same for each example
# when fitted without it.
LIVE, HELD_OUT = 0, -1
_LIKELIEST = 9  # one for each digit

# A prediction follows its class through a merge, and goes when the class does.
PREDICTED = """(
    select text_id, heir as class_id, confidence, runners_up
    from predictions cross join heirs using (class_id) where model = :model
)"""


@dataclass(frozen=True)
class Prediction:
    class_id: int
    confidence: float
    runners_up: list[int]


class Predictions:
    """`version` tells the live model's refits apart. A run has only one."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def save(
        self,
        model: int,
        version: int,
        text_ids: Iterable[int],
        chances: Matrix,
        class_ids: Sequence[int],
    ) -> None:
        order = np.argsort(-chances, axis=1, kind="stable")[:, :_LIKELIEST]
        ranked = np.array(class_ids)[order].tolist()
        rows = [
            (model, text_id, best, confidence, json.dumps(rest), version)
            for text_id, (best, *rest), confidence in zip(
                text_ids, ranked, chances.max(1).tolist(), strict=True
            )
        ]
        with transaction(self._db):
            self._db.conn.executemany(
                "insert or replace into predictions values (?, ?, ?, ?, ?, ?)", rows
            )

    def of(self, model: int, text_ids: Iterable[int]) -> dict[int, Prediction]:
        rows = self._db.execute(
            f"select * from {PREDICTED} where text_id in (select value from json_each(:ids))",
            {"model": model, "ids": json.dumps(list(text_ids))},
        )
        return {i: Prediction(best, sure, json.loads(rest)) for i, best, sure, rest in rows}

    def lacking(self, model: int, version: int, text_ids: Iterable[int]) -> list[int]:
        sql = "select text_id from predictions where model = ? and version = ?"
        done = {text_id for (text_id,) in self._db.execute(sql, [model, version])}
        return [text_id for text_id in dict.fromkeys(text_ids) if text_id not in done]

    def forget(self, model: int) -> None:
        with transaction(self._db):
            self._db.execute("delete from predictions where model = ?", [model])
