"""Accuracy, macro-F1 and the confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

from sklearn.metrics import accuracy_score, confusion_matrix, f1_score


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    texts: int
    classes: list[str]
    confusion: list[list[int]]  # [true class][predicted class]


def score(truth: Sequence[int], predicted: Sequence[int], classes: Sequence[str]) -> Scores:
    """Macro-F1 is over the classes that occur, as a label or as a prediction."""
    return Scores(
        accuracy=float(accuracy_score(truth, predicted)),
        macro_f1=float(f1_score(truth, predicted, average="macro", zero_division=0)),
        texts=len(truth),
        classes=list(classes),
        confusion=confusion_matrix(truth, predicted, labels=range(len(classes))).tolist(),
    )
