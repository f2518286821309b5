"""AMLDA's work done the ordinary way: transformers in float32, the whole head, padded batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForMaskedLM, AutoTokenizer

from fstc_core.amlda.adversarial import bounded_epsilon, perturbation
from fstc_core.amlda.head import TRAINED_SCALE, balanced_centre, entropy
from fstc_core.amlda.schedule import Sample, Step
from fstc_core.lm.optimiser import WEIGHT_DECAY
from fstc_core.settings import Training
from fstc_core.task import MASK, Prompt


@dataclass(frozen=True)
class Recipe:
    """What fstc decided, so that the plain loop reads the same prompts and takes the same steps."""

    folder: str
    frozen_prompts: list[Prompt]
    examples: list[Prompt]
    labels: list[int]
    epochs: list[list[Step]]
    token_weights: Tensor  # [classes, tokens]
    batch_size: int  # for reading


class PlainLoop:
    def __init__(self, recipe: Recipe, device: str) -> None:
        self._recipe, self._device = recipe, device
        self._tokenizer: Any = AutoTokenizer.from_pretrained(recipe.folder)
        self._model: Any = AutoModelForMaskedLM.from_pretrained(recipe.folder, dtype=torch.float32)
        self._token_weights = recipe.token_weights.to(device)
        decoder = self._model.to(device).get_output_embeddings()
        self._frozen_rows = self._token_weights @ decoder.weight.detach()
        self._frozen_biases = self._token_weights @ decoder.bias.detach()

    @torch.no_grad()
    def read(self, prompts: Sequence[Prompt]) -> Tensor:
        size = self._recipe.batch_size
        starts = range(0, len(prompts), size)
        return torch.cat([self._scores(prompts[start : start + size]) for start in starts]).cpu()

    def train(self, training: Training) -> Callable[[Sequence[Prompt]], list[int]]:
        optimiser = torch.optim.AdamW(self._model.parameters(), weight_decay=WEIGHT_DECAY)
        steps, done = sum(map(len, self._recipe.epochs)), 0
        for epoch in self._recipe.epochs:
            mean_entropy = fmean(sample.entropy for step in epoch for sample in step)
            for step in epoch:
                optimiser.param_groups[0]["lr"] = training.learning_rate * (1 - done / steps)
                optimiser.zero_grad()
                self._gradients(step, mean_entropy, training)
                optimiser.step()
                done += 1
        labels = torch.tensor(self._recipe.labels)
        centre = balanced_centre(self.read(self._recipe.examples), labels)
        return lambda prompts: (self.read(prompts) - centre).argmax(1).tolist()

    def _gradients(self, step: list[Sample], mean_entropy: float, training: Training) -> None:
        labels = torch.tensor([sample.label for sample in step], device=self._device)
        weights = torch.tensor([sample.weight for sample in step], device=self._device)
        centres = torch.stack([sample.centre for sample in step]).to(self._device)
        offsets = centres @ self._frozen_rows.T + self._frozen_biases

        def loss_through(hook: Callable[[Tensor], Tensor | None]) -> tuple[Tensor, Tensor]:
            embeddings = self._model.base_model.embeddings
            with embeddings.register_forward_hook(lambda _, __, output: hook(output)):
                scores = self._scores([sample.prompt for sample in step]) - offsets
            losses = cross_entropy(TRAINED_SCALE * scores, labels, reduction="none")
            return losses @ weights / weights.sum(), scores.detach()

        outputs: list[Tensor] = []
        clean, scores = loss_through(outputs.append)
        outputs[0].retain_grad()
        torch.autograd.backward(clean)
        entropies = entropy(scores)
        for sample, value in zip(step, entropies.tolist(), strict=True):
            sample.entropy = value
        assert outputs[0].grad is not None
        epsilons = bounded_epsilon(entropies, mean_entropy, training.epsilon)
        push = perturbation(outputs[0].grad, epsilons)
        adversarial, _ = loss_through(lambda output: output + push)
        torch.autograd.backward(training.adversarial_weight * adversarial)

    def _scores(self, prompts: Sequence[Prompt]) -> Tensor:
        mask = self._tokenizer.mask_token
        texts = [
            " ".join("".join(mask if part == MASK else s for part, s in prompt.pieces).split())
            for prompt in prompts
        ]
        inputs = self._tokenizer(texts, padding=True, return_tensors="pt").to(self._device)
        logits: Tensor = self._model(**inputs).logits
        at_mask: Tensor = logits[inputs.input_ids == self._tokenizer.mask_token_id]
        return at_mask @ self._token_weights.T
