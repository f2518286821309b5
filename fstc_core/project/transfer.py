"""Tables into a project and out of it."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

from fstc_core.errors import FstcError
from fstc_core.files.table import Table, cell_text, unused_name
from fstc_core.project.examples import CURRENT_LABELS
from fstc_core.project.store import Project

type Row = tuple[str, dict[str, Any]]  # a text and its other columns


@dataclass(frozen=True)
class ImportReport:
    rows: int
    labelled: int
    repeated: int
    relabelled: int
    empty: int

    def __str__(self) -> str:
        notes = {
            "rows were already here": self.repeated,
            "texts that were already here took the file's label": self.relabelled,
            "rows without a text were skipped": self.empty,
        }
        details = "".join(f" {count:,} {note}." for note, count in notes.items() if count)
        return f"Imported {self.rows:,} rows, {self.labelled:,} of them labelled.{details}"


def import_table(
    project: Project, table: Table, text_column: str, label_column: str | None
) -> ImportReport:
    """All or nothing. Rows without a label come in too, to be labelled later."""
    texts = [text.strip() for text in table.texts(text_column)]
    labels = table.labels(label_column) if label_column else [""] * len(texts)
    label_of = _one_label_a_text(table, texts, labels)
    others = [
        (i, name) for i, name in enumerate(table.columns) if name not in (text_column, label_column)
    ]
    rows = [
        (text, {name: row[index] for index, name in others})
        for text, row in zip(texts, table.rows, strict=True)
        if text
    ]

    db = project.db
    with project.transaction():
        present = _present_rows(project)
        new = _unless_repeated(rows, [(text, columns) for text, _, columns in present])
        class_ids = project.classes.ensure(list(label_of.values()))
        import_id = db.table("imports").insert({"name": table.name}).last_pk
        ids = {text: project.examples.text_id(text) for text, _ in rows}
        db.conn.executemany(
            "insert into rows (text_id, import_id, columns) values (?, ?, ?)",
            [(ids[text], import_id, json.dumps(columns, default=str)) for text, columns in new],
        )
        changed = {
            text
            for text, label in label_of.items()
            if project.examples.label(ids[text], class_ids[label], origin="import")
        }
    return ImportReport(
        rows=len(new),
        labelled=sum(text in label_of for text, _ in new),
        repeated=len(rows) - len(new),
        relabelled=len(changed & {text for text, *_ in present}),
        empty=len(texts) - len(rows),
    )


def _unless_repeated(rows: list[Row], present: list[Row]) -> list[Row]:
    """A file that is mostly here already is a later copy, and brings only its new rows.

    Any other file comes in whole: two people who give the same answer both count.
    """

    def key(row: Row) -> tuple[str, frozenset[tuple[str, str]]]:
        cells = ((name, cell_text(cell)) for name, cell in row[1].items())
        return row[0], frozenset(pair for pair in cells if pair[1])

    unmatched, new = Counter(map(key, present)), []
    for row in rows:
        unmatched[identity := key(row)] -= 1
        if unmatched[identity] < 0:
            new.append(row)
    return new if 2 * len(new) <= len(rows) or len(rows) - len(new) == len(present) else rows


def _one_label_a_text(table: Table, texts: list[str], labels: list[str]) -> dict[str, str]:
    first_rows: dict[str, int] = {}
    for row, (text, label) in enumerate(zip(texts, labels, strict=True)):
        if text and label and labels[first := first_rows.setdefault(text, row)] != label:
            raise FstcError(
                f"Rows {table.number(first)} and {table.number(row)} of {table.name} give the text "
                f"{text[:60]!r} two labels, {labels[first]!r} and {label!r}. Keep one of them."
            )
    return {text: labels[row] for text, row in first_rows.items()}


def import_test_table(
    project: Project, table: Table, text_column: str | None = None, label_column: str | None = None
) -> int:
    """Replace the texts that runs are scored on. They are never trained on."""
    with project.transaction():
        ids = {stored.name: stored.id for stored in project.classes.all()}
        texts, labels = table.examples_of(list(ids), text_column, label_column)
        remove_test_table(project)
        project.db.conn.executemany(
            "insert into test_examples (text, class_id) values (?, ?)",
            [(text, ids[label]) for text, label in zip(texts, labels, strict=True)],
        )
    return len(texts)


def remove_test_table(project: Project) -> None:
    with project.transaction():
        project.db.execute("delete from test_examples")


def export_table(project: Project) -> Table:
    """Every row in the order it came: its text, its label, then the columns it came with."""
    records = _present_rows(project)
    others = list(dict.fromkeys(name for *_, columns in records for name in columns))
    names = ["text", "label"]
    for name in others:
        names.append(unused_name(name, names))
    rows = [[text, label, *map(columns.get, others)] for text, label, columns in records]
    return Table(project.name, names, rows)


def _present_rows(project: Project) -> list[tuple[str, str | None, dict[str, Any]]]:
    stored = project.db.execute(
        "select text, current.name, columns from rows join texts on texts.id = rows.text_id "
        f"left join {CURRENT_LABELS} as current on current.text_id = texts.id "
        "where not rows.deleted order by rows.id"
    )
    return [(text, label, json.loads(columns)) for text, label, columns in stored]
