"""From class scores to answers, the same way for every method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Answer:
    label: Any
    confidence: float


def probabilities(scores: Matrix) -> Matrix:
    """[texts, classes] to the same, each row summing to one."""
    exponentials: Matrix = np.exp(scores.astype(np.float64) - scores.max(axis=1, keepdims=True))
    exponentials /= exponentials.sum(axis=1, keepdims=True)
    return exponentials


def answers(scores: Matrix, classes: NDArray[Any]) -> list[Answer]:
    labels = classes[scores.argmax(axis=1)].tolist()
    return list(map(Answer, labels, probabilities(scores).max(axis=1).tolist(), strict=True))
