"""The instant model's scores: for a task as it stands, and beside a trained run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fstc_core.evaluation.holdout import Basis, Trial, folds, live_sample, plan_trial
from fstc_core.evaluation.scores import Scores, score
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.views import Networks
from fstc_core.progress import Progress, silent
from fstc_core.task import Example, Task

# Few enough that a page need not wait long for its first reading of them.
_POOL_TEXTS, _EXAMPLES_PER_CLASS = 200, 50


@dataclass(frozen=True)
class Preview:
    basis: Basis
    scores: Scores
    predicted: dict[str, int]  # for the scored texts and the pool's
    truth: dict[str, int]

    def changed_since(self, earlier: Preview) -> list[str]:
        return [
            text
            for text, label in self.predicted.items()
            if earlier.predicted.get(text, label) != label
        ]


def preview(
    networks: Networks, task: Task, test: Sequence[Example], progress: Progress = silent
) -> Preview:
    """On the test file, or else on every example, by a model that was fitted without it."""
    whole = plan_trial(task, test, seed=0)
    task = replace(
        task, examples=tuple(task.first(_EXAMPLES_PER_CLASS)), pool=task.pool[:_POOL_TEXTS]
    )
    is_tested = whole.basis is Basis.TEST_FILE
    trials = (
        [Trial(whole.basis, task, tuple(live_sample(whole.scored)))] if is_tested else folds(task)
    ) or [Trial(Basis.TRAINING, task, task.examples)]
    predicted: dict[str, int] = {}
    truth: dict[str, int] = {}
    for trial in trials:
        truth |= {example.text: example.label for example in trial.scored}
        texts = [*(example.text for example in trial.scored), *(task.pool if is_tested else ())]
        predicted |= dict(zip(texts, _labels(networks, trial.task, texts, progress), strict=True))
    if task.pool and not is_tested:
        predicted |= dict(zip(task.pool, _labels(networks, task, task.pool, progress), strict=True))
    scores = score(list(truth.values()), [predicted[text] for text in truth], task.names)
    return Preview(trials[0].basis, scores, predicted, truth)


def instant_scores(networks: Networks, trial: Trial, progress: Progress = silent) -> Scores:
    predicted = _labels(networks, trial.task, [e.text for e in trial.scored], progress)
    return score([example.label for example in trial.scored], predicted, trial.task.names)


def _labels(networks: Networks, task: Task, texts: Sequence[str], progress: Progress) -> list[int]:
    return fit_instant(networks, task, progress).cached_scores(texts, progress).argmax(1).tolist()
