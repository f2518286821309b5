"""A project's SQLite file: its schema, its versions and its transactions."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from fstc_core.errors import FstcError

_NOW = "default (strftime('%Y-%m-%dT%H:%M:%fZ'))"

# One entry a version. A released entry never changes: a later release appends another.
MIGRATIONS = (
    f"""
    create table settings (key text primary key, value text not null);
    create table actions (
        id integer primary key autoincrement,
        key text unique,
        summary text not null,
        details text not null default '{{}}',
        state text not null check (state in ('staged', 'done', 'undone')),
        created_at text not null {_NOW}
    );
    create index actions_by_state on actions (state);
    create table classes (
        id integer primary key,
        name text not null,
        description text not null default '',
        k integer,
        made_by integer references actions,
        removed_by integer references actions,
        heir integer references classes
    );
    create table word_choices (
        id integer primary key,
        class_id integer not null references classes,
        word text not null,
        choice text not null check (choice in ('pin', 'ban')),
        unique (class_id, word)
    );
    create table texts (
        id integer primary key,
        text text not null,
        pool_order integer not null
    );
    create index texts_in_pool_order on texts (pool_order);
    create table rows (
        id integer primary key,
        text_id integer not null references texts,
        made_by integer not null references actions,
        removed_by integer references actions,
        draw integer not null default (random()),
        columns text not null default '{{}}'
    );
    create index rows_by_text on rows (text_id, made_by, removed_by);
    create index rows_in_draw_order on rows (draw);
    create table labels (
        id integer primary key,
        text_id integer not null references texts,
        class_id integer references classes,
        origin text not null,
        made_by integer not null references actions,
        confirmed integer not null default 0
    );
    create index labels_by_text on labels (text_id);
    create index labels_by_origin on labels (origin);
    create table skips (
        text_id integer not null references texts,
        made_by integer not null references actions,
        in_check integer not null,
        primary key (text_id, made_by)
    );
    create table test_examples (
        id integer primary key autoincrement,
        text_id integer not null references texts,
        class_id integer not null references classes
    );
    create table predictions (
        model integer not null,
        text_id integer not null,
        class_id integer not null,
        confidence real not null,
        runners_up text not null,
        version integer not null,
        primary key (model, text_id)
    ) without rowid;
    create table computed (key text primary key, value text not null);
    create table reviews (
        text_id integer not null references texts,
        class_id integer not null references classes,
        template text not null,
        approved integer not null,
        edited_template text,
        edited_text text,
        primary key (text_id, class_id, template)
    );
    create table jobs (
        id integer primary key autoincrement,
        kind text not null,
        request text not null,
        status text not null default 'queued',
        stage text not null default 'Starting',
        fraction real not null default 0,
        seconds_left real,
        outcome text not null default '{{}}',
        error text,
        created_at text not null {_NOW}
    );
    create table job_events (
        id integer primary key,
        job_id integer not null references jobs on delete cascade,
        kind text not null,
        body text not null
    );
    create index job_events_by_job on job_events (job_id)
    """,
)

_VOID = "(select id from actions where state in ('staged', 'undone'))"
# What stands today. Undoing an action changes its state alone, and these do the rest.
_VIEWS = {
    "class_states": f"""
        select *, coalesce(removed_by not in {_VOID} and removed_by, 0) as deleted from classes
        where made_by is null or made_by not in {_VOID}""",
    # Each class with the one that has its labels now: itself, or what it was merged into.
    "heirs": """
        with recursive line (class_id, heir, name) as (
            select id, id, name from class_states where not deleted
            union all
            select merged.id, line.heir, line.name
            from line join class_states as merged on merged.heir = line.class_id and merged.deleted
        ) select * from line""",
    "present_rows": f"""
        select * from rows
        where made_by not in {_VOID} and (removed_by is null or removed_by in {_VOID})""",
    "present_texts": """
        select * from texts where exists (select 1 from present_rows where text_id = texts.id)""",
    "standing_labels": f"select * from labels where made_by not in {_VOID}",
    "last_labels": """
        select * from standing_labels as own where not exists (
            select 1 from standing_labels as later
            where later.text_id = own.text_id and later.id > own.id
        )""",
    "current_labels": """
        select id, text_id, heir as class_id, name, origin, confirmed
        from last_labels cross join heirs using (class_id)""",
    "current_tests": """
        select test_examples.id, text_id, text, heir as class_id
        from test_examples join heirs using (class_id) join texts on texts.id = text_id""",
    "standing_skips": f"select * from skips where made_by not in {_VOID}",
}


def connect(path: Path) -> Database:
    """Open the file, making it or bringing it up to date as needed."""
    with _explained(path):
        # A page's callbacks and fragments run on other threads than the page did, never at once.
        connection = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        db = Database(connection, execute_plugins=False)
        db.execute("pragma foreign_keys = on")
        db.execute("pragma cache_size = -32000")  # in kB, so that a large pool's indexes fit
        # SQLite's own lower() knows only A to Z.
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        if _version(db) > len(MIGRATIONS):
            raise FstcError(
                f"{path.parent} was made by a newer release of fstc. Upgrade fstc to open it."
            )
        if _version(db) < len(MIGRATIONS):
            db.enable_wal()
            with transaction(db):
                # Read again under the lock: another process may have got here first.
                for migration in MIGRATIONS[_version(db) :]:
                    for statement in migration.split(";"):
                        db.execute(statement)
                db.execute(f"pragma user_version = {len(MIGRATIONS)}")
        for name, query in _VIEWS.items():
            db.execute(f"create temp view {name} as {query}")
    return db


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing. Inside another transaction, it is part of that one."""
    if db.conn.in_transaction:
        yield
        return
    with _explained("the project"):
        # A deferred transaction fails, and does not wait, when it turns to writing under a writer.
        db.execute("begin immediate")
        try:
            yield
            db.commit()
        finally:
            db.rollback()


def snapshot(db: Database) -> AbstractContextManager[object]:
    """Several reads that see one state of the project, without holding up a writer."""
    return db.atomic()


class JsonValues:
    """A table of keys and values. A key that was never set has None."""

    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table

    def get(self, key: str) -> Any:
        row = self._db.execute(f"select value from {self._table} where key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def set(self, key: str, value: Any) -> None:
        with transaction(self._db):
            self._db.execute(
                f"insert or replace into {self._table} values (?, ?)", [key, json.dumps(value)]
            )


def _version(db: Database) -> int:
    return int(db.execute("pragma user_version").fetchone()[0])


@contextmanager
def _explained(what: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.IntegrityError:
        raise
    except sqlite3.DatabaseError as error:
        raise FstcError(
            f"Could not use {what}: {error}. Nothing was changed. "
            "Check that the folder can be written to and that the disk has room."
        ) from error
