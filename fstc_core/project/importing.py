"""A table into a project: first a plan that a person can read, then all of it or nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched
from typing import Any

from filelock import FileLock

from fstc_core.errors import listed
from fstc_core.files.table import Table, cell_text, name_key
from fstc_core.project import cells
from fstc_core.project.examples import Origin
from fstc_core.project.exporting import ADDED_COLUMNS, BY_MODEL, SOURCE
from fstc_core.project.store import Project

type Row = tuple[str, dict[str, Any]]  # a text and its other columns

# Each batch holds the write lock for about a tenth of a second.
_ROWS_AT_ONCE = 4000
_ROWS_NAMED = 5


@dataclass(frozen=True)
class ImportPlan:
    name: str
    rows: list[Row]  # the new ones
    labels: dict[str, list[str]]  # of each text whose label changes. Several are a dispute
    notes: list[str]  # what is skipped or changed, and why

    @property
    def changes_nothing(self) -> bool:
        return not (self.rows or self.labels)

    @property
    def counts(self) -> str:
        labelled = sum(len(self.labels.get(text, ())) == 1 for text, _ in self.rows)
        return f"{len(self.rows):,} rows, {labelled:,} of them labelled"

    def __str__(self) -> str:
        return " ".join([f"Imported {self.counts}.", *self.notes])


def plan_import(
    project: Project, table: Table, text_column: str, label_column: str | None
) -> ImportPlan:
    texts = [text.strip() for text in table.texts(text_column)]
    names = list(project.classes.names().values())
    lists = table.label_lists(label_column, names) if label_column else [[]] * len(texts)
    sources = table.texts(SOURCE) if SOURCE in table.columns else []
    ours = ADDED_COLUMNS if sources and set(sources) <= {"", *BY_MODEL, *Origin} else ()
    guessed = {place for place, source in enumerate(sources) if ours and source in BY_MODEL}
    given: dict[str, list[str]] = {}
    for place, (text, labels) in enumerate(zip(texts, lists, strict=True)):
        if text and labels and place not in guessed:
            given[text] = list(dict.fromkeys([*given.get(text, ()), *labels]))

    left_out = (text_column, label_column, *(ours if set(ours) <= set(table.columns) else ours[:1]))
    others = [(index, name) for index, name in enumerate(table.columns) if name not in left_out]
    rows = [
        (text, {name: row[index] for index, name in others})
        for text, row in zip(texts, table.rows, strict=True)
        if text
    ]
    present, known = _present(project)
    new = _unless_repeated(rows, present, left_out)
    here = {text for text, _ in present}
    changed = {
        text: labels
        for text, labels in given.items()
        # A dispute in a file is no reason to drop a label, nor to be raised a second time.
        if text not in here or (len(labels) == 1 and known.get(text) != labels[0])
    }
    classes = {name_key(name): name for labels in changed.values() for name in labels}
    added = [classes[key] for key in classes if key not in set(map(name_key, names))]
    project.classes.check_room(len(added))

    def numbered(places: Iterable[int]) -> list[int]:
        return [table.number(place) for place in places]

    empty = numbered(place for place, text in enumerate(texts) if not text)
    disputed = numbered(n for n, text in enumerate(texts) if len(changed.get(text, ())) > 1)
    kept = numbered(
        n for n, text in enumerate(texts) if text not in changed and len(given.get(text, ())) > 1
    )
    replaced = sum(text in known for text in changed if text in here)
    notes = [
        added and f"New classes: {listed(added)}.",
        empty and f"Skipped for having no text: {_rows(empty)}.",
        len(new) < len(rows) and f"Skipped for being here already: {len(rows) - len(new):,}.",
        disputed
        and f"Left unlabelled for giving one text several labels: {_rows(disputed)}. "
        "The Review page lists them.",
        kept and f"Left as they are for giving one text several labels: {_rows(kept)}.",
        guessed and f"Labels left out for being a model's guesses: {len(guessed):,}.",
        replaced and f"Labels that the file replaces with its own: {replaced:,}.",
    ]
    return ImportPlan(table.name, new, changed, [note for note in notes if isinstance(note, str)])


def import_table(
    project: Project, table: Table, text_column: str, label_column: str | None
) -> ImportPlan:
    """Rows are staged out of sight and shown in one commit, so labelling goes on meanwhile."""
    with FileLock(project.folder / "import.lock"):
        _clear_staged(project)
        plan = plan_import(project, table, text_column, label_column)
        if not plan.changes_nothing:
            _reveal(project, plan, _staged(project, plan))
    return plan


def _staged(project: Project, plan: ImportPlan) -> int:
    with project.transaction():
        action = project.history.record(f"Imported {plan.name}: {plan.counts}")
        project.db.table("actions").update(action, {"state": "staged"})
    for batch in batched(plan.rows, _ROWS_AT_ONCE, strict=False):
        packed = [(text, cells.dump(columns)) for text, columns in batch]
        with project.transaction():
            ids = project.examples.ids(text for text, _ in packed)
            project.db.conn.executemany(
                "insert into rows (text_id, made_by, columns) values (?, ?, ?)",
                [(ids[text], action, columns) for text, columns in packed],
            )
    return action


def _reveal(project: Project, plan: ImportPlan, action: int) -> None:
    with project.transaction():
        project.db.table("actions").update(action, {"state": "done"})
        names = (name for labels in plan.labels.values() for name in labels)
        class_ids, ids = project.classes.ensure(names, action), project.examples.ids(plan.labels)
        labels: list[tuple[int, int | None]] = []
        for text, own in plan.labels.items():
            labels += [(ids[text], class_ids[name]) for name in own]
            labels += [(ids[text], None)] * (len(own) > 1)
        project.examples.write_labels(labels, Origin.IMPORT, action)


def _clear_staged(project: Project) -> None:
    """What an import that was killed left behind."""
    for (action,) in project.db.execute("select id from actions where state = 'staged'").fetchall():
        with project.transaction():
            project.db.execute("delete from rows where made_by = ?", [action])
            project.db.execute("delete from actions where id = ?", [action])


def _present(project: Project) -> tuple[list[Row], dict[str, str]]:
    """The project's rows, and the label of each text that has one."""
    rows = project.db.execute(
        "select text, columns from present_rows join texts on texts.id = text_id"
    )
    labels = project.db.execute(
        "select text, name from current_labels join texts on texts.id = text_id"
    )
    return [(text, cells.load(columns)) for text, columns in rows], dict(labels)


def _rows(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if len(numbers) > _ROWS_NAMED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more}"


def _unless_repeated(
    rows: list[Row], present: list[Row], left_out: Iterable[str | None]
) -> list[Row]:
    """A file that is mostly here already is a later copy, and brings only its new rows.

    Any other file comes in whole: two people who give the same answer both count.
    """

    texts = {text for text, _ in rows}
    here = {name for text, columns in present if text in texts for name in columns} - {*left_out}
    given = set(rows[0][1] if rows else ())
    # A copy may have gained or lost columns. One that has both is another table.
    compared = here & given if here <= given or given <= here else here | given

    def key(row: Row) -> tuple[str, frozenset[tuple[str, str]]]:
        own = ((name, cell_text(cell)) for name, cell in row[1].items() if name in compared)
        return row[0], frozenset(pair for pair in own if pair[1])

    if not present:
        return rows
    unmatched, new = Counter(map(key, present)), []
    for row in rows:
        unmatched[identity := key(row)] -= 1
        if unmatched[identity] < 0:
            new.append(row)
    return new if 2 * len(new) <= len(rows) or len(rows) - len(new) == len(present) else rows


def import_test_table(
    project: Project, table: Table, text_column: str | None = None, label_column: str | None = None
) -> int:
    """Replace the texts that runs are scored on. They are never trained on."""
    with project.transaction():
        class_ids = {name: class_id for class_id, name in project.classes.names().items()}
        texts, labels = table.examples_of(list(class_ids), text_column, label_column)
        remove_test_table(project)
        ids = project.examples.ids(texts := [text.strip() for text in texts])
        project.db.conn.executemany(
            "insert into test_examples (text_id, class_id) values (?, ?)",
            [(ids[text], class_ids[label]) for text, label in zip(texts, labels, strict=True)],
        )
    return len(texts)


def remove_test_table(project: Project) -> None:
    with project.transaction():
        project.db.execute("delete from test_examples")
