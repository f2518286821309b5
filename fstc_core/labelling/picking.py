"""Which texts to ask a person about: those that stand for the most of what is still in doubt.

It follows Uncertainty Herding (arXiv 2412.20644), with a lean to rare classes.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fstc_core.instant.signals import side_by_side

# With this many examples a class, the model's doubts count for half of what they will.
_EXAMPLES_TO_HEED = 2.0
_LEAN_TO_RARE = 2.0


def pick(
    states: Sequence[Tensor], counts: Sequence[int], chances: Tensor | None, count: int
) -> list[int]:
    """Places in the pool, best first.

    Each view's `states` are the examples', then the pool's. `counts` are each class's examples,
    and `chances` the model's for the pool, if there is a model yet.
    """
    known = sum(counts)
    points = normalize(side_by_side(states, 1.0)[0], dim=1)
    likeness = (points[known:] @ points.T).clamp_(min=0).square_()
    covered = likeness[:, :known].amax(1) if known else torch.zeros(len(likeness))
    likeness, sizes = likeness[:, known:], torch.tensor(counts).float()

    doubt = torch.ones(len(likeness))
    if chances is not None:
        best, second = chances.topk(2).values.T
        doubt = (1 - best + second) ** (known / (known + _EXAMPLES_TO_HEED * len(counts)))
    picked: list[int] = []
    for _ in range(min(count, len(likeness))):
        gains = (likeness - covered).clamp_(min=0) @ doubt * doubt
        if chances is not None:
            gains *= chances @ (1 + sizes) ** -_LEAN_TO_RARE
        gains[picked] = -1
        picked.append(place := int(gains.argmax()))
        covered = torch.maximum(covered, likeness[place])
        if chances is not None:
            sizes += chances[place]
    return picked
