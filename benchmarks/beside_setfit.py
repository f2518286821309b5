"""SetFit, the instant model and CPCL in turn, each in a new process. It resumes where it stopped.

python -m benchmarks.beside_setfit DATA --setfit-python ENV/bin/python
"""

import json
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.data import (
    ENGLISH_SETS,
    RESULTS,
    TEST_ROWS,
    Split,
    append_result,
    is_stored,
    stored_results,
)
from benchmarks.timing import afresh, timed
from fstc_core import FewShotClassifier
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.views import Networks
from fstc_core.lm.device import BASE_BACKBONE
from fstc_core.lm.download import locate
from fstc_core.settings import BASE_ENCODER, CPCL_ENCODER, SMALL_ENCODER
from fstc_core.task import pool_sample

SHOTS = 8
# On the other sets only SetFit's accuracy is taken, so the machine need not be idle for them.
TIMED_SETS = ("ag_news", "sst2", "trec6", "tweeteval_emotion")
OUT = RESULTS / "beside_setfit.jsonl"


def with_setfit(python: Path, shots: Split, test: Split) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        job, result = Path(scratch) / "job.json", Path(scratch) / "result.json"
        job.write_text(json.dumps({**vars(shots), "test": test.texts}))
        script = Path(__file__).resolve().with_name("setfit_peer.py")
        subprocess.run([python.absolute(), script, job, result], cwd=scratch, check=True)
        figures: dict[str, Any] = json.loads(result.read_bytes())
    return test.scored(figures.pop("predicted")) | figures


def setfit_accuracy(python: Path, shots: Split, test: Split) -> dict[str, Any]:
    figures = with_setfit(python, shots, test)
    return {name: figures[name] for name in ("accuracy", "macro_f1")}


def with_fstc(method: str, shots: Split, test: Split) -> dict[str, Any]:
    """Like SetFit's, its fit includes loading the networks but not importing the libraries."""
    classifier = FewShotClassifier(method, device="cpu", verbose=False)
    _, fit = timed(lambda: classifier.fit(shots.texts, shots.labels))
    predicted, predict = timed(lambda: classifier.predict(test.texts).tolist())
    return test.scored(predicted) | {"fit s": fit, "predict s": predict}


def refit(train: Split) -> dict[str, Any]:
    """After one more label each time, with a full pool that has been read."""
    shots, networks = train.shots(0, SHOTS + 3).task(), Networks(device="cpu")
    task = replace(shots, pool=pool_sample(train.texts, shots.texts))
    fit_instant(networks, task)
    tasks = [replace(task, examples=task.examples[:count]) for count in range(-9, 0)]
    for each in tasks:
        fit_instant(networks, each)  # a new template would have to read the pool
    seconds = [timed(partial(fit_instant, networks, each))[1] for each in tasks]
    return {"pool": len(task.pool), "refit ms": 1000 * median(seconds)}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--setfit-python", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--dataset", "datasets", multiple=True, default=ENGLISH_SETS)
@click.option("--out", type=click.Path(path_type=Path), default=OUT)
def main(data: Path, setfit_python: Path, datasets: tuple[str, ...], out: Path) -> None:
    for name in (BASE_BACKBONE, SMALL_ENCODER, BASE_ENCODER, CPCL_ENCODER):
        locate(name)
    for dataset in datasets:
        train = Split.read(data / dataset / "train.csv")
        shots, test = train.shots(0, SHOTS), Split.read(data / dataset / "test.csv").head(TEST_ROWS)
        peer = with_setfit if dataset in TIMED_SETS else setfit_accuracy
        sides: dict[str, tuple[Any, ...]] = {"setfit": (peer, setfit_python, shots, test)}
        if dataset in TIMED_SETS:
            sides |= {method: (with_fstc, method, shots, test) for method in ("instant", "cpcl")}
        if dataset == "ag_news":
            sides["refit"] = (refit, train)
        for method, work in sides.items():
            case = {"dataset": dataset, "method": method}
            if not is_stored(out, case):
                append_result(out, case | {k: round(v, 4) for k, v in afresh(*work).items()})
    for result in stored_results(out):
        click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
