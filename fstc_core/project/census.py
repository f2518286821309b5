"""The whole pool as a model sorts it: how sure it is, and each class's share."""

import re
from collections import Counter

import numpy as np

from fstc_core.evaluation.intervals import Estimate
from fstc_core.evaluation.shares import NONE, Rows, class_shares
from fstc_core.files.table import cell_text
from fstc_core.project import cells
from fstc_core.project.examples import Origin
from fstc_core.project.predictions import PREDICTED
from fstc_core.project.spot_check import spot_check
from fstc_core.project.store import Project

MOST_GROUPS = 24
_DATE = re.compile(r"(\d{4}-\d\d)-\d\d(?:$|[ T])")


class Census:
    def __init__(self, project: Project, model: int) -> None:
        self._project = project
        with project.snapshot():
            self._class_ids = list(project.classes.names())
            checked = [row for row, *_ in spot_check(project).rows]
            stored = project.db.execute(
                "select own.id, coalesce(label.class_id, 0), coalesce(guess.class_id, 0), "
                "coalesce(confidence, 0) from present_rows as own "
                "left join (select * from current_labels where origin != :bulk) as label "
                f"using (text_id) left join {PREDICTED} as guess using (text_id) order by own.id",
                {"model": model, "bulk": Origin.BULK},
            ).fetchall()
        ids, label, predicted, confidence = np.array(stored, dtype=float).reshape(-1, 4).T
        places = np.full(max(self._class_ids, default=0) + 1, NONE)
        places[self._class_ids] = range(len(self._class_ids))
        self._ids = ids.astype(int)
        self.rows = Rows(
            places[label.astype(int)],
            np.isin(ids, checked),
            places[predicted.astype(int)],
            confidence,
        )

    @property
    def unlabelled(self) -> int:
        return int((self.rows.label == NONE).sum())

    @property
    def confidences(self) -> np.ndarray:
        """Of the unlabelled rows that the model has read."""
        return self.rows.confidence[(self.rows.label == NONE) & (self.rows.predicted != NONE)]

    def shares(self) -> list[Estimate] | None:
        return class_shares(self.rows, len(self._class_ids)) if len(self._ids) else None

    def shares_by(self, column: str) -> dict[str, tuple[int, list[Estimate] | None]]:
        """Each group's number of rows and its shares. Dates are grouped by month."""
        stored = dict(self._project.db.execute("select id, columns from rows"))
        values = [_group(cells.load(stored[i]).get(column)) for i in self._ids.tolist()]
        kept = {value for value, _ in Counter(values).most_common(MOST_GROUPS)}
        names = [*sorted(kept, key=_natural), "(all others)"]
        places = {name: place for place, name in enumerate(names)}
        groups = np.array([places[value] if value in kept else len(kept) for value in values])
        rows, classes = self.rows, len(self._class_ids)
        return {
            name: (int(own.sum()), class_shares(rows.only(own), classes, rows.only(~own)))
            for place, name in enumerate(names)
            if (own := groups == place).any()
        }


def column_names(project: Project) -> list[str]:
    """Every row of an import has the same."""
    firsts = project.db.execute(
        "select columns from rows where id in (select min(id) from present_rows group by made_by)"
    )
    return list(dict.fromkeys(name for (columns,) in firsts for name in cells.load(columns)))


def _group(cell: object) -> str:
    text = " ".join(cell_text(cell).split())
    return date[1] if (date := _DATE.match(text)) else text or "(empty)"


def _natural(name: str) -> list[str]:
    """Week 2 before week 10."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())
    ]
