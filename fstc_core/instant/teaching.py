"""Texts of the pool that a model is sure enough of to stand as examples."""

from collections.abc import Sequence

from torch import Tensor

from fstc_core.instant.model import InstantModel
from fstc_core.task import Example, Task

_MOST_TAUGHT = 300
_FEWEST_PER_CLASS = 4


def teach(model: InstantModel, task: Task) -> list[Example]:
    """For a trained model to learn from."""
    per_class = max(_MOST_TAUGHT // len(task.classes), _FEWEST_PER_CLASS)
    return surest(task.pool, model.cached_scores(task.pool), per_class)


def surest(texts: Sequence[str], scores: Tensor, per_class: int) -> list[Example]:
    """From the surer half of each class's texts, so that a rare class has its own."""
    top = scores.topk(2)
    predicted, margins = top.indices[:, 0], top.values[:, 0] - top.values[:, 1]
    order = margins.argsort(descending=True, stable=True)
    chosen = []
    for label in range(scores.shape[1]):
        own = order[predicted[order] == label].tolist()
        chosen += [Example(texts[index], label) for index in own[: min(len(own) // 2, per_class)]]
    return chosen
