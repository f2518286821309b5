"""Episodic training of a sentence encoder and the MLP that joins its prototypes."""

import copy
import math
import random
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from fstc_core.cpcl.episodes import Episode, draw_episodes
from fstc_core.cpcl.losses import contrastive_loss, instance_loss, squared_error, total_loss
from fstc_core.cpcl.model import TOP_K, CpclModel
from fstc_core.cpcl.prototypes import Joiner, conceptual_prototypes
from fstc_core.lm.optimiser import Optimiser, check_loss
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.observer import Observer, StepReport
from fstc_core.task import Example, Task

LEARNING_RATE = 5e-5
FEWEST_EPISODES, MOST_EPISODES, MOST_SOURCE_EPISODES = 8, 60, 300
_TEXTS_PER_EPISODE_EARNED = {"own": 2, "taught": 16}
_EPOCHS = 5  # how often a watcher is shown the model


def fit_cpcl(
    lm: SentenceEncoder,
    joiner: Joiner | None,
    task: Task,
    taught: Sequence[Example],
    episodes: int | None,
    seed: int,
    observer: Observer,
) -> CpclModel:
    """Given source tasks, it learns from them alone, and the task only gives the prototypes."""
    joiner = (copy.deepcopy(joiner) or Joiner(lm.width, seed)).to(lm.device.name)
    rng = random.Random(seed)
    streams = [draw_episodes(source, task.concepts, (), rng) for source in task.sources]
    if not streams and (task.examples or taught):
        streams = [draw_episodes(task, task.concepts, taught, rng)]
    steps = 0 if not streams else _episodes_for(task, taught) if episodes is None else episodes

    if observer.on_epoch:
        observer.on_epoch(0, CpclModel.for_task(lm, joiner, task, observer.progress))
    if steps:
        observer.progress("Training", 0, steps)
        lm = lm.copy()
        trainer, epochs = _Trainer(lm, joiner), min(_EPOCHS, steps)
        for step in range(1, steps + 1):
            rate = LEARNING_RATE * (1 - (step - 1) / steps)
            loss, parts = trainer.learn(next(rng.choice(streams)), rate)
            epoch = math.ceil(step * epochs / steps)
            if observer.on_step:
                observer.on_step(StepReport(step, steps, epoch, loss, parts, lm.ran_out_of_memory))
            observer.progress("Training", step, steps)
            if observer.on_epoch and step < steps and step == epoch * steps // epochs:
                observer.on_epoch(epoch, CpclModel.for_task(lm, joiner, task))
        lm.freeze()
    model = CpclModel.for_task(lm, joiner, task, observer.progress)
    if observer.on_epoch and steps:
        observer.on_epoch(epochs, model)
    return model


def _episodes_for(task: Task, taught: Sequence[Example]) -> int:
    per = _TEXTS_PER_EPISODE_EARNED
    own = sum(len(each.examples) for each in task.sources or [task])
    earned = max(FEWEST_EPISODES, own // per["own"] + len(taught) // per["taught"])
    return min(earned, MOST_SOURCE_EPISODES if task.sources else MOST_EPISODES)


class _Trainer:
    def __init__(self, lm: SentenceEncoder, joiner: Joiner) -> None:
        self._lm, self._joiner = lm, joiner
        self._optimiser = lm.budget.retry(partial(Optimiser, lm, list(joiner.parameters())))

    def learn(self, episode: Episode, learning_rate: float) -> tuple[float, dict[str, float]]:
        loss, parts = self._lm.budget.retry(partial(self._gradients, episode))
        check_loss(loss)
        self._optimiser.step(learning_rate)
        return loss, parts

    def _gradients(self, episode: Episode) -> tuple[float, dict[str, float]]:
        self._optimiser.zero_grad()
        texts = [example.text for example in (*episode.support, *episode.queries)]
        texts += [prompt for own in episode.prompts for prompt in own]
        parts: dict[str, Tensor] = {}

        def loss_of(vectors: Tensor) -> Tensor:
            parts.update(episode_losses(self._joiner, episode, vectors))
            return total_loss(parts)

        loss = self._lm.backward(self._lm.encoder.encode_plain(texts), loss_of)
        return loss, {name: part.item() for name, part in parts.items()}


def episode_losses(joiner: Joiner, episode: Episode, vectors: Tensor) -> dict[str, Tensor]:
    """`vectors` are those of the support, then the queries, then the prompts."""
    shots, size = len(episode.support), len(episode.support) + len(episode.queries)
    labels = torch.tensor(
        [example.label for example in (*episode.support, *episode.queries)], device=vectors.device
    )
    support, queries = vectors[:shots], vectors[shots:size]
    prompts = vectors[size:].view(len(episode.prompts), -1, vectors.shape[1])
    prototypes, _ = conceptual_prototypes(joiner, support, labels[:shots], queries, prompts, TOP_K)
    return {
        "Instance": instance_loss(support, labels[:shots], queries),
        "Contrastive": contrastive_loss(vectors[:size], labels, prototypes),
        "Squared error": squared_error(queries, labels[shots:], prototypes),
    }
