"""Five-shot accuracy of AMLDA, its ablations and plain prompt tuning. It resumes where it stopped.

python -m benchmarks.accuracy DATA
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import click
import torch
from torch import Tensor

from benchmarks.data import RESULTS, TEST_ROWS, Split, append_result, stored_results
from fstc_core import FewShotClassifier
from fstc_core.amlda.groundwork import lay_groundwork
from fstc_core.amlda.head import TRAINED_SCALE
from fstc_core.amlda.model import AmldaModel
from fstc_core.amlda.schedule import plan_epochs
from fstc_core.amlda.training import train
from fstc_core.amlda.verbalizer import word_means
from fstc_core.lm.backbone import Backbone
from fstc_core.lm.device import BASE_BACKBONE
from fstc_core.observer import Model, Observer
from fstc_core.settings import Training
from fstc_core.task import ClassSpec, Task

DATASETS = ("ag_news", "dbpedia", "sst2", "amazon_polarity")


def amlda(task: Task, seed: int, cache: Path, **settings: Any) -> Model:
    classifier = FewShotClassifier(
        "amlda", model=BASE_BACKBONE, seed=seed, verbose=False, **settings
    )
    return classifier.fit_task(task, cache=cache).model_


def names_only(task: Task) -> Task:
    return replace(task, classes=tuple(ClassSpec(name, k=0) for name in task.names))


class PlainModel(AmldaModel):
    @cached_property
    def _vectors(self) -> Tensor:
        return word_means(self.lm, self.words)


def prompt_tuning(task: Task, seed: int, cache: Path) -> Model:
    """Cross-entropy on the class names' own logits, with the paper's learning rate and epochs."""
    ground = lay_groundwork(Backbone.load(BASE_BACKBONE, cache=cache), names_only(task))
    lm = ground.backbone.lm
    token_biases = lm.logits(torch.zeros_like(ground.centre))
    biases = [
        sum(w.weight * token_biases[lm.vocabulary.token_ids(w.word)].mean() for w in own.words)
        for own in ground.verbalizer
    ]
    # In place of calibration, the centre that gives each name the bias of its own logit.
    vectors = word_means(lm, [own.words for own in ground.verbalizer])
    centre = -torch.linalg.pinv(vectors) @ torch.tensor(biases)
    ground = replace(ground, vectors=vectors / TRAINED_SCALE, centre=centre)
    training = Training(
        epochs=5, learning_rate=3e-5, batch_size=8, augment=False, adversarial=False
    )
    model = train(ground, plan_epochs(ground, [], training, seed), training, Observer())
    return PlainModel(model.lm, model.template, model.words, centre)


VARIANTS: dict[str, Callable[[Task, int, Path], Model]] = {
    "AMLDA": amlda,
    "without augmentation": partial(amlda, augment=False),
    "without DAAT": partial(amlda, adversarial=False),
    "plain prompt tuning": prompt_tuning,
}


def measure(folder: Path, variant: str, seed: int, cache: Path) -> dict[str, Any]:
    task = Split.read(folder / "train.csv").shots(seed).task()
    test = Split.read(folder / "test.csv").head(TEST_ROWS)
    model, names = VARIANTS[variant](task, seed, cache), task.names
    predicted = [names[label] for label in model.scores(test.texts).argmax(1)]
    return {**test.scored(predicted), "template": model.describe()["template"]}


def stored(path: Path) -> dict[tuple[str, str, int], float]:
    rows = stored_results(path)
    return {(row["variant"], row["dataset"], row["seed"]): row["accuracy"] for row in rows}


def table(results: dict[tuple[str, str, int], float], datasets: tuple[str, ...]) -> str:
    cells = defaultdict(list)
    for (variant, dataset, _), accuracy in results.items():
        cells[variant, dataset].append(100 * accuracy)
    lines = [f"| | {' | '.join(datasets)} | mean | seeds |", "| --- " * (len(datasets) + 3) + "|"]
    for variant in VARIANTS:
        row = [cells[variant, dataset] for dataset in datasets]
        if (seeds := min(map(len, row))) > 1:
            spreads = " | ".join(f"{mean(cell):.1f} ± {stdev(cell):.1f}" for cell in row)
            lines.append(f"| {variant} | {spreads} | {mean(map(mean, row)):.1f} | {seeds} |")
    return "\n".join(lines)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", multiple=True, default=DATASETS)
@click.option(
    "--variant", "variants", multiple=True, type=click.Choice(VARIANTS), default=tuple(VARIANTS)
)
@click.option("--seed", "seeds", multiple=True, type=int, default=tuple(range(5)))
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "accuracy.jsonl")
def main(
    data: Path,
    datasets: tuple[str, ...],
    variants: tuple[str, ...],
    seeds: tuple[int, ...],
    out: Path,
) -> None:
    with TemporaryDirectory() as scratch:
        for variant, seed, dataset in product(variants, seeds, datasets):
            if (variant, dataset, seed) not in stored(out):
                result = measure(data / dataset, variant, seed, Path(scratch) / "cache.db")
                line = {"variant": variant, "dataset": dataset, "seed": seed, **result}
                append_result(out, line)
                click.echo(line, err=True)
    click.echo(table(stored(out), datasets))


if __name__ == "__main__":
    main()
