"""A fitted instant model: frozen networks, and one linear map from their states to scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from fstc_core import model_folder
from fstc_core.amlda.verbalizer import LabelWord, word_parts
from fstc_core.decision import Matrix, probabilities
from fstc_core.instant.views import MaskView, SentenceView, View
from fstc_core.lm.backbone import Backbone, SentenceBackbone
from fstc_core.lm.cache import StateCache
from fstc_core.lm.device import pick_device
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.scoring import Advance, scores_in_chunks
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.progress import Progress, silent
from fstc_core.task import Template


@dataclass(frozen=True)
class WordSignal:
    """What it takes to tell each label word's part in a score."""

    words: tuple[tuple[LabelWord, ...], ...]
    centre: Tensor
    gain: float


@dataclass(frozen=True)
class InstantModel:
    views: tuple[View, ...]  # a mask view, if there is one, comes first
    weight: Tensor  # [all views' widths, classes]
    bias: Tensor
    shares: dict[str, float]  # of each signal in the blend
    word_signal: WordSignal | None

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Matrix:
        def score(chunk: Sequence[str], advance: Advance) -> Tensor:
            states = []
            for place, view in enumerate(self.views):

                def share(done: int, before: int = place * len(chunk)) -> None:
                    advance((before + done) // len(self.views))

                states.append(view.read_uncached(chunk, share))
            return self.scores_of(states)

        return scores_in_chunks(texts, len(self.bias), score, progress)

    def cached_scores(self, texts: Sequence[str], progress: Progress = silent) -> Tensor:
        """For texts that are scored again after each refit."""
        return self.scores_of([view.read(texts, progress, "Reading texts") for view in self.views])

    def cached_probabilities(self, texts: Sequence[str]) -> Matrix:
        return probabilities(self.cached_scores(texts).numpy())

    def caching_in(self, file: Path) -> InstantModel:
        return replace(self, views=tuple(view.caching_in(file) for view in self.views))

    def scores_of(self, states: Sequence[Tensor]) -> Tensor:
        weights = self.weight.split([own.shape[1] for own in states])
        return sum(map(torch.matmul, states, weights, strict=True), self.bias)

    def word_support(self, text: str, label: int) -> list[tuple[str, float]]:
        view, signal = self.views[0], self.word_signal
        if not (signal and isinstance(view, MaskView)):
            return []
        shift = view.read_uncached([text], lambda done: None)[0] - signal.centre
        return word_parts(view.frozen.lm, signal.words, label, signal.gain * shift)

    def describe(self) -> dict[str, Any]:
        first, signal = self.views[0], self.word_signal
        return {
            "networks": [view.frozen.lm.identity for view in self.views],
            "template": first.template.pattern if isinstance(first, MaskView) else None,
            "words": signal and [list(map(asdict, own)) for own in signal.words],
            "word_gain": signal and signal.gain,
            "signals": self.shares,
        }

    def save(self, folder: Path) -> None:
        for view, name in zip(self.views, _folders(self.describe()), strict=True):
            view.frozen.lm.save(folder / name)
        head = {"weight": self.weight.contiguous(), "bias": self.bias}
        if self.word_signal:
            head["centre"] = self.word_signal.centre
        save_file(head, folder / model_folder.HEAD)

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], device: str) -> InstantModel:
        chosen, head = pick_device(device), load_file(folder / model_folder.HEAD)
        views: list[View] = []
        for name, identity in zip(_folders(manifest), manifest["networks"], strict=True):
            if name == model_folder.BACKBONE:
                backbone = Backbone(MaskedLM(folder / name, chosen, **identity), StateCache())
                views.append(MaskView(backbone, Template(manifest["template"])))
            else:
                encoder = SentenceEncoder(folder / name, chosen, **identity)
                views.append(SentenceView(SentenceBackbone(encoder, StateCache())))
        signal = None
        if manifest["words"]:
            words = tuple(tuple(LabelWord(**word) for word in own) for own in manifest["words"])
            signal = WordSignal(words, head["centre"], manifest["word_gain"])
        return cls(tuple(views), head["weight"], head["bias"], manifest["signals"], signal)


def _folders(facts: dict[str, Any]) -> list[str]:
    names = [model_folder.BACKBONE, model_folder.ENCODER, model_folder.SECOND_ENCODER]
    return names[facts["template"] is None :][: len(facts["networks"])]
