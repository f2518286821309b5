"""Logistic regression on all views at once. Class means stop improving long before it does."""

from collections.abc import Sequence

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from fstc_core.instant.signals import side_by_side

LEAST_EXAMPLES = 32  # in every class
SHARE = 0.75  # of the final scores
_PENALTY = 0.1  # for views scaled to a sample variance of one


def regression(views: Sequence[Tensor], labels: Tensor) -> tuple[Tensor, Tensor]:
    """A weight [all views' widths, classes] and a bias. Each class weighs the same."""
    rows, origin, scale = side_by_side(views, 1 - 1 / len(labels))
    head = LogisticRegression(alpha=_PENALTY, class_weight="balanced", max_iter=1000)
    head.fit(rows.numpy(), labels.numpy())
    weight, bias = torch.tensor(head.coef_).float(), torch.tensor(head.intercept_).float()
    if len(weight) == 1:  # for two classes, scikit-learn gives only the second's log odds
        weight, bias = torch.cat([-weight, weight]) / 2, torch.cat([-bias, bias]) / 2
    weight = scale[:, None] * weight.T
    return weight, bias - origin @ weight
