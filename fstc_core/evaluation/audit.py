"""Refits of the instant model on part of the labels: for wrong labels, and a learning curve."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fstc_core import decision
from fstc_core.evaluation.holdout import Trial
from fstc_core.instant.fitting import fit_instant
from fstc_core.labelling.live import LiveModel, affordable
from fstc_core.task import Example, Task

FOLDS = 5
CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)


@dataclass(frozen=True)
class Outcome:
    learned_from: int
    scored: tuple[Example, ...]
    chances: decision.Matrix

    def doubts(self) -> dict[Example, float]:
        """The examples that the model disagrees with, and the chance that it gives their label.

        That chance finds wrong labels better than its confidence in another class does.
        """
        pairs = zip(self.scored, self.chances, strict=True)
        return {e: float(own[e.label]) for e, own in pairs if own.argmax() != e.label}


def outcomes(live: LiveModel, trials: Sequence[Trial], share: float = 1) -> Iterator[Outcome]:
    """Of each trial in turn, through the live model's views, from a share of its examples."""
    for trial in trials:
        task = affordable(_earliest(trial.task, share))
        model = fit_instant(live.networks, replace(task, pool=live.task.pool), views=live.views)
        chances = model.cached_probabilities([example.text for example in trial.scored])
        yield Outcome(len(task.examples), trial.scored, chances)


def suspects(held_out: Iterable[Outcome]) -> list[Example]:
    """The most suspicious first."""
    doubts = {example: chance for each in held_out for example, chance in each.doubts().items()}
    return sorted(doubts, key=doubts.__getitem__)


def _earliest(task: Task, share: float) -> Task:
    """Of each class, or a file that is sorted by class would start with one class alone."""
    room = Counter({label: math.ceil(share * count) for label, count in enumerate(task.counts)})
    kept = []
    for example in task.examples:
        room[example.label] -= 1
        if room[example.label] >= 0:
            kept.append(example)
    return replace(task, examples=tuple(kept))
