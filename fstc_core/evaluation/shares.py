"""Each class's share of a pool. Counting predictions is biased, so a spot check corrects it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from fstc_core.decision import Matrix
from fstc_core.evaluation.intervals import TAILS, Estimate

NONE = -1
# How many checked rows a belief is worth: the model's own confidence, and for one group, what
# the other groups' checks showed. A model can err quite otherwise in one group than in the rest.
_FAITH_IN_MODEL, _FAITH_IN_OTHERS = 2.0, 2.0
# A class of which the model is all but certain would otherwise leave no room for its errors.
_DOUBT = 0.1


@dataclass(frozen=True)
class Rows:
    """One entry a row. Rows not yet predicted must be a random part of the unlabelled ones."""

    label: NDArray[np.int_]  # a person's, or NONE
    is_checked: NDArray[np.bool_]  # whether the label is from the random spot check
    predicted: NDArray[np.int_]  # or NONE
    confidence: Matrix

    def only(self, chosen: NDArray[np.bool_]) -> Rows:
        return Rows(*(column[chosen] for column in vars(self).values()))

    def checks(self, classes: int) -> Matrix:
        """[predicted, true]"""
        counts, known = np.zeros((classes, classes)), self.is_checked & (self.predicted != NONE)
        np.add.at(counts, (self.predicted[known], self.label[known]), 1)
        return counts


def class_shares(rows: Rows, classes: int, others: Rows | None = None) -> list[Estimate] | None:
    """Labelled rows count as they are. The rest are shared out by what their predictions meant.

    `others` are the rest of the pool, when `rows` are one group of it. None if too few are read.
    """
    is_open = rows.label == NONE
    is_read = is_open & (rows.predicted != NONE)
    counts = np.bincount(rows.label[~is_open], minlength=classes)
    if not is_open.any():
        return [Estimate(share, share, share) for share in (counts / counts.sum()).tolist()]
    if not (read := is_read.sum()):
        return None

    sizes = np.bincount(rows.predicted[is_read], minlength=classes)
    belief = _FAITH_IN_MODEL * _own_belief(rows.only(is_read), sizes)
    if others:
        belief += others.checks(classes)
        belief *= np.minimum(1, _FAITH_IN_OTHERS / belief.sum(1, keepdims=True))
    belief += rows.checks(classes)

    # For each predicted class, the true ones are Dirichlet-multinomial.
    strength = belief.sum(1, keepdims=True)
    meant, weights = belief / strength, sizes[:, None] / read
    mean = (weights * meant).sum(0)
    variance = (weights * meant * (1 - meant) * (strength + sizes[:, None]) / (strength + 1)).sum(0)
    variance = (variance + mean * (1 - mean) * (1 - read / is_open.sum())) / read
    size = np.maximum(mean * (1 - mean) / variance - 1, 0.01)
    low, high = (betaincinv(mean * size, (1 - mean) * size, tail) for tail in TAILS)
    parts = np.stack([mean, np.minimum(low, mean), np.maximum(high, mean)])
    return [Estimate(*own) for own in ((counts + is_open.sum() * parts) / len(is_open)).T.tolist()]


def _own_belief(rows: Rows, sizes: NDArray[np.int_]) -> Matrix:
    """[predicted, true]: right as often as it is sure, and wrong towards the larger classes."""
    classes = len(sizes)
    sure = (
        (1 - _DOUBT) * (np.bincount(rows.predicted, rows.confidence, classes) + 0.5) / (sizes + 1)
    )
    others = (sizes + sizes.mean()) * (1 - np.eye(classes))
    belief: Matrix = np.diag(sure) + (1 - sure[:, None]) * others / others.sum(1, keepdims=True)
    return belief
