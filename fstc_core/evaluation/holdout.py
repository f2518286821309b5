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
    SPOT_CHECK = "spot checks"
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


def folds(task: Task, count: int = _FOLDS) -> list[Trial]:
    """Trials that between them hold out every example once, unless its class rests on it alone."""
    keys, turns = [name_key(text) for text in task.texts], dict[str, int]()
    for _, key in sorted(zip(task.labels, keys, strict=True), key=lambda pair: pair[0]):
        turns.setdefault(key, len(turns) % count)
    trials = []
    for turn in sorted(set(turns.values())):
        pairs = [(e, turns[key] == turn) for e, key in zip(task.examples, keys, strict=True)]
        left = {e.label for e, is_due in pairs if not is_due}
        known = left | {label for label, spec in enumerate(task.classes) if spec.is_described}
        held = tuple(e for e, is_due in pairs if is_due and e.label in known)
        rest = tuple(e for e, is_due in pairs if not (is_due and e.label in known))
        if held:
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
