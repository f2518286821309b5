"""Every method's accuracy on nine English sets, beside the peers'. It resumes where it stopped.

python -m benchmarks.few_shot DATA
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import beside_setfit
from benchmarks.data import (
    ENGLISH_SETS,
    RESULTS,
    TEST_ROWS,
    Split,
    append_result,
    cache_option,
    is_stored,
    stored_results,
)
from fstc_core import FewShotClassifier, decision
from fstc_core.instant.model import InstantModel
from fstc_core.lm.backbone import SentenceBackbone
from fstc_core.settings import BASE_ENCODER
from fstc_core.task import ClassSpec, Task, pool_sample

POOL_ROWS = 1000
_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Case:
    method: str
    shots: int
    pool: str = "no pool"  # or "pool", or "skewed pool"
    datasets: tuple[str, ...] = ENGLISH_SETS

    def __str__(self) -> str:
        return f"{self.method}, {self.shots} a class, {self.pool}"


CASES = (
    *(Case("instant", k, pool) for k in (4, 5, 8, 1, 0) for pool in ("pool", "no pool")),
    Case("instant", 5, "skewed pool"),
    Case("logistic", 8),
    *(Case(method, k) for k in (16, 64, 256) for method in ("instant", "logistic")),
    Case("cpcl", 8, datasets=("sst2", "trec6", "tweeteval_emotion")),
    Case("cpcl", 5, "pool", ("sst2",)),
    Case("amlda", 5, "pool", ("ag_news",)),
)


def task_for(case: Case, train: Split, seed: int) -> Task:
    names = sorted(set(train.labels))
    task = train.shots(seed, case.shots).task() if case.shots else None
    task = task or Task(tuple(map(ClassSpec, names)), ())
    rows = list(range(POOL_ROWS if case.pool == "pool" else 0))
    if case.pool == "skewed pool":
        # Nine in ten from one class, a different one for each seed, as far as it has rows.
        large = names[seed % len(names)]
        rows = train.rows_of(large)[: POOL_ROWS * 9 // 10]
        rows += [row for row, label in enumerate(train.labels) if label != large][: len(rows) // 9]
    return replace(task, pool=pool_sample((train.texts[row] for row in rows), task.texts))


def probabilities(case: Case, task: Task, texts: list[str], seed: int, cache: Path) -> Any:
    if case.method == "logistic":
        read = SentenceBackbone.load(BASE_ENCODER, cache=cache).states
        head = LogisticRegression(max_iter=1000).fit(read(task.texts), task.labels)
        return head.predict_proba(read(texts))
    classifier = FewShotClassifier(case.method, seed=seed, verbose=False).fit_task(
        task, None, cache
    )
    if isinstance(classifier.model_, InstantModel):
        return classifier.model_.cached_probabilities(texts)
    return classifier.predict_proba(texts)


def calibration_error(confidence: decision.Matrix, right: decision.Matrix) -> float:
    """How far confidence lies from accuracy, over ten bins of equal width."""
    bins = np.minimum((confidence * _CONFIDENCE_BINS).astype(int), _CONFIDENCE_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def measure(case: Case, folder: Path, seed: int, cache: Path) -> dict[str, float]:
    task = task_for(case, Split.read(folder / "train.csv"), seed)
    test = Split.read(folder / "test.csv").head(TEST_ROWS)
    chances = probabilities(case, task, test.texts, seed, cache)
    predicted = np.array(task.names)[chances.argmax(1)]
    error = calibration_error(chances.max(1), predicted == np.array(test.labels))
    return test.scored(predicted.tolist()) | {"calibration_error": round(error, 4)}


def table(results: list[dict[str, Any]], figure: str) -> str:
    cells = defaultdict(list)
    for result in results:
        if figure in result:
            cells[result["case"], result["dataset"]].append(100 * result[figure])

    def shown(cell: list[float]) -> str:
        spread = f" ± {stdev(cell):.1f}" if len(cell) > 1 else ""
        return f"{mean(cell):.1f}{spread}" if cell else ""

    lines = [f"| {figure} | {' | '.join(ENGLISH_SETS)} | mean | seeds |"]
    lines.append("| --- " * (len(ENGLISH_SETS) + 3) + "|")
    for case in [*map(str, CASES), "setfit, 8 a class, no pool"]:
        if any(row := [cells[case, dataset] for dataset in ENGLISH_SETS]):
            whole = f"{mean(map(mean, row)):.1f}" if all(row) else ""
            seeds = min(len(cell) for cell in row if cell)
            lines.append(f"| {case} | {' | '.join(map(shown, row))} | {whole} | {seeds} |")
    return "\n".join(lines)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", multiple=True, default=ENGLISH_SETS)
@click.option("--only", default="", help="The cases whose name matches this regular expression.")
@click.option("--seed", "seeds", multiple=True, type=int, default=tuple(range(5)))
@cache_option
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "few_shot.jsonl")
def main(
    data: Path,
    datasets: tuple[str, ...],
    only: str,
    seeds: tuple[int, ...],
    cache: Path | None,
    out: Path,
) -> None:
    with TemporaryDirectory() as scratch:
        for dataset, seed, case in product(datasets, seeds, CASES):
            line = {"case": str(case), "dataset": dataset, "seed": seed}
            if dataset in case.datasets and re.search(only, str(case)) and not is_stored(out, line):
                figures = measure(case, data / dataset, seed, cache or Path(scratch) / "cache.db")
                append_result(out, line | figures)
                click.echo(line | figures, err=True)
    setfit = [
        result | {"case": "setfit, 8 a class, no pool"}
        for result in stored_results(beside_setfit.OUT)
        if result["method"] == "setfit"
    ]
    for figure in ("accuracy", "macro_f1", "calibration_error"):
        click.echo(table([*stored_results(out), *setfit], figure) + "\n")


if __name__ == "__main__":
    main()
