"""What follows from a model's predictions for texts whose labels it never saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fstc_core.evaluation.intervals import Estimate, proportion


@dataclass(frozen=True)
class Judged:
    text_id: int
    label: int
    predicted: int
    confidence: float

    @property
    def is_right(self) -> bool:
        return self.label == self.predicted


def confusion(judged: Sequence[Judged], classes: Sequence[int]) -> list[list[int]]:
    cells = Counter((each.label, each.predicted) for each in judged)
    return [[cells[label, predicted] for predicted in classes] for label in classes]


def accuracy_from(judged: Sequence[Judged], threshold: float) -> Estimate | None:
    """On the texts of which the model is at least that sure, if there are any."""
    kept = [each.is_right for each in judged if each.confidence >= threshold]
    return proportion(sum(kept), len(kept)) if kept else None
