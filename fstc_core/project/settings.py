"""The choices that hold for a whole project."""

from sqlite_utils import Database

from fstc_core.project.database import JsonValues
from fstc_core.task import Augmentation, Concepts, Template

_USUAL_THRESHOLD = 0.8


class Settings:
    """A value of None leaves the choice to fstc."""

    def __init__(self, db: Database) -> None:
        values = JsonValues(db, "settings")
        self._get, self._set = values.get, values.set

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

    @property
    def threshold(self) -> float:
        """A model's label needs a look when its confidence is below this."""
        threshold: float | None = self._get("threshold")
        return _USUAL_THRESHOLD if threshold is None else threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        self._set("threshold", threshold)

    @property
    def paused(self) -> bool:
        """Whether to leave unread the texts beyond the pool's sample."""
        return bool(self._get("paused"))

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._set("paused", paused)
