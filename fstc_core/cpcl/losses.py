"""CPCL's three losses (Eq 14-16, 22, 24) and their sum (Eq 23)."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

TEMPERATURE = 0.1  # τ
WEIGHTS = {"Instance": 0.4, "Contrastive": 0.4, "Squared error": 0.2}


def class_scores(vectors: Tensor, prototypes: Tensor) -> Tensor:
    return vectors @ prototypes.T / TEMPERATURE


def instance_loss(support: Tensor, labels: Tensor, queries: Tensor) -> Tensor:
    """Eq 14-16: how far classmates' likenesses to the queries lie apart, over how far others' do.

    Means stand for the sums, so that the ratio does not shrink as classes are added.
    """
    likenesses = support @ queries.detach().T
    first, second = torch.triu_indices(len(support), len(support), 1, device=support.device)
    distances = torch.linalg.vector_norm(likenesses[first] - likenesses[second], dim=1)
    same = labels[first] == labels[second]
    if same.all() or not same.any():
        return support.new_zeros(())
    loss: Tensor = distances[same].mean() / distances[~same].mean().clamp(min=1e-6)
    return loss


def contrastive_loss(vectors: Tensor, labels: Tensor, prototypes: Tensor) -> Tensor:
    """Eq 22, with the true class in the denominator too."""
    return cross_entropy(class_scores(vectors, prototypes), labels)


def squared_error(queries: Tensor, labels: Tensor, prototypes: Tensor) -> Tensor:
    """Eq 24: between each query's class probabilities and its one-hot label.

    On plain cosines it is lowered fastest by moving all prototypes off together, into one.
    """
    chances = class_scores(queries, prototypes).softmax(1)
    return (chances - one_hot(labels, len(prototypes))).square().sum(1).mean()


def total_loss(parts: Mapping[str, Tensor]) -> Tensor:
    """Eq 23."""
    return torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum()
