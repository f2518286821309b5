"""Which texts to ask a person about."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fstc_core.instant.signals import side_by_side

P = dict(power=2.0, rare=0.5, ramp=2.0, sharp=1.0, own=0.0, kind=0)


def pick(
    states: Sequence[Tensor], counts: Sequence[int], chances: Tensor | None, count: int
) -> list[int]:
    known = sum(counts)
    points = normalize(side_by_side(states, 1.0)[0], dim=1)
    likeness = (points[known:] @ points.T).clamp_(min=0).pow_(P["power"])
    covered = likeness[:, :known].amax(1) if known else torch.zeros(len(likeness))
    likeness = likeness[:, known:]
    need, worth = torch.ones(len(likeness)), torch.ones(len(likeness))
    sizes = torch.tensor(counts).float()
    if chances is not None:
        top = chances.topk(2).values
        doubt = 1 - top[:, 0] + top[:, 1]
        ramp = known / (known + P["ramp"] * len(counts))
        need = doubt ** (P["sharp"] * ramp)
        worth = doubt ** (P["own"] * ramp)
    picked = []
    for _ in range(min(count, len(likeness))):
        gains = (likeness - covered).clamp_(min=0) @ need * worth
        if chances is not None:
            gains *= chances @ (1 + sizes) ** -P["rare"]
        gains[picked] = -1
        picked.append(best := int(gains.argmax()))
        covered = torch.maximum(covered, likeness[best])
        if chances is not None:
            sizes += chances[best]
    return picked
