"""Signals: each a linear map from one view's states to class scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from fstc_core.amlda.head import balanced_centre

# As a share of a centred state's mean squared length. It rises with the examples in a class,
# as they come to fill the space and could be told apart by noise alone.
_RIDGE, _RIDGE_PER_EXAMPLE, _MOST_RIDGE = 0.3, 0.01, 1.0


@dataclass(frozen=True)
class Signal:
    """Scaled so that an unseen text's scores have a spread of one."""

    name: str
    weight: Tensor  # [width, classes], for states less their balanced centre
    held_out: Tensor  # [examples, classes]: each example's scores, had it not been learned from
    prior: float  # its weight before any evidence

    @classmethod
    def scaled(cls, name: str, weight: Tensor, held_out: Tensor, prior: float) -> Signal:
        size = spread(held_out)
        return cls(name, centred(weight) / size, centred(held_out) / size, prior)


def centred(scores: Tensor) -> Tensor:
    """Adding one number to all of a text's scores changes nothing, so take it out."""
    return scores - scores.mean(1, keepdim=True)


def spread(scores: Tensor) -> Tensor:
    return centred(scores).square().mean().sqrt().clamp(min=1e-9)


def side_by_side(views: Sequence[Tensor], squared_length: float) -> tuple[Tensor, Tensor, Tensor]:
    """All views as one, each centred and brought to that mean squared length, so none dominates.

    It gives the rows, then the origin and the scale: rows = (states - origin) * scale.
    """
    rows = torch.cat(list(views), dim=1)
    origin = rows.mean(0)
    rows -= origin
    widths = [view.shape[1] for view in views]
    variances = torch.stack([own.norm(dim=1).square().mean() for own in rows.split(widths, dim=1)])
    scale = (variances / squared_length + 1e-12).rsqrt().repeat_interleave(torch.tensor(widths))
    rows *= scale
    return rows, origin, scale


def prototypes(name: str, states: Tensor, labels: Tensor, prior: float) -> Signal:
    """Each class's mean, with the directions in which all examples vary played down.

    That is ridge regression onto one over the class's size, so a large class gains nothing, and
    its scores with each example left out come in closed form.
    """
    members = one_hot(labels).float()
    sizes = members.sum(0)
    targets, mean = members / sizes, states.mean(0)
    rows = states - mean
    length = rows.square().sum(1).mean().sqrt().clamp(min=1e-9)
    rows = rows / length
    ridge = min(_RIDGE + _RIDGE_PER_EXAMPLE * float(sizes.mean()), _MOST_RIDGE)
    # The same inverse either way; the smaller matrix is the quicker.
    if len(rows) < rows.shape[1]:
        solved = torch.linalg.solve(rows @ rows.T + ridge * torch.eye(len(rows)), rows)
    else:
        solved = torch.linalg.solve(rows.T @ rows + ridge * torch.eye(rows.shape[1]), rows.T).T
    weight = solved.T @ targets
    leverage = (solved * rows).sum(1, keepdim=True) + 1 / len(rows)
    held_out = targets - (targets - rows @ weight - 1 / len(rows)) / (1 - leverage)
    # Without the example, its class is a mean of one fewer.
    held_out = held_out * (1 + members / (sizes - 1).clamp(min=1))
    weight = weight / length
    held_out += (mean - balanced_centre(states, labels)) @ weight
    # A class's only example says nothing of how well its prototype does.
    alone = sizes[labels, None] == 1
    size = spread(states @ weight - mean @ weight) / 2 if alone.all() else spread(held_out)
    return Signal(name, centred(weight) / size, centred(held_out) * ~alone / size, prior)


def directions(vectors: Tensor) -> Tensor:
    """From the classes' middle towards each: [classes, width] to [width, classes]."""
    return normalize(vectors - vectors.mean(0), dim=1).T


def names(name: str, shifts: Tensor, vectors: Tensor, prior: float) -> Signal:
    """Likeness to each class's name. `shifts` are the examples' centred states."""
    weight = directions(vectors)
    return Signal.scaled(name, weight, shifts @ weight, prior)


def label_words(name: str, shifts: Tensor, vectors: Tensor, given: Tensor, prior: float) -> Signal:
    """Found words have seen every example, so the words `given` by a person vouch for them."""
    weight, vouched = vectors.T, centred(shifts @ directions(given))
    return Signal(name, centred(weight) / spread(shifts @ weight), vouched / spread(vouched), prior)
