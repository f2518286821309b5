"""Bayesian mutual information between words and classes (Eq 2-7), and the adaptive k."""

import torch
from torch import Tensor

FEWEST_WORDS, MOST_WORDS = 30, 60


def joint(counts: Tensor) -> Tensor:
    """Eq 2: P(v, C), from how often each word was a candidate in each class. [classes, words]"""
    return counts / counts.sum()


def marginals(joint: Tensor) -> tuple[Tensor, Tensor]:
    """Eq 3 and 4: P(C) as [classes, 1] and P(v) as [1, words]."""
    return joint.sum(1, keepdim=True), joint.sum(0, keepdim=True)


def reweighted(joint: Tensor, prior: Tensor) -> Tensor:
    """Eq 6 and 7: the joint times the language model's prior Pr(v | C), over their sum Z."""
    product = prior * joint
    return product / product.sum()


def mutual_information(joint: Tensor) -> Tensor:
    """Eq 5 for each class and word, zero where the two never occur together."""
    of_class, of_word = marginals(joint)
    return torch.where(joint > 0, joint * torch.log(joint / (of_class * of_word)), 0.0)


def bmi(counts: Tensor, prior: Tensor) -> Tensor:
    return mutual_information(reweighted(joint(counts), prior))


def adaptive_k(scores: Tensor) -> int:
    """The knee of positive scores in falling order: the rank furthest below the curve's chord.

    Scores fall as a power of the rank, so on a linear scale the knee would be at the first few
    words whatever the task. It is taken on their logarithm.
    """
    if len(scores) <= FEWEST_WORDS:
        return len(scores)
    curve = scores.log()
    chord = torch.linspace(float(curve[0]), float(curve[-1]), len(curve))
    return min(max(int((chord - curve).argmax()) + 1, FEWEST_WORDS), MOST_WORDS)
