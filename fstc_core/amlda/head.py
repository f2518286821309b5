"""From mask states to class scores (Eq 11), and how unsure those are (Eq 12)."""

from torch import Tensor, bincount

# Training and the trained model see scores at this scale. At full scale the loss rests on the one
# or two examples that the frozen model gets wrong, and the model bends to them.
TRAINED_SCALE = 0.3


def class_scores(states: Tensor, vectors: Tensor, centre: Tensor) -> Tensor:
    """Eq 11 before its softmax: [n, width] to [n, classes].

    The bias b_s is minus the centre's scores, which takes out the model's liking for some words
    whatever the text.
    """
    return (states - centre) @ vectors.T


def balanced_centre(states: Tensor, labels: Tensor) -> Tensor:
    """The mean state with every class counting alike, however many examples it has."""
    weights = 1 / bincount(labels)[labels]
    return weights @ states / weights.sum()


def entropy(scores: Tensor) -> Tensor:
    """Eq 12 of the softmax of each row, in nats."""
    return -(scores.softmax(1) * scores.log_softmax(1)).sum(1)
