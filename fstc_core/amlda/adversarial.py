"""DAAT: pushes easy examples further than hard ones (Eq 13-15)."""

import torch
from torch import Tensor

DELTA = 1e-6


def printed_epsilon(entropy: Tensor, mean_entropy: float, base: float) -> Tensor:
    """Eq 13 as printed. It is unbounded, can be negative, and is largest for average examples."""
    gap = mean_entropy - entropy
    return base + mean_entropy / (gap.abs() + DELTA) * gap.sign()


def bounded_epsilon(entropy: Tensor, mean_entropy: float, base: float) -> Tensor:
    """Eq 13 as described: from twice the base when sure, through the base when average, to 0."""
    return base * (1 + (mean_entropy - entropy) / (mean_entropy + entropy + DELTA))


EPSILON = {"bounded": bounded_epsilon, "printed": printed_epsilon}


def perturbation(gradient: Tensor, epsilon: Tensor) -> Tensor:
    """Eq 14: each example's gradient [n, tokens, width], scaled to the length ε [n]."""
    length = torch.linalg.vector_norm(gradient, dim=(1, 2), keepdim=True)
    scaled: Tensor = epsilon[:, None, None] * gradient / length.clamp(min=1e-20)
    return scaled


def composite_loss(clean: float, adversarial: float, weight: float) -> float:
    """Eq 15."""
    return clean + weight * adversarial
