"""Benchmark data: a folder of datasets, each with a train.csv and a test.csv."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fstc_core.files.read import read_table
from fstc_core.task import ClassSpec, Example, Task

RESULTS = Path(__file__).parent / "results"
SHOTS = 5


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]

    @classmethod
    def read(cls, path: Path) -> "Split":
        return cls(*read_table(path).examples())

    def head(self, rows: int) -> "Split":
        return Split(self.texts[:rows], self.labels[:rows])

    def task(self) -> Task:
        names = sorted(set(self.labels))
        examples = map(Example, self.texts, map(names.index, self.labels))
        return Task(tuple(map(ClassSpec, names)), tuple(examples))

    def shots(self, seed: int) -> "Split":
        """A few rows of each class, in file order."""
        rng = random.Random(seed)
        rows = sorted(
            row
            for name in sorted(set(self.labels))
            for row in rng.sample(
                [i for i, label in enumerate(self.labels) if label == name], SHOTS
            )
        )
        return Split([self.texts[row] for row in rows], [self.labels[row] for row in rows])


def stored_results(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines() if path.exists() else []))


def append_result(path: Path, result: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(json.dumps(result), file=file)
