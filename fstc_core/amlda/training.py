"""AMLDA from end to end: groundwork, augmentation, then adversarial prompt tuning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from fstc_core.amlda.adversarial import EPSILON, composite_loss, perturbation
from fstc_core.amlda.augmentation import make_candidates
from fstc_core.amlda.groundwork import Groundwork, lay_groundwork
from fstc_core.amlda.head import TRAINED_SCALE, balanced_centre, class_scores, entropy
from fstc_core.amlda.model import AmldaModel
from fstc_core.amlda.schedule import Step, plan_epochs
from fstc_core.lm.backbone import Backbone
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.optimiser import Optimiser, check_loss
from fstc_core.observer import Observer, StepReport
from fstc_core.settings import Training
from fstc_core.task import Example, Prompt, Task

_CENTRE_EXAMPLES_PER_CLASS = 50


def fit_amlda(
    backbone: Backbone,
    task: Task,
    training: Training,
    seed: int,
    observer: Observer,
    taught: Sequence[Example] = (),
) -> AmldaModel:
    """`taught` are texts of the pool, with the labels that another model gave them."""
    ground = lay_groundwork(backbone, task, observer.progress)
    candidates = make_candidates(ground, observer.progress) if training.augment else []
    if taught:
        ground = ground.with_taught(taught, observer.progress)
    return train(ground, plan_epochs(ground, candidates, training, seed), training, observer)


def train(
    ground: Groundwork, epochs: Sequence[Sequence[Step]], training: Training, observer: Observer
) -> AmldaModel:
    """Dropout stays off, so that the clean and the adversarial pass differ only by the push."""
    model = _model(ground, ground.backbone.lm, ground.centre)
    if observer.on_epoch:
        observer.on_epoch(0, model)
    steps, done = sum(map(len, epochs)), 0
    observer.progress("Training", done, steps)
    lm = ground.backbone.lm.copy()
    trainer = _Trainer(lm, ground.vectors, training)

    for number, epoch in enumerate(epochs, 1):
        mean_entropy = fmean(sample.entropy for step in epoch for sample in step)
        for step in epoch:
            losses = trainer.learn(step, mean_entropy, training.learning_rate * (1 - done / steps))
            done += 1
            if observer.on_step:
                parts = {"Clean": losses.clean}
                if training.adversarial:
                    parts["Adversarial"] = losses.adversarial
                total = composite_loss(
                    losses.clean, losses.adversarial, training.adversarial_weight
                )
                observer.on_step(
                    StepReport(
                        done, steps, number, total, parts, lm.ran_out_of_memory, losses.epsilons
                    )
                )
            observer.progress("Training", done, steps)
        if observer.on_epoch or number == len(epochs):
            model = _model(ground, lm, _fresh_centre(ground, lm))
        if observer.on_epoch:
            observer.on_epoch(number, model)
    lm.freeze()
    return model


def _model(ground: Groundwork, lm: MaskedLM, centre: Tensor) -> AmldaModel:
    return AmldaModel(lm, ground.template, tuple(own.words for own in ground.verbalizer), centre)


def _fresh_centre(ground: Groundwork, lm: MaskedLM) -> Tensor:
    """Training shifts all scores together, by enough to cost points if the centre stayed put."""
    examples = [*ground.task.first(_CENTRE_EXAMPLES_PER_CLASS), *ground.taught]
    states = lm.states(lm.encoder.encode([Prompt(ground.template, e.text) for e in examples]))
    return balanced_centre(states, torch.tensor([example.label for example in examples]))


@dataclass
class _Losses:
    clean: float = 0.0
    adversarial: float = 0.0
    epsilons: list[float] = field(default_factory=list)


class _Trainer:
    """A step is read in batches of similar length, whose gradients add up to the step's own."""

    def __init__(self, lm: MaskedLM, vectors: Tensor, training: Training) -> None:
        self._lm, self._training = lm, training
        self._vectors = vectors.to(lm.device.name)
        self._optimiser = lm.budget.retry(partial(Optimiser, lm))

    def learn(self, step: Step, mean_entropy: float, learning_rate: float) -> _Losses:
        losses = self._lm.budget.retry(partial(self._gradients, step, mean_entropy))
        check_loss(losses.clean + losses.adversarial)
        self._optimiser.step(learning_rate)
        return losses

    def _gradients(self, step: Step, mean_entropy: float) -> _Losses:
        self._optimiser.zero_grad()
        losses, total_weight = _Losses(), sum(sample.weight for sample in step)
        encoded = self._lm.encoder.encode([sample.prompt for sample in step])
        for batch in self._lm.batches(encoded, self._lm.device.training_padding):
            self._add_batch([step[index] for index in batch], total_weight, mean_entropy, losses)
        return losses

    def _add_batch(
        self, batch: Step, total_weight: float, mean_entropy: float, losses: _Losses
    ) -> None:
        lm, training, device = self._lm, self._training, self._lm.device.name
        encoded = lm.encoder.encode([sample.prompt for sample in batch])
        labels = torch.tensor([sample.label for sample in batch], device=device)
        weights = torch.tensor([sample.weight / total_weight for sample in batch], device=device)
        centres = torch.stack([sample.centre for sample in batch]).to(device)

        def read(alter: Callable[[Tensor], Tensor] | None) -> tuple[Tensor, Tensor]:
            scores = class_scores(lm.forward(encoded, alter), self._vectors, centres)
            return scores.detach(), cross_entropy(
                TRAINED_SCALE * scores, labels, reduction="none"
            ) @ weights

        embeddings: list[Tensor] = []

        def watch(output: Tensor) -> Tensor:
            embeddings.append(output.detach().requires_grad_())
            return embeddings[0]

        # One backward pass gives both the weights' gradient and the direction of the attack.
        scores, clean = read(watch if training.adversarial else None)
        torch.autograd.backward(clean)
        losses.clean += clean.item()
        entropies = entropy(scores)
        for sample, value in zip(batch, entropies.tolist(), strict=True):
            sample.entropy = value
        if embeddings and (gradient := embeddings[0].grad) is not None:
            epsilons = EPSILON[training.epsilon_form](entropies, mean_entropy, training.epsilon)
            push = perturbation(gradient.float(), epsilons)
            _, adversarial = read(lambda output: (output + push).to(output.dtype))
            torch.autograd.backward(training.adversarial_weight * adversarial)
            losses.adversarial += adversarial.item()
            losses.epsilons += epsilons.tolist()
