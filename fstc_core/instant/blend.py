"""How much each signal counts for the task at hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController
from torch import Tensor

from fstc_core.decision import Matrix
from fstc_core.instant.signals import Signal

# The prior on the weights is log-normal: their sum, the spread of each, and of all together.
_PRIOR_SUM, _OWN_SPREAD, _SHARED_SPREAD = 2.2, 0.7, 0.6
# The loss alone stops caring once the examples are all right, so the prior leans on their margins.
_MARGIN_LEAN = 2.0
_FURTHEST = 8.0  # deviations from the prior

_threads = ThreadpoolController()


@dataclass(frozen=True)
class Blend:
    weights: list[float]
    loss: float  # on the held-out examples, summed, in nats


def blend(signals: Sequence[Signal], labels: Tensor, trusted: Tensor) -> Blend:
    """The likeliest weights given the `trusted` examples' held-out scores.

    They are fitted by cross-entropy, which also makes the blend's confidence mean what it says.
    """
    scores = torch.stack([signal.held_out[trusted] for signal in signals]).double().numpy()
    count, classes = scores.shape[1:]
    truth = np.eye(classes)[labels[trusted].numpy()]
    # Counts say nothing about the classes' true shares, so each class weighs the same.
    sizes = truth.sum(0)
    votes = count / max(np.count_nonzero(sizes), 1) / (truth @ sizes)[:, None]
    flat, wanted = scores.reshape(len(signals), -1), votes * truth

    margins = flat @ wanted.ravel() / max(count, 1) / np.sqrt(classes - 1)
    prior = np.array([signal.prior for signal in signals]) * np.exp(_MARGIN_LEAN * margins)
    prior *= _PRIOR_SUM / prior.sum()

    def weights_at(deviations: Matrix) -> Matrix:
        weights: Matrix = prior * np.exp(
            _OWN_SPREAD * deviations[:-1] + _SHARED_SPREAD * deviations[-1]
        )
        return weights

    def objective(deviations: Matrix) -> tuple[float, Matrix]:
        weights = weights_at(deviations)
        logs = log_softmax((weights @ flat).reshape(count, classes), axis=1)
        slopes = weights * (flat @ (votes * np.exp(logs) - wanted).ravel())
        return (
            float(deviations @ deviations / 2 - (wanted * logs).sum()),
            deviations + np.append(_OWN_SPREAD * slopes, _SHARED_SPREAD * slopes.sum()),
        )

    start = np.zeros(len(signals) + 1)
    bounds = [(-_FURTHEST, _FURTHEST)] * len(start)
    # Once woken, OpenBLAS's threads spin for a while and take the cores from torch's.
    with _threads.limit(limits=1, user_api="blas"):
        best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return Blend(weights_at(best.x).tolist(), float(best.fun))
