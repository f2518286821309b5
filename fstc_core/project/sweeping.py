"""Putting a model through many of a project's texts, in slices short enough to give way."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from fstc_core import decision
from fstc_core.instant.model import InstantModel
from fstc_core.instant.views import View
from fstc_core.progress import Progress
from fstc_core.project.runs import Run
from fstc_core.project.store import Project

_SLICE_SECONDS = 0.5
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 8, 2048


class Pace:
    """How many texts the networks read in one slice."""

    def __init__(self) -> None:
        self._count = _FEWEST_AT_ONCE

    @contextmanager
    def slice(self, views: Sequence[View], texts: Sequence[str]) -> Iterator[Sequence[str]]:
        """The first few texts. Those that the `views` have cached cost nothing."""
        unread = {text for view in views for text in view.unread(texts)} if views else set(texts)
        costly = [place for place, text in enumerate(texts) if text in unread]
        began = time.monotonic()
        yield texts[: costly[self._count]] if len(costly) > self._count else texts
        if len(costly) >= self._count:
            scale = min(_SLICE_SECONDS / (time.monotonic() - began + 1e-3), 2)
            self._count = min(max(round(self._count * scale), _FEWEST_AT_ONCE), _MOST_AT_ONCE)


@dataclass(frozen=True)
class Sorter:
    """A model, and how its predictions are filed."""

    model: int
    version: int
    class_ids: list[int]
    probabilities: Callable[[Sequence[str]], decision.Matrix]
    views: Sequence[View] = ()

    @classmethod
    def of_run(cls, project: Project, run: Run) -> Sorter:
        classifier, class_ids = run.load(), run.job.outcome["class_ids"]
        if not isinstance(classifier.model_, InstantModel):
            return cls(run.job.id, 0, class_ids, classifier.predict_proba)
        # The live model has read many of the same texts through the same networks.
        model = classifier.model_.caching_in(project.cache_file)
        return cls(run.job.id, 0, class_ids, model.cached_probabilities, model.views)

    def sort(self, project: Project, texts: dict[int, str]) -> None:
        if texts:
            chances = self.probabilities(list(texts.values()))
            project.predictions.save(self.model, self.version, texts, chances, self.class_ids)

    def sweep(
        self, project: Project, ids: Sequence[int], progress: Progress, stage: str
    ) -> Iterator[None]:
        """It yields after each slice, and passes over what is sorted already."""
        left, pace = project.predictions.lacking(self.model, self.version, ids), Pace()
        while left:
            progress(stage, len(ids) - len(left), len(ids))
            texts = list(project.examples.texts(left[:_MOST_AT_ONCE]).values())
            with pace.slice(self.views, texts) as part:
                self.sort(project, dict(zip(left, part, strict=False)))
            del left[: len(part)]
            yield
