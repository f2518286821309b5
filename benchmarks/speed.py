"""fstc beside a plain transformers loop, then through the command. It resumes where it stopped.

python -m benchmarks.speed DATA
"""

import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import torch

from benchmarks.data import RESULTS, Split, append_result, stored_results
from benchmarks.plain_loop import PlainLoop, Recipe
from benchmarks.timing import afresh, timed
from fstc_core import FewShotClassifier
from fstc_core.amlda.augmentation import make_candidates
from fstc_core.amlda.groundwork import lay_groundwork
from fstc_core.amlda.schedule import plan_epochs
from fstc_core.amlda.verbalizer import gains, word_means
from fstc_core.files.table import Table
from fstc_core.files.write import write_table
from fstc_core.lm.backbone import Backbone
from fstc_core.lm.device import BASE_BACKBONE, pick_device
from fstc_core.observer import Observer
from fstc_core.settings import Training
from fstc_core.task import Prompt
from fstc_core.text.templates import CONTENDERS

type Figures = dict[str, float]


@dataclass(frozen=True)
class Trial:
    shots: Split
    test: Split
    model: str
    device: str


def outcome(predicted: list[str], trial: Trial) -> Figures:
    accuracy = 100 * trial.test.scored(predicted)["accuracy"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    on_gpu = (
        {"peak GPU GB": torch.cuda.max_memory_reserved() / 1e9} if trial.device == "cuda" else {}
    )
    return {"accuracy %": accuracy, "peak GB": gigabytes, **on_gpu}


def with_fstc(trial: Trial) -> Figures:
    classifier = FewShotClassifier("amlda", model=trial.model, device=trial.device, verbose=False)
    stages: dict[str, float] = {}

    def note(stage: str, done: int, total: int) -> None:
        stages.setdefault(stage, time.perf_counter())

    _, fit = timed(lambda: classifier.fit_task(trial.shots.task(), Observer(note)))
    steps = time.perf_counter() - stages["Training"]
    predicted, predict = timed(lambda: classifier.predict(trial.test.texts).tolist())
    return {"fit s": fit, "steps s": steps, "predict s": predict, **outcome(predicted, trial)}


def write_recipe(trial: Trial) -> Recipe:
    shots, test, task = trial.shots, trial.test, trial.shots.task()
    ground = lay_groundwork(Backbone.load(trial.model, trial.device), task)
    lm, candidates = ground.backbone.lm, make_candidates(ground)
    token_weights = torch.zeros(len(task.classes), len(lm.output_matrix))
    for label, own in enumerate(ground.verbalizer):
        for word in own.words:
            ids = lm.vocabulary.token_ids(word.word)
            token_weights[label, ids] += word.weight / len(ids)
    means = word_means(lm, [own.words for own in ground.verbalizer])
    token_weights = gains(means) * (token_weights - token_weights.mean(0))
    tested = lm.encoder.encode([Prompt(ground.template, text) for text in test.texts])
    return Recipe(
        str(lm.folder),
        [Prompt(template, text) for template in CONTENDERS for text in shots.texts]
        + [candidate.prompt for candidate in candidates],
        [Prompt(ground.template, text) for text in shots.texts],
        task.labels,
        plan_epochs(ground, candidates, Training(), seed=0),
        token_weights,
        round(len(tested) / len(lm.batches(tested, lm.device.reading_padding))),
    )


def with_plain_loop(trial: Trial, recipe_file: Path) -> Figures:
    recipe: Recipe = torch.load(recipe_file, weights_only=False)
    loop, load = timed(lambda: PlainLoop(recipe, trial.device))
    _, frozen = timed(lambda: loop.read(recipe.frozen_prompts))
    classify, steps = timed(lambda: loop.train(Training()))
    prompts = [Prompt(recipe.examples[0].template, text) for text in trial.test.texts]
    labels, predict = timed(lambda: classify(prompts))
    names = trial.shots.task().names
    times = {"fit s": load + frozen + steps, "steps s": steps, "predict s": predict}
    return times | outcome([names[label] for label in labels], trial)


def save_recipe(trial: Trial, recipe_file: Path) -> None:
    torch.save(write_recipe(trial), recipe_file)


def with_command(trial: Trial, folder: Path) -> Figures:
    """Whole processes, so each pays for its imports and for loading the model."""
    for name, split in (("train", trial.shots), ("one", trial.test.head(1)), ("test", trial.test)):
        rows = [list(row) for row in zip(split.texts, split.labels, strict=True)]
        write_table(Table(name, ["text", "label"], rows), folder / f"{name}.csv")

    def seconds(arguments: str, *more: str) -> float:
        command = [sys.executable, "-m", "fstc_core", *arguments.split(), *more]
        run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        return timed(run)[1]

    device = f"--device {trial.device}"
    return {
        "help s": seconds("--help"),
        "fit s": seconds(f"fit train.csv --out model --method amlda {device} --model", trial.model),
        "predict one s": seconds(f"predict model one.csv --out out.csv {device}"),
        "predict s": seconds(f"predict model test.csv --out out.csv {device}"),
    }


def measure(trial: Trial) -> dict[str, Figures]:
    with TemporaryDirectory() as scratch:
        recipe_file = Path(scratch) / "recipe"
        afresh(save_recipe, trial, recipe_file)
        return {
            "fstc": afresh(with_fstc, trial),
            "plain loop": afresh(with_plain_loop, trial, recipe_file),
            "command": with_command(trial, Path(scratch)),
        }


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", multiple=True, default=("sst2", "ag_news"))
@click.option("--rows", default=1000, help="Test rows to predict.")
@click.option("--model", default=BASE_BACKBONE, help="A name, or a folder's full path.")
@click.option("--device", default="cpu")
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "speed.jsonl")
def main(
    data: Path, datasets: tuple[str, ...], rows: int, model: str, device: str, out: Path
) -> None:
    for dataset in datasets:
        setting = {"model": Path(model).name, "device": str(pick_device(device))}
        case = {"dataset": dataset, "rows": rows, **setting}
        if not any(case.items() <= result.items() for result in stored_results(out)):
            shots = Split.read(data / dataset / "train.csv").shots(seed=0)
            test = Split.read(data / dataset / "test.csv").head(rows)
            sides = measure(Trial(shots, test, model, device))
            rounded = {side: {k: round(v, 2) for k, v in sides[side].items()} for side in sides}
            append_result(out, case | rounded)
    for result in stored_results(out):
        ours, plain = result["fstc"], result["plain loop"]
        ratios = {k: round(plain[k] / ours[k], 1) for k in ("fit s", "steps s", "predict s")}
        click.echo(json.dumps(result | {"times as fast": ratios}, indent=1))


if __name__ == "__main__":
    main()
