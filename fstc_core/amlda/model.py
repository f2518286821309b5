"""A trained AMLDA model: a tuned language model, a template and label words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from torch import Tensor

from fstc_core.amlda.head import TRAINED_SCALE, class_scores
from fstc_core.amlda.verbalizer import LabelWord, class_vectors, word_parts
from fstc_core.decision import Matrix
from fstc_core.lm.device import pick_device
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.scoring import Advance, scores_in_chunks
from fstc_core.model_folder import BACKBONE, HEAD
from fstc_core.progress import Progress, silent
from fstc_core.task import Prompt, Template
from fstc_core.text.prompts import Encoded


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
        def score(chunk: Sequence[str], advance: Advance) -> Tensor:
            states = self.lm.states(self._encode(chunk), advance)
            return class_scores(states, self._vectors, self.centre)

        return scores_in_chunks(texts, len(self.words), score, progress)

    def word_support(self, text: str, label: int) -> list[tuple[str, float]]:
        shift = self.lm.states(self._encode([text]))[0] - self.centre
        return word_parts(self.lm, self.words, label, TRAINED_SCALE * shift)

    def save(self, folder: Path) -> None:
        self.lm.save(folder / BACKBONE)
        save_file({"centre": self.centre.contiguous()}, folder / HEAD)

    def describe(self) -> dict[str, Any]:
        return {
            "networks": [self.lm.identity],
            "template": self.template.pattern,
            "words": [list(map(asdict, own)) for own in self.words],
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], device: str) -> AmldaModel:
        return cls(
            MaskedLM(folder / BACKBONE, pick_device(device), **manifest["networks"][0]),
            Template(manifest["template"]),
            tuple(tuple(LabelWord(**word) for word in own) for own in manifest["words"]),
            load_file(folder / HEAD)["centre"],
        )

    def _encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.lm.encoder.encode([Prompt(self.template, text) for text in texts])
