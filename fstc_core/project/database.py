"""A project's SQLite file: its schema, its versions and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlite_utils import Database

from fstc_core.errors import FstcError

_NOW = "default (strftime('%Y-%m-%dT%H:%M:%fZ'))"

# One entry a version. A released entry never changes: a later release appends another.
MIGRATIONS = (
    f"""
    create table settings (key text primary key, value text not null);
    create table classes (
        id integer primary key,
        name text not null,
        description text not null default '',
        k integer,
        deleted integer not null default 0
    );
    create table word_choices (
        id integer primary key,
        class_id integer not null references classes,
        word text not null,
        choice text not null check (choice in ('pin', 'ban')),
        unique (class_id, word)
    );
    create table texts (id integer primary key, text text not null unique);
    create table imports (
        id integer primary key,
        name text not null,
        created_at text not null {_NOW}
    );
    create table rows (
        id integer primary key,
        text_id integer not null references texts,
        import_id integer references imports,
        columns text not null default '{{}}',
        deleted integer not null default 0
    );
    create index rows_by_text on rows (text_id);
    create table labels (
        id integer primary key,
        text_id integer not null references texts,
        class_id integer not null references classes,
        origin text not null,
        created_at text not null {_NOW},
        removed integer not null default 0
    );
    create index labels_by_text on labels (text_id);
    create table test_examples (
        id integer primary key,
        text text not null,
        class_id integer not null references classes
    );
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


def connect(path: Path) -> Database:
    """Open the file, making it or bringing it up to date as needed."""
    with _explained(path):
        # A page's callbacks and fragments run on other threads than the page did, never at once.
        connection = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        db = Database(connection, execute_plugins=False)
        db.execute("pragma foreign_keys = on")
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
