"""The frozen pretrained model that every step before training shares."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fstc_core.lm.cache import StateCache
from fstc_core.lm.device import Device, pick_device
from fstc_core.lm.download import locate
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.words import WordSpace
from fstc_core.progress import Progress, silent
from fstc_core.task import Prompt

_loading = threading.Lock()


class Backbone:
    """A frozen model, with a cache of the prompts that it has read."""

    def __init__(self, lm: MaskedLM, words: WordSpace, revision: str, cache: StateCache) -> None:
        self.lm, self.words, self.revision, self._cache = lm, words, revision, cache

    @classmethod
    def load(
        cls,
        name: str | None = None,
        device: str = "auto",
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> "Backbone":
        """Without a name, the largest RoBERTa that the device holds. Weights load only once."""
        chosen = pick_device(device)
        name = name or chosen.default_backbone
        folder = locate(name, progress)
        revision = _revision(folder)
        if folder == Path(name).resolve():
            name = str(folder)  # so that it still means this folder from any other
        with _loading:
            return cls(*_frozen(folder, revision, chosen, name), revision, StateCache(cache))

    def states(
        self, prompts: Sequence[Prompt], progress: Progress = silent, stage: str = "Reading"
    ) -> Tensor:
        """The state at each prompt's mask: [n, width]."""
        encoded = self.lm.encoder.encode(prompts)
        keys = [
            hashlib.sha256(repr((self.revision, self.lm.device.dtype, prompt)).encode()).digest()
            for prompt in encoded
        ]
        known = self._cache.get(keys)
        if new := {
            key: prompt for key, prompt in zip(keys, encoded, strict=True) if key not in known
        }:
            progress(stage, 0, len(new))
            states = self.lm.states(
                list(new.values()), lambda done: progress(stage, done, len(new))
            )
            fresh = {key: state.tobytes() for key, state in zip(new, states.numpy(), strict=True)}
            self._cache.put(fresh)
            known |= fresh
        joined = np.frombuffer(b"".join(known[key] for key in keys), dtype=np.float32)
        return torch.tensor(joined).view(len(keys), self.lm.output_matrix.shape[1])

    def top_words(self, prompt: Prompt, count: int) -> list[tuple[str, float]]:
        """The words that the model would put in the blank, with their probabilities."""
        top = self.words.probabilities(self.states([prompt]))[0].topk(count)
        words = [self.lm.vocabulary.words[index] for index in top.indices]
        return list(zip(words, top.values.tolist(), strict=True))


@lru_cache(maxsize=2)
def _frozen(folder: Path, revision: str, device: Device, name: str) -> tuple[MaskedLM, WordSpace]:
    lm = MaskedLM(folder, device, name)
    return lm, WordSpace(lm)


def _revision(folder: Path) -> str:
    """The hub's commit, or for a plain folder a digest that changes when its files do."""
    if folder.parent.name == "snapshots":
        return folder.name
    files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()]
    return hashlib.sha256(repr((str(folder), sorted(files))).encode()).hexdigest()[:40]
