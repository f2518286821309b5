"""A project's rows as a table: with the labels that they have, or with a model's for the rest."""

from typing import Any

from fstc_core.errors import FstcError
from fstc_core.files.table import Table, unused_name
from fstc_core.project import cells
from fstc_core.project.examples import Origin
from fstc_core.project.predictions import PREDICTED
from fstc_core.project.store import Project

SOURCE = "label_source"
ADDED_COLUMNS = (SOURCE, "confidence", "needs_review")
BY_MODEL = ("model", Origin.BULK)


def export_table(project: Project) -> Table:
    """Every row in the order it came: its text, its label, then the columns it came with.

    Once a suggestion has been accepted, a last column tells those labels from people's own.
    """
    records = _records(project, None)
    table, origins = _table(project, records), [record["origin"] for record in records]
    is_mixed = {Origin.ACCEPTED, Origin.BULK} & set(origins)
    return table.with_columns({SOURCE: origins}) if is_mixed else table


def final_table(project: Project, run_id: int) -> Table:
    """Each row with one label: the person's, or else the run's, unless that class was deleted."""
    with project.snapshot():
        if project.predictions.lacking(run_id, 0, project.examples.in_pool_order()):
            raise FstcError(f"Run {run_id} has not classified every text yet. Let it finish.")
        records, threshold = _records(project, run_id), project.settings.threshold
    added: list[tuple[str, float | None, bool]] = []
    for record in records:
        if record["label"] is None:
            record |= {"label": record["predicted"], "origin": BY_MODEL[0]}
        agrees, sure = (
            record["label"] and record["label"] == record["predicted"],
            record["confidence"] or 0.0,
        )
        if record["origin"] in BY_MODEL:
            added.append(
                (
                    record["origin"],
                    round(sure, 4) if agrees else None,
                    not agrees or sure < threshold,
                )
            )
        else:
            added.append((record["origin"], None, False))
    columns = {name: [own[index] for own in added] for index, name in enumerate(ADDED_COLUMNS)}
    return _table(project, records).with_columns(columns)


def _records(project: Project, run_id: int | None) -> list[dict[str, Any]]:
    return list(
        project.db.query(
            "select text, columns, label.name as label, origin, classes.name as predicted, "
            "confidence from present_rows as own join texts on texts.id = own.text_id "
            "left join current_labels as label on label.text_id = own.text_id "
            f"left join {PREDICTED} as guess on guess.text_id = own.text_id "
            "left join classes on classes.id = guess.class_id order by own.id",
            {"model": run_id},
        )
    )


def _table(project: Project, records: list[dict[str, Any]]) -> Table:
    loaded = [cells.load(record["columns"]) for record in records]
    others = list(dict.fromkeys(name for own in loaded for name in own))
    names = ["text", "label"]
    for name in others:
        names.append(unused_name(name, names))
    rows = [
        [record["text"], record["label"], *map(own.get, others)]
        for record, own in zip(records, loaded, strict=True)
    ]
    return Table(project.name, names, rows)
