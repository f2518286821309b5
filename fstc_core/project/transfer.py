"""Tables into a project and out of it."""

import hashlib
import json
from dataclasses import dataclass

from fstc_core.errors import FstcError
from fstc_core.files.table import Table, unused_name
from fstc_core.project.examples import CURRENT_LABELS
from fstc_core.project.store import Project


@dataclass(frozen=True)
class ImportReport:
    rows: int = 0
    labelled: int = 0
    relabelled: int = 0
    empty: int = 0
    is_repeat: bool = False

    def __str__(self) -> str:
        if self.is_repeat:
            return "This file has already been imported, so nothing was added."
        notes = {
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
        (text, json.dumps({name: row[index] for index, name in others}, default=str))
        for text, row in zip(texts, table.rows, strict=True)
        if text
    ]
    digest = hashlib.sha256(json.dumps([rows, labels]).encode()).hexdigest()

    db = project.db
    with project.transaction():
        earlier = "not deleted and import_id in (select id from imports where digest = ?)"
        if db.table("rows").count_where(earlier, [digest]):
            return ImportReport(is_repeat=True)
        before = {stored.id for stored in project.examples.labelled()}
        class_ids = project.classes.ensure(list(label_of.values()))
        import_id = db.table("imports").insert({"name": table.name, "digest": digest}).last_pk
        ids = {text: project.examples.text_id(text) for text, _ in rows}
        db.conn.executemany(
            "insert into rows (text_id, import_id, columns) values (?, ?, ?)",
            [(ids[text], import_id, columns) for text, columns in rows],
        )
        changed = {
            ids[text]
            for text, label in label_of.items()
            if project.examples.label(ids[text], class_ids[label], origin="import")
        }
    labelled = sum(text in label_of for text, _ in rows)
    return ImportReport(len(rows), labelled, len(changed & before), len(texts) - len(rows))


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
    stored = project.db.execute(
        "select text, current.name, columns from rows join texts on texts.id = rows.text_id "
        f"left join {CURRENT_LABELS} as current on current.text_id = texts.id "
        "where not rows.deleted order by rows.id"
    )
    records = [(text, label, json.loads(columns)) for text, label, columns in stored]
    others = list(dict.fromkeys(name for *_, columns in records for name in columns))
    names = ["text", "label"]
    for name in others:
        names.append(unused_name(name, names))
    rows = [[text, label, *map(columns.get, others)] for text, label, columns in records]
    return Table(project.name, names, rows)
