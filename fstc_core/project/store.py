"""A project: one folder, with a database and the runs trained from it."""

import hashlib
import os
import re
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from fstc_core.errors import FstcError
from fstc_core.project import database
from fstc_core.project.classes import Classes
from fstc_core.project.examples import Examples
from fstc_core.project.history import History
from fstc_core.project.predictions import Predictions
from fstc_core.project.reviews import Reviews
from fstc_core.project.settings import Settings
from fstc_core.task import Concepts, Example, Task

DATABASE = "project.db"


def projects_home() -> Path:
    """Where the app keeps the projects that it makes."""
    usual = user_data_path("fstc", appauthor=False) / "projects"
    return Path(os.environ.get("FSTC_HOME") or usual).resolve()


def is_project(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def home_projects() -> list[Path]:
    """Most recently changed first."""
    found = sorted(projects_home().glob(f"*/{DATABASE}"), key=lambda path: -path.stat().st_mtime)
    return [path.parent for path in found]


def home_folder(name: str) -> Path:
    """The folder for a project of this name. No name can lead outside the projects' home."""
    if not (safe := " ".join(re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", name).split()).strip(". ")[:60]):
        raise FstcError("A project needs a name. Type one, such as 'Support tickets'.")
    return projects_home() / safe


class Project:
    def __init__(self, folder: Path) -> None:
        if not is_project(folder):
            raise FstcError(f"{folder} is not a project: it has no {DATABASE}. Check the path.")
        self.folder = folder.resolve()
        self.db = database.connect(self.folder / DATABASE)
        self.settings = Settings(self.db)
        self.classes = Classes(self.db)
        self.examples = Examples(self.db)
        self.reviews = Reviews(self.db)
        self.history = History(self.db)
        self.predictions = Predictions(self.db)
        # What the assistant has worked out. Losing it loses only time.
        self.computed = database.JsonValues(self.db, "computed")

    @classmethod
    def create(cls, folder: Path) -> Self:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise FstcError(f"{folder} already exists. Choose another name for the new project.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / DATABASE).touch()
        except OSError as error:
            raise FstcError(
                f"Could not make {folder}: {error.strerror}. Choose another place."
            ) from error
        return cls(folder)

    @classmethod
    def open_or_create(cls, folder: Path) -> Self:
        return cls(folder) if is_project(folder) else cls.create(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def cache_file(self) -> Path:
        return self.folder / "cache.db"

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self.db)

    def snapshot(self) -> AbstractContextManager[object]:
        return database.snapshot(self.db)

    def task(self, *, with_pool: bool = True) -> Task:
        """Everything that a method learns from, as it stands. Test texts stay out of the pool."""
        with self.snapshot():
            classes = self.classes.all()
            labels = {stored.id: label for label, stored in enumerate(classes)}
            sources = {
                (stored.id, stored.class_id): Example(stored.text, labels[stored.class_id])
                for stored in self.examples.for_training()
            }
            return Task(
                tuple(stored.spec for stored in classes),
                tuple(sources.values()),
                self.settings.template,
                self.settings.augmentation,
                self.reviews.of(sources),
                tuple(self.examples.pool()) if with_pool else (),
                self.settings.concepts,
            )

    def test_examples(self) -> tuple[Example, ...]:
        labels = {class_id: label for label, class_id in enumerate(self.classes.names())}
        rows = self.db.execute("select text, class_id from current_tests order by id")
        return tuple(Example(text, labels[class_id]) for text, class_id in rows)

    def stamp(self) -> int:
        """Changes whenever a text, a label or anything else that a model learns from does."""
        counts = self.db.execute(
            "select state, count(*), max(id) from actions group by state "
            "union all select total(text_id), count(*), total(class_id * id) from test_examples"
        ).fetchall()
        choices = (self.classes.all(), self.settings.template, self.settings.backbone)
        return digest(counts, choices)


def digest(*values: object) -> int:
    """A number that SQLite can hold, and that other values would not give."""
    return int.from_bytes(hashlib.sha256(repr(values).encode()).digest()[:6])


def fingerprint(task: Task, backbone: str | None, method: str) -> str:
    """Changes whenever something that a run learns from does."""
    task = task if method == "cpcl" else replace(task, concepts=Concepts())
    return hashlib.sha256(repr((task, backbone)).encode()).hexdigest()
