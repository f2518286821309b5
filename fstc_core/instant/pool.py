"""Prototypes drawn from an unlabelled pool, whose classes may be of any size."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from fstc_core.instant.signals import centred, side_by_side, spread

SHARE = 0.5  # of the final scores
_ROUNDS = 3
_SHARPNESS = 1.5
_EXAMPLE_VOTES = 2.0
# In full, the estimated shares leave a rare class only its most extreme texts.
_FAITH_IN_SHARES = 0.6
_SHARE_SMOOTHING = 0.05
_SPARE_DIMENSIONS = 48
_VARIANCE_FLOOR = 0.02


def class_shares(scores: Tensor) -> Tensor:
    """Each class's share of the texts, by expectation-maximisation from scores that assume none."""
    likelihoods, classes = scores.softmax(1), scores.shape[1]
    shares = torch.full((classes,), 1 / classes)
    for _ in range(10):
        found = shares * (likelihoods.T @ (1 / (likelihoods @ shares))) / len(scores)
        shares = (found + _SHARE_SMOOTHING / classes) / (1 + _SHARE_SMOOTHING)
    return shares


def pool_prototypes(
    views: Sequence[Tensor], labels: Tensor, scores: Tensor
) -> tuple[Tensor, Tensor]:
    """A weight [all views' widths, classes] and a bias, scaled like `scores`.

    The rows of `views` and `scores` are the examples, then the pool. The pool's shares help to
    label it, but stay out of the result: the texts to come may have other shares.
    """
    known, classes = len(labels), scores.shape[1]
    points, basis, origin = _principal(views, classes + _SPARE_DIMENSIONS)
    first = current = scores[known:]
    lean, size = _FAITH_IN_SHARES * class_shares(first).log(), spread(scores[:known])
    for _ in range(_ROUNDS):
        guesses = (_SHARPNESS * (current + lean)).softmax(1)
        votes = torch.cat([_EXAMPLE_VOTES * one_hot(labels, classes), guesses])
        means, bias, held_out = _nearest_mean(points, votes)
        gain = size / spread(held_out[:known])
        current = (1 - SHARE) * first + SHARE * gain * held_out[known:]
    weight = basis @ means.T
    return gain * weight, gain * (bias - origin @ weight)


def _principal(views: Sequence[Tensor], dimensions: int) -> tuple[Tensor, Tensor, Tensor]:
    """Points on the main axes of all views at once, with the map and the origin that give them."""
    rows, origin, scale = side_by_side(views, 1 / len(views))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        left, lengths, axes = torch.svd_lowrank(rows, min(dimensions, *rows.shape), niter=1)
    evening = (lengths.square() / len(rows) + _VARIANCE_FLOOR).rsqrt()
    return left * lengths * evening, scale[:, None] * axes * evening, origin


def _nearest_mean(points: Tensor, votes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The classes' means and biases, and each point's scores with its own votes taken back.

    A mean of few points lies further from everything by its noise alone. That much is taken off,
    or a rare class would shrink.
    """
    totals, squares = votes.sum(0), votes.square().sum(0)
    means = votes.T @ points / totals[:, None]
    lengths = means.square().sum(1)
    distances = points.square().sum(1, keepdim=True) - 2 * points @ means.T + lengths
    noise = (votes * distances).sum() / totals.sum()
    rest = (totals - votes).clamp(min=0.5)
    held_out = (noise * (squares - votes.square()) - distances * totals**2) / rest**2 / 2
    return means, (noise * squares / totals**2 - lengths) / 2, centred(held_out)
