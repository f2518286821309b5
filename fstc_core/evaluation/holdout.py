"""Which texts a run is scored on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from fstc_core.files.table import name_key
from fstc_core.task import Example, Task

HELD_OUT_SHARE = 0.3
MOST_HELD_OUT_PER_CLASS = 50
_FEWEST_TO_SPLIT = 3
_FOLDS = 3
_LIVE_TEXTS = 200


class Basis(StrEnum):
    TEST_FILE = "test texts"
    HELD_OUT = "held-out examples"
    TRAINING = "training examples"


@dataclass(frozen=True)
class Trial:
    """A task to train on, and examples to score the result on."""

    basis: Basis
    task: Task
    scored: tuple[Example, ...]


def live_sample(examples: Sequence[Example]) -> list[Example]:
    """Few enough to score again after every epoch or edit."""
    return random.Random(0).sample(examples, min(_LIVE_TEXTS, len(examples)))


def folds(task: Task) -> list[Trial]:
    """Trials that between them hold out every example once."""
    turns: dict[str, int] = {}
    for example in sorted(task.examples, key=lambda example: example.label):
        turns.setdefault(name_key(example.text), len(turns) % _FOLDS)
    trials = []
    for turn in sorted(set(turns.values())):
        held = tuple(e for e in task.examples if turns[name_key(e.text)] == turn)
        rest = tuple(e for e in task.examples if turns[name_key(e.text)] != turn)
        trials.append(Trial(Basis.HELD_OUT, replace(task, examples=rest), held))
    return trials


def plan_trial(task: Task, test: Sequence[Example], seed: int) -> Trial:
    """Held-out examples leave the task itself, so no label word or candidate can come from them."""
    trained = {name_key(example.text) for example in task.examples}
    if unseen := tuple(example for example in test if name_key(example.text) not in trained):
        return Trial(Basis.TEST_FILE, task, unseen)

    # Texts that differ only in case or spacing fall on the same side.
    by_class: list[set[str]] = [set() for _ in task.classes]
    for example in task.examples:
        by_class[example.label].add(name_key(example.text))
    rng, held = random.Random(seed), set[str]()
    for texts in by_class:
        if len(texts) >= _FEWEST_TO_SPLIT:
            count = min(round(len(texts) * HELD_OUT_SHARE), MOST_HELD_OUT_PER_CLASS)
            held.update(rng.sample(sorted(texts), count))
    rest = replace(task, examples=tuple(e for e in task.examples if name_key(e.text) not in held))
    if not held or set(rest.labels) != set(task.labels):
        return Trial(Basis.TRAINING, task, task.examples)
    return Trial(Basis.HELD_OUT, rest, tuple(e for e in task.examples if name_key(e.text) in held))
