"""A trained AMLDA model: a tuned language model, a template and label words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from fstc_core.amlda.head import TRAINED_SCALE, class_scores
from fstc_core.amlda.verbalizer import LabelWord, class_vectors, gains, word_means
from fstc_core.decision import Matrix
from fstc_core.lm.device import pick_device
from fstc_core.lm.masked import MaskedLM
from fstc_core.model_folder import BACKBONE, HEAD
from fstc_core.progress import Progress, silent
from fstc_core.task import Prompt, Template
from fstc_core.text.prompts import Encoded

# Enough to fill batches of equal length, and few enough that memory does not grow with the input.
_TEXTS_AT_ONCE = 4096


@dataclass(frozen=True)
class AmldaModel:
    lm: MaskedLM
    template: Template
    words: tuple[tuple[LabelWord, ...], ...]
    centre: Tensor

    @cached_property
    def _vectors(self) -> Tensor:
        return TRAINED_SCALE * class_vectors(self.lm, self.words)

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Matrix:
        """[texts, classes]"""
        scores = torch.empty(len(texts), len(self.words))
        for start in range(0, len(texts), _TEXTS_AT_ONCE):

            def advance(done: int, start: int = start) -> None:
                progress("Classifying", start + done, len(texts))

            chunk = slice(start, start + _TEXTS_AT_ONCE)
            states = self.lm.states(self._encode(texts[chunk]), advance)
            scores[chunk] = class_scores(states, self._vectors, self.centre)
        return scores.numpy()

    def word_support(self, text: str, label: int) -> list[tuple[str, float]]:
        """Each label word's part in the class's score for this text, largest first."""
        means = word_means(self.lm, self.words)
        shift = self.lm.states(self._encode([text]))[0] - self.centre
        shift, middle = TRAINED_SCALE * gains(means)[label] * shift, means.mean(0)
        parts = [
            (w.word, w.weight * float(shift @ (self.lm.word_vector(w.word) - middle)))
            for w in self.words[label]
        ]
        return sorted(parts, key=lambda part: -part[1])

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return what belongs in the manifest."""
        self.lm.save(folder / BACKBONE)
        save_file({"centre": self.centre.contiguous()}, folder / HEAD)
        return {
            "template": self.template.pattern,
            "words": [list(map(asdict, own)) for own in self.words],
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], device: str) -> "AmldaModel":
        return cls(
            MaskedLM(folder / BACKBONE, pick_device(device), str(folder)),
            Template(manifest["template"]),
            tuple(tuple(LabelWord(**word) for word in own) for own in manifest["words"]),
            load_file(folder / HEAD)["centre"],
        )

    def _encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.lm.encoder.encode([Prompt(self.template, text) for text in texts])
