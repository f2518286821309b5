"""The model's picks against random ones, in a simulation. It resumes where it stopped.

python -m benchmarks.picking DATA
"""

from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.data import RESULTS, append_result, cache_option, is_stored, stored_results
from benchmarks.simulated import SETS, Session
from fstc_core.instant.views import Networks

STRATEGIES = ("random", "picked")
REFITS, POINTS = 40, 20


def curve(session: Session, strategy: str) -> dict[str, Any]:
    """Macro-F1 on the test rows, up to 200 labels, or 800 where there are many classes."""
    step, labels, scores = 20 if len(session.names) > 20 else 5, [], []
    session.label([])
    for refit in range(1, REFITS + 1):
        session.label(session.pool[:step] if strategy == "random" else session.live.pick(step))
        if refit % (REFITS // POINTS) == 0:
            predicted = session.live.probabilities(session.test.texts).argmax(1)
            labels.append(len(session.examples))
            scores.append(session.test.scored([session.names[p] for p in predicted])["macro_f1"])
    return {"labels": labels, "macro_f1": scores}


def summary(results: list[dict[str, Any]]) -> str:
    labels = np.array(results[0]["labels"])
    random, picked = (
        100 * np.array([r["macro_f1"] for r in results if r["strategy"] == strategy])
        for strategy in STRATEGIES
    )
    lines = [
        f"{labels[place]} labels: "
        + ", ".join(
            f"{name} {own[:, place].mean():.1f} ± {own[:, place].std(ddof=1):.1f}"
            for name, own in zip(STRATEGIES, (random, picked), strict=True)
        )
        for place in (POINTS // 4 - 1, POINTS // 2 - 1, POINTS - 1)
    ]
    random, picked = random.mean(0), picked.mean(0)
    # From where it stays above, so that one lucky point does not count.
    stays = np.minimum.accumulate(picked[::-1])[::-1] >= random.max()
    best, matched = labels[random.argmax()], labels[stays][:1].tolist()
    lines.append(
        f"random's best, {random.max():.1f} at {best} labels, is matched from {matched} on"
    )
    behind = {int(n): round(float(gap), 1) for n, gap in zip(labels, picked - random, strict=True)}
    lines.append(f"behind at { {n: gap for n, gap in behind.items() if gap < 0} }")
    return "\n  ".join([results[0]["dataset"], *lines])


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", "datasets", multiple=True, default=SETS)
@cache_option
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "picking.jsonl")
def main(data: Path, datasets: tuple[str, ...], cache: Path | None, out: Path) -> None:
    networks = Networks(cache=cache)
    for dataset in datasets:
        for seed, strategy in product(range(5), STRATEGIES):
            line = {"dataset": dataset, "strategy": strategy, "seed": seed}
            if not is_stored(out, line):
                session = Session.begin(data / dataset, seed, networks)
                append_result(out, line | curve(session, strategy))
        click.echo(summary([r for r in stored_results(out) if r["dataset"] == dataset]))


if __name__ == "__main__":
    main()
