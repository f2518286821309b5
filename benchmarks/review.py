"""Whether the Review page tells the truth, in a simulation. It resumes where it stopped.

python -m benchmarks.review DATA
"""

import random
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import mean, stdev

import click
import numpy as np
from sklearn.metrics import confusion_matrix

from benchmarks.data import RESULTS, append_result, cache_option, is_stored, stored_results
from benchmarks.simulated import SETS, Session
from fstc_core.evaluation import audit
from fstc_core.evaluation.holdout import folds
from fstc_core.evaluation.intervals import Estimate, quality
from fstc_core.evaluation.shares import NONE, Rows, class_shares
from fstc_core.instant.views import Networks

CHECKS, DRAWS = (30, 100), 200
LABELS, FLIPPED, LOOKED_AT = 200, 20, 20


def coverage(session: Session, seed: int) -> dict[str, float]:
    """The test rows stand for the pool. How often does an interval hold their figure?"""
    classes, rng = len(session.names), np.random.default_rng(seed)
    session.label(session.pool[: max(40, 4 * classes)])
    chances = session.live.probabilities(session.test.texts)
    truth, predicted = (
        np.array(list(map(session.names.index, session.test.labels))),
        chances.argmax(1),
    )
    whole = quality(confusion_matrix(truth, predicted, labels=range(classes)))
    # A group in which the first class is about three times as common as elsewhere.
    group = rng.random(len(truth)) < np.where(truth == 0, 0.5, 0.15)
    held = defaultdict(list)

    def holds(estimate: Estimate | None, value: float) -> bool:
        return estimate is not None and estimate.low <= value <= estimate.high

    for count, _ in product(CHECKS, range(DRAWS)):
        drawn = rng.permutation(len(truth)) < count
        found = quality(confusion_matrix(truth[drawn], predicted[drawn], labels=range(classes)))
        for name in ("accuracy", "macro_f1", "kappa"):
            held[f"{name}, {count}"].append(holds(getattr(found, name), getattr(whole, name).value))
        rows = Rows(np.where(drawn, truth, NONE), drawn, predicted, chances.max(1))
        for name, own, shares in (
            ("shares", truth, class_shares(rows, classes)),
            (
                "group's shares",
                truth[group],
                class_shares(rows.only(group), classes, rows.only(~group)),
            ),
        ):
            true_shares = np.bincount(own, minlength=classes) / len(own)
            held[f"{name}, {count}"] += map(holds, shares or (), true_shares, strict=True)
    return {name: round(float(np.mean(own)), 4) for name, own in held.items()}


def flipped_found(session: Session, seed: int) -> dict[str, float]:
    rng, classes, texts = random.Random(seed), len(session.names), session.pool[:LABELS]
    flipped = rng.sample(texts, FLIPPED)
    for text in flipped:
        session.truth[text] = (session.truth[text] + rng.randrange(1, classes)) % classes
    session.label(texts)
    suspects = audit.suspects(audit.outcomes(session.live, folds(session.live.task, audit.FOLDS)))
    return {"flipped": sum(e.text in flipped for e in suspects[:LOOKED_AT]) / LOOKED_AT}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", multiple=True, default=SETS)
@cache_option
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "review.jsonl")
def main(data: Path, datasets: tuple[str, ...], cache: Path | None, out: Path) -> None:
    networks = Networks(cache=cache)
    flips = [(name, flipped_found) for name in datasets if name == "ag_news"]
    for dataset, measure in (*flips, *((name, coverage) for name in datasets)):
        case = {"dataset": dataset, "measure": measure.__name__}
        for seed in range(5):
            if not is_stored(out, line := case | {"seed": seed}):
                session = Session.begin(data / dataset, seed, networks)
                append_result(out, line | {"figures": measure(session, seed)})
        results = [r["figures"] for r in stored_results(out) if case.items() <= r.items()]
        for name in results[0]:
            values = [100 * figures[name] for figures in results]
            click.echo(f"{dataset}, {name}: {mean(values):.0f} ± {stdev(values):.0f}")


if __name__ == "__main__":
    main()
