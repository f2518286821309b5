"""Benchmark data: a folder of datasets, each with a train.csv and a test.csv."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from fstc_core.evaluation.scores import score
from fstc_core.files.read import read_table
from fstc_core.task import ClassSpec, Example, Task

RESULTS = Path(__file__).parent / "results"
SHOTS = 5
TEST_ROWS = 1000
ENGLISH_SETS = (
    *("ag_news", "dbpedia", "sst2", "imdb", "amazon_polarity"),
    *("trec6", "tweeteval_emotion", "sms_spam", "banking77"),
)

cache_option = click.option(
    "--cache", type=click.Path(path_type=Path), help="A file to keep encoded texts in."
)


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]

    @classmethod
    def read(cls, path: Path) -> Split:
        return cls(*read_table(path).examples())

    def head(self, rows: int) -> Split:
        return Split(self.texts[:rows], self.labels[:rows])

    def task(self) -> Task:
        names = sorted(set(self.labels))
        examples = map(Example, self.texts, map(names.index, self.labels), strict=True)
        return Task(tuple(map(ClassSpec, names)), tuple(examples))

    def shots(self, seed: int, count: int = SHOTS) -> Split:
        """A few rows of each class, in file order."""
        rng = random.Random(seed)
        by_class = map(self.rows_of, sorted(set(self.labels)))
        rows = sorted(row for own in by_class for row in rng.sample(own, min(count, len(own))))
        return Split([self.texts[row] for row in rows], [self.labels[row] for row in rows])

    def scored(self, predicted: list[str]) -> dict[str, float]:
        names = sorted({*self.labels, *predicted})
        scores = score(
            list(map(names.index, self.labels)), list(map(names.index, predicted)), names
        )
        return {"accuracy": scores.accuracy, "macro_f1": round(scores.macro_f1, 4)}

    def rows_of(self, name: str) -> list[int]:
        return [row for row, label in enumerate(self.labels) if label == name]


def stored_results(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines() if path.exists() else []))


def is_stored(path: Path, case: dict[str, Any]) -> bool:
    return any(case.items() <= result.items() for result in stored_results(path))


def append_result(path: Path, result: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(json.dumps(result), file=file)
