"""The choices that hold for a whole project."""

import json
from typing import Any

from sqlite_utils import Database

from fstc_core.project.database import transaction
from fstc_core.task import Augmentation, Concepts, Template


class Settings:
    """A value of None leaves the choice to fstc."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def backbone(self) -> str | None:
        name: str | None = self._get("backbone")
        return name

    @backbone.setter
    def backbone(self, name: str | None) -> None:
        self._set("backbone", name)

    @property
    def template(self) -> Template | None:
        pattern = self._get("template")
        return Template(pattern) if pattern else None

    @template.setter
    def template(self, template: Template | None) -> None:
        self._set("template", template and template.pattern)

    @property
    def augmentation(self) -> Augmentation:
        stored = self._get("augmentation") or {}
        return Augmentation(
            **stored | {"templates": tuple(map(Template, stored.get("templates", ())))}
        )

    @augmentation.setter
    def augmentation(self, augmentation: Augmentation) -> None:
        patterns = [template.pattern for template in augmentation.templates]
        self._set("augmentation", vars(augmentation) | {"templates": patterns})

    @property
    def concepts(self) -> Concepts:
        stored = self._get("concepts")
        return Concepts(stored["form"], tuple(stored["prompts"])) if stored else Concepts()

    @concepts.setter
    def concepts(self, concepts: Concepts) -> None:
        self._set("concepts", vars(concepts))

    @property
    def chosen_run(self) -> int | None:
        run_id: int | None = self._get("chosen_run")
        return run_id

    @chosen_run.setter
    def chosen_run(self, run_id: int | None) -> None:
        self._set("chosen_run", run_id)

    def _get(self, key: str) -> Any:
        row = self._db.execute("select value from settings where key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def _set(self, key: str, value: Any) -> None:
        with transaction(self._db):
            self._db.execute(
                "insert or replace into settings values (?, ?)", [key, json.dumps(value)]
            )
