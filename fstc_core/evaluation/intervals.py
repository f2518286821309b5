"""Scores with 90% intervals, from a confusion matrix of randomly drawn texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fstc_core.decision import Matrix

LEVEL = 0.9
TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
_DRAWS = 2000
# Imagined texts, half right and half wrong, or a short run without a mistake would look certain.
_IMAGINED_TEXTS = 1.0


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Quality:
    """A class has no precision if it is never predicted, and no recall if it never occurs."""

    accuracy: Estimate
    macro_f1: Estimate
    kappa: Estimate | None  # None where both sides always give the one same class
    precision: list[Estimate | None]
    recall: list[Estimate | None]


def proportion(hits: int, count: int) -> Estimate:
    """Wilson's interval."""
    z, share = NormalDist().inv_cdf(TAILS[1]), hits / count
    middle = (hits + z**2 / 2) / (count + z**2)
    reach = z * (count * share * (1 - share) + z**2 / 4) ** 0.5 / (count + z**2)
    return Estimate(share, max(min(middle - reach, share), 0), min(max(middle + reach, share), 1))


def quality(confusion: Sequence[Sequence[int]]) -> Quality:
    """`confusion` has a row for each true class, and at least one text."""
    counts = np.array(confusion)
    right, actual, predicted = counts.diagonal(), counts.sum(1), counts.sum(0)
    occurs = actual + predicted > 0
    seen = (right[None, occurs], actual[None, occurs], predicted[None, occurs])
    drawn = _resampled(counts[np.ix_(occurs, occurs)])

    def estimate(value: Matrix, draws: Matrix) -> Estimate:
        low, high = np.quantile(draws, TAILS)
        return Estimate(value.item(), float(min(low, value.item())), float(max(high, value.item())))

    def each(totals: Matrix) -> list[Estimate | None]:
        pairs = zip(right.tolist(), totals.tolist(), strict=True)
        return [proportion(hits, total) if total else None for hits, total in pairs]

    return Quality(
        proportion(int(right.sum()), int(counts.sum())),
        estimate(_macro_f1(*seen), _macro_f1(*drawn)),
        estimate(_kappa(*seen), _kappa(*drawn)) if occurs.sum() > 1 else None,
        each(predicted),
        each(actual),
    )


def _resampled(counts: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Rubin's Bayesian bootstrap: each class's right, actual and predicted, [draws, classes]."""
    rng, classes = np.random.default_rng(0), len(counts)
    share = _IMAGINED_TEXTS / 2 / classes
    right = rng.gamma(counts.diagonal() + share, size=(_DRAWS, classes))
    missed = rng.gamma(share, size=(_DRAWS, classes))
    actual, predicted = right + missed, right + np.roll(missed, 1, axis=1)
    for true, taken_for in np.argwhere(counts):
        if true != taken_for:
            weight = rng.gamma(counts[true, taken_for], size=_DRAWS)
            actual[:, true] += weight
            predicted[:, taken_for] += weight
    return right, actual, predicted


def _macro_f1(right: Matrix, actual: Matrix, predicted: Matrix) -> Matrix:
    f1: Matrix = (2 * right / (actual + predicted)).mean(1)
    return f1


def _kappa(right: Matrix, actual: Matrix, predicted: Matrix) -> Matrix:
    total = actual.sum(1)
    by_chance = (actual * predicted).sum(1) / total**2
    kappa: Matrix = (right.sum(1) / total - by_chance) / (1 - by_chance)
    return kappa
