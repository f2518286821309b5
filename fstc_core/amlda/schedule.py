"""Which prompts each training step sees, and how much each counts."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from fstc_core.amlda.augmentation import Candidate
from fstc_core.amlda.groundwork import Groundwork
from fstc_core.amlda.head import entropy
from fstc_core.settings import Training
from fstc_core.task import Example, Prompt


@dataclass(eq=False)
class Sample:
    prompt: Prompt
    label: int
    weight: float
    centre: Tensor  # [width]
    entropy: float  # when it was last read


Step = list[Sample]


def plan_epochs(
    ground: Groundwork, candidates: Sequence[Candidate], training: Training, seed: int
) -> list[list[Step]]:
    """Every example once an epoch, and every approved candidate once a run, beside its source.

    A candidate carries its class's words. In steps of its own it teaches the model to copy them.
    """
    task, rng = ground.task, random.Random(seed)
    epochs = training.epochs_for(len(task.examples))
    # A person's counts say nothing about the classes' true shares, so each class weighs the same.
    weights = [len(task.examples) / (len(task.classes) * count) for count in task.counts]
    originals = [
        (
            example,
            Sample(
                Prompt(ground.template, example.text),
                example.label,
                weights[example.label],
                ground.centre,
                h,
            ),
        )
        for example, h in zip(task.examples, entropy(ground.scores).tolist(), strict=True)
    ]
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
        steps: list[Step] = [[] for _ in range(math.ceil(len(originals) / training.batch_size))]
        # Dealt out class by class, so that no step leans towards one class.
        shuffled = sorted(rng.sample(originals, len(originals)), key=lambda pair: pair[0].label)
        for turn, (example, sample) in enumerate(shuffled):
            steps[turn % len(steps)] += [sample, *companions.pop((epoch, example), [])]
        plan.append(rng.sample(steps, len(steps)))
    return plan
