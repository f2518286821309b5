"""AdamW for a model that computes in low precision."""

import math
from collections.abc import Sequence

import torch

from fstc_core.errors import FstcError
from fstc_core.lm.network import Network

WEIGHT_DECAY = 0.01


def check_loss(loss: float) -> None:
    if not math.isfinite(loss):
        raise FstcError(
            "Training diverged: the loss is no longer a number. Lower the learning rate."
        )


class Optimiser:
    """Steps are far smaller than bfloat16 can resolve, so they add up in float32 master weights.

    This is quicker than autocast, which converts every weight and gradient again on every pass.
    """

    def __init__(self, lm: Network, more: Sequence[torch.nn.Parameter] = ()) -> None:
        pairs = [*lm.unfreeze(), *((weight, weight.detach().clone()) for weight in more)]
        self._weights = [weight for weight, _ in pairs]
        self._masters = [master for _, master in pairs]
        for master in self._masters:
            master.grad = torch.zeros_like(master)
        self._adam = torch.optim.AdamW(self._masters, lr=0.0, weight_decay=WEIGHT_DECAY, fused=True)
        # An empty step claims the moments' memory now, so that later only a batch can run out.
        self._adam.step()
        for state in self._adam.state.values():
            state["step"].zero_()

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for weight, master in zip(self._weights, self._masters, strict=True):
            if weight.grad is not None and master.grad is not None:
                master.grad.copy_(weight.grad)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for weight, master in zip(self._weights, self._masters, strict=True):
            weight.copy_(master)
