"""Scores with 90% intervals, from a confusion matrix of randomly drawn texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fstc_core.decision import Matrix

LEVEL = 0.9
TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
_DRAWS = 2000
# Macro-F1 counts a class of which few texts were drawn, or none, as much as any other.
_IMAGINED_PER_CLASS = 1.5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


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

    def estimate(value: Matrix, draws: Matrix) -> Estimate:
        low, high = np.quantile(draws, TAILS)
        return Estimate(value.item(), float(min(low, value.item())), float(max(high, value.item())))

    def each(totals: Matrix) -> list[Estimate | None]:
        pairs = zip(right.tolist(), totals.tolist(), strict=True)
        return [proportion(hits, total) if total else None for hits, total in pairs]

    return Quality(
        proportion(int(right.sum()), int(counts.sum())),
        estimate(_macro_f1(*seen), _macro_f1(*_resampled(counts, _IMAGINED_PER_CLASS))),
        estimate(_kappa(*seen), _kappa(*_resampled(counts, 0))) if occurs.sum() > 1 else None,
        each(predicted),
        each(actual),
    )


def _resampled(counts: Matrix, imagined: float) -> tuple[Matrix, Matrix, Matrix]:
    """Rubin's Bayesian bootstrap: each class's right, actual and predicted, [draws, classes].

    Half a right and half a wrong text are shared out, or a short run with no mistake would look
    certain. Each class also gets `imagined` texts, on which the model does as it does overall.
    """
    rng, shape, hits = np.random.default_rng(0), (_DRAWS, len(counts)), counts.trace()
    overall = rng.beta(hits + 1, counts.sum() - hits + 1, size=(_DRAWS, 1))
    right = rng.gamma(counts.diagonal() + imagined * overall + 0.5 / len(counts))
    missed = rng.gamma(imagined * (1 - overall) + 0.5 / len(counts), size=shape)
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
