"""What every method's model can do, and what a method tells whoever watches it train."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from fstc_core.decision import Matrix
from fstc_core.progress import Progress, silent


class Model(Protocol):
    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Matrix:
        """[texts, classes]"""

    def word_support(self, text: str, label: int) -> list[tuple[str, float]]:
        """Each label word's part in the class's score for this text, largest first."""

    def describe(self) -> dict[str, Any]:
        """Plain facts for the manifest and for people: its `networks`, `template` and `words`."""

    def save(self, folder: Path) -> None:
        """Write the weights."""


@dataclass(frozen=True)
class StepReport:
    step: int
    steps: int
    epoch: int
    loss: float
    parts: dict[str, float]  # each loss by name, before its weight
    ran_out_of_memory: bool
    epsilons: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Observer:
    """`on_epoch` gets the model as it then stands, from epoch 0 on."""

    progress: Progress = field(default=silent)
    on_step: Callable[[StepReport], None] | None = None
    on_epoch: Callable[[int, Model], None] | None = None
