"""A CPCL model: a tuned sentence encoder and one stored prototype a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from fstc_core.cpcl.losses import class_scores
from fstc_core.cpcl.prototypes import Joiner, conceptual_prototypes
from fstc_core.decision import Matrix
from fstc_core.lm.device import pick_device
from fstc_core.lm.scoring import Advance, scores_in_chunks
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.model_folder import ENCODER, HEAD
from fstc_core.progress import Progress, silent
from fstc_core.task import Task
from fstc_core.text.concepts import concept_texts

TOP_K = 4
MOST_QUERIES = 200


@dataclass(frozen=True)
class Layout:
    """The vectors that the prototypes were made from, for showing."""

    examples: Tensor  # [examples, width]
    weights: Tensor  # each one's share of its class's instance prototype
    pool: Tensor  # the first of the pool, [texts, width]


@dataclass(frozen=True)
class CpclModel:
    lm: SentenceEncoder
    joiner: Joiner
    prototypes: Tensor  # [classes, width]
    layout: Layout | None = None  # not saved

    @classmethod
    @torch.no_grad()
    def for_task(
        cls, lm: SentenceEncoder, joiner: Joiner, task: Task, progress: Progress = silent
    ) -> CpclModel:
        """The queries of Eq 13 are fixed here, so that no answer depends on another text."""
        prompts = concept_texts(task.classes, task.concepts)
        groups = [task.texts, task.pool[:MOST_QUERIES], [p for own in prompts for p in own]]
        encoded = lm.encoder.encode_plain([text for group in groups for text in group])
        vectors = lm.states(encoded, lambda done: progress("Making prototypes", done, len(encoded)))
        support, pool, concepts = vectors.to(lm.device.name).split(list(map(len, groups)))
        prototypes, weights = conceptual_prototypes(
            joiner,
            support,
            torch.tensor(task.labels, dtype=torch.long, device=lm.device.name),
            pool if len(pool) else support[:: 1 + len(support) // MOST_QUERIES],
            concepts.view(len(prompts), -1, lm.width),
            TOP_K,
        )
        return cls(lm, joiner, prototypes.cpu(), Layout(support.cpu(), weights.cpu(), pool.cpu()))

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Matrix:
        def score(chunk: Sequence[str], advance: Advance) -> Tensor:
            vectors = self.lm.states(self.lm.encoder.encode_plain(chunk), advance)
            return class_scores(vectors, self.prototypes)

        return scores_in_chunks(texts, len(self.prototypes), score, progress)

    def word_support(self, text: str, label: int) -> list[tuple[str, float]]:
        return []

    def describe(self) -> dict[str, Any]:
        return {"networks": [self.lm.identity], "template": None, "words": None}

    def save(self, folder: Path) -> None:
        self.lm.save(folder / ENCODER)
        joiner = {name: weight.cpu() for name, weight in self.joiner.state_dict().items()}
        save_file({"prototypes": self.prototypes.contiguous(), **joiner}, folder / HEAD)

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], device: str) -> CpclModel:
        lm = SentenceEncoder(folder / ENCODER, pick_device(device), **manifest["networks"][0])
        head, joiner = load_file(folder / HEAD), Joiner(lm.width)
        prototypes = head.pop("prototypes")
        joiner.load_state_dict(head)
        return cls(lm, joiner.to(lm.device.name), prototypes)
