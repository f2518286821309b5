"""Training runs as the pages see them, and which one is in use."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fstc_core.errors import FstcError
from fstc_core.explanation import Explanation
from fstc_core.project.jobs import Job, Jobs, Kind, Status
from fstc_core.project.store import Project, fingerprint
from fstc_core.settings import Training

if TYPE_CHECKING:
    from fstc_core.classifier import FewShotClassifier


@dataclass(frozen=True)
class Run:
    job: Job
    folder: Path

    @property
    def name(self) -> str:
        return f"Run {self.job.id}"

    @property
    def method(self) -> str:
        return str(self.job.request["method"])

    @property
    def changed_settings(self) -> dict[str, Any]:
        defaults = asdict(Training()) | {"method": self.method, "seed": 0, "device": "auto"}
        return {
            name: value for name, value in self.job.request.items() if value != defaults.get(name)
        }

    def explain(self, text: str) -> Explanation:
        return _explained(self.load(), text)

    def load(self) -> FewShotClassifier:
        # The time tells a run from one of the same number in a project that was made anew.
        return _loaded(self.folder, self.job.request.get("device", "auto"), self.job.created_at)


class Runs:
    def __init__(self, project: Project) -> None:
        self._project, self.jobs = project, Jobs(project)

    def start(self, method: str, settings: dict[str, Any]) -> int:
        """`settings` are parameters of FewShotClassifier."""
        self._project.task(with_pool=False).check(needs_examples=method == "amlda")
        return self.jobs.submit(Kind.TRAIN, {"method": method, **settings})

    def all(self) -> list[Run]:
        """Newest first."""
        return [Run(job, self.jobs.folder(job.kind, job.id)) for job in self.jobs.all(Kind.TRAIN)]

    def get(self, run_id: int) -> Run:
        return Run(self.jobs.get(run_id), self.jobs.folder(Kind.TRAIN, run_id))

    def finished(self, run_id: int | None) -> Run | None:
        return next(
            (r for r in self.all() if (r.job.id, r.job.status) == (run_id, Status.DONE)), None
        )

    def in_use(self) -> Run | None:
        """The one that the person picked, or else the newest that finished."""
        finished = [run for run in self.all() if run.job.status is Status.DONE]
        chosen = [run for run in finished if run.job.id == self._project.settings.chosen_run]
        return next(iter(chosen or finished), None)

    def use(self, run_id: int | None) -> None:
        """None goes back to following the newest run."""
        if run_id is not None and self.jobs.get(run_id).status is not Status.DONE:
            raise FstcError("That run did not finish, so it has no model. Pick another.")
        self._project.settings.chosen_run = run_id

    def out_of_date(self) -> set[int]:
        """The runs whose classes, texts, words or candidates have changed since."""
        task, backbone, runs = self._project.task(), self._project.settings.backbone, self.all()
        now = {method: fingerprint(task, backbone, method) for method in {r.method for r in runs}}
        return {
            run.job.id
            for run in runs
            if run.job.outcome.get("fingerprint") not in (None, now[run.method])
        }


@lru_cache(maxsize=1)
def _explained(classifier: FewShotClassifier, text: str) -> Explanation:
    """A page asks again at every click."""
    return classifier.explain(text)


@lru_cache(maxsize=1)
def _loaded(folder: Path, device: str, made: object) -> FewShotClassifier:
    from fstc_core.classifier import FewShotClassifier

    return FewShotClassifier.load(folder, device=device, verbose=False)
