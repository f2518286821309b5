"""An instant model that refits on what has been read so far, so no label waits for the pool."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import torch

from fstc_core import decision
from fstc_core.errors import FstcError
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.model import InstantModel
from fstc_core.instant.stand_ins import with_stand_ins
from fstc_core.instant.view_choice import choose_views
from fstc_core.instant.views import Networks, View
from fstc_core.labelling.picking import pick
from fstc_core.progress import Progress, silent
from fstc_core.task import Task

# Other views have to read the whole pool again, so they get their chance only this often.
_GROWTH_TO_RECONSIDER = 1.5
_MOST_EXAMPLES, _FEWEST_KEPT_PER_CLASS = 2000, 32


def affordable(task: Task) -> Task:
    """With the newest of each class's examples, as many as can be refitted after every label."""
    per_class = max(_MOST_EXAMPLES // max(len(task.classes), 1), _FEWEST_KEPT_PER_CLASS)
    newest = replace(task, examples=task.examples[::-1]).first(per_class)
    return replace(task, examples=tuple(newest[::-1]))


def read_by(views: Sequence[View], texts: Sequence[str]) -> list[str]:
    unread = {text for view in views for text in view.unread(texts)}
    return [text for text in texts if text not in unread]


class LiveModel:
    """It keeps its views until better ones, `wanted`, have read as much of the pool."""

    def __init__(self, networks: Networks, progress: Progress = silent) -> None:
        self.networks, self._progress = networks, progress
        self.model: InstantModel | None = None
        self.task = Task((), ())  # as it was fitted, with the part of the pool that was read
        self.wanted: tuple[View, ...] = (networks.small,)
        self._chosen_for: tuple[object, int] | None = None

    @property
    def views(self) -> tuple[View, ...]:
        return self.model.views if self.model else self.wanted

    def refit(self, task: Task) -> None:
        """Without enough to learn from, it has no model, and still picks varied texts."""
        try:
            task.check(needs_examples=False)
        except FstcError:
            self.model, self._chosen_for, self.wanted = None, None, (self.networks.small,)
            self.task = replace(task, pool=tuple(read_by(self.wanted, task.pool)))
            return
        self._reconsider(task)
        options = {views: read_by(views, task.pool) for views in (self.wanted, self.views)}
        views = max(options, key=lambda views: len(options[views]))
        fitted = replace(task, pool=tuple(options[views]))
        self.model, self.task = fit_instant(self.networks, fitted, self._progress, views), fitted

    def probabilities(self, texts: Sequence[str]) -> decision.Matrix:
        assert self.model is not None
        return decision.probabilities(self.model.cached_scores(texts, self._progress).numpy())

    def pick(self, count: int, passed: Collection[str] = ()) -> list[str]:
        """The texts of the pool to label next, best first. `passed` are never among them."""
        pool, known = [text for text in self.task.pool if text not in passed], self.task.texts
        if not pool:
            return []
        states = [view.read([*known, *pool], self._progress) for view in self.views]
        chances = torch.from_numpy(self.probabilities(pool)).float() if self.model else None
        return [pool[place] for place in pick(states, self.task.counts, chances, count)]

    def _reconsider(self, task: Task) -> None:
        choices, size = (task.classes, task.template), len(task.examples)
        if self._chosen_for and self._chosen_for[0] == choices:
            fewer, more = sorted((size, self._chosen_for[1]))
            if more < _GROWTH_TO_RECONSIDER * (fewer + len(task.classes)):
                return
        small = self.networks.small
        read = replace(task, pool=tuple(read_by([small], task.pool)))
        filled = with_stand_ins(read, small, self._progress)
        self.wanted = tuple(r.view for r in choose_views(self.networks, filled, self._progress))
        self._chosen_for = (choices, size)
