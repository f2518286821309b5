"""Which prompts each training step sees, and how much each counts."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from fstc_core.amlda.augmentation import Candidate
from fstc_core.amlda.groundwork import Groundwork
from fstc_core.amlda.head import class_scores, entropy
from fstc_core.settings import Training
from fstc_core.task import Example, Prompt


@dataclass(eq=False)
class Sample:
    prompt: Prompt
    label: int
    weight: float
    centre: Tensor  # [width]
    entropy: float  # when it was last read


type Step = list[Sample]


def plan_epochs(
    ground: Groundwork, candidates: Sequence[Candidate], training: Training, seed: int
) -> list[list[Step]]:
    """Every example once an epoch. Every taught text once a run, and every approved candidate too,
    beside its source.

    A candidate carries its class's words. In steps of its own it teaches the model to copy them.
    """
    task, rng = ground.task, random.Random(seed)
    epochs = training.epochs_for(len(task.examples))
    originals = _samples(ground, task.examples, ground.states)
    taught = _samples(ground, ground.taught, ground.taught_states)
    taught = sorted(rng.sample(taught, len(taught)), key=lambda pair: pair[0].label)
    companions: dict[tuple[int, Example], list[Sample]] = defaultdict(list)
    for turn, candidate in enumerate(c for c in candidates if c.approved):
        companions[turn % epochs, candidate.source].append(
            Sample(
                candidate.prompt,
                candidate.source.label,
                training.augmented_weight,
                candidate.centre,
                candidate.entropy,
            )
        )

    plan = []
    for epoch in range(epochs):
        seen = [*rng.sample(originals, len(originals)), *taught[epoch::epochs]]
        steps: list[Step] = [[] for _ in range(math.ceil(len(seen) / training.batch_size))]
        # Dealt out class by class, so that no step leans towards one class.
        shuffled = sorted(seen, key=lambda pair: pair[0].label)
        for turn, (example, sample) in enumerate(shuffled):
            steps[turn % len(steps)] += [sample, *companions.pop((epoch, example), [])]
        plan.append(rng.sample(steps, len(steps)))
    return plan


def _samples(
    ground: Groundwork, examples: Sequence[Example], states: Tensor | None
) -> list[tuple[Example, Sample]]:
    if states is None:
        return []
    # Counts say nothing about the classes' true shares, so each class weighs the same.
    counts = Counter(example.label for example in examples)
    weights = {label: len(examples) / (len(counts) * count) for label, count in counts.items()}
    entropies = entropy(class_scores(states, ground.vectors, ground.centre)).tolist()
    return [
        (e, Sample(Prompt(ground.template, e.text), e.label, weights[e.label], ground.centre, h))
        for e, h in zip(examples, entropies, strict=True)
    ]
