"""Frozen pretrained models, loaded once, each with a cache of what it has read."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fstc_core.lm.cache import StateCache
from fstc_core.lm.device import Device, pick_device
from fstc_core.lm.download import locate
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.network import Network
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.lm.words import WordSpace
from fstc_core.progress import Progress, silent
from fstc_core.task import Prompt
from fstc_core.text.prompts import Encoded

# Raise it when the same text would get other tokens, so that older caches are passed over.
_CACHE_VERSION = 1
_MOST_IN_MEMORY = 30_000  # about 100 MB
_loading = threading.Lock()


class _Frozen[N: Network]:
    def __init__(self, lm: N, cache: StateCache) -> None:
        self.lm, self._cache = lm, cache
        self._known: dict[Prompt | str, bytes] = {}

    def unread[Item: (Prompt, str)](self, items: Sequence[Item]) -> list[Item]:
        """Those that would take a pass through the network."""
        keys = self._keys([item for item in items if item not in self._known])
        stored = self._cache.has(keys.values())
        return [item for item, key in keys.items() if key not in stored]

    def _keys[Item: (Prompt, str)](self, items: Sequence[Item]) -> dict[Item, bytes]:
        reader = f"{_CACHE_VERSION} {self.lm.revision} {self.lm.device.dtype}"
        return {item: hashlib.sha256(f"{reader} {item!a}".encode()).digest() for item in items}

    def _cached[Item: (Prompt, str)](
        self,
        items: Sequence[Item],
        encode: Callable[[list[Item]], list[Encoded]],
        progress: Progress,
        stage: str,
    ) -> Tensor:
        rows = list(map(self._known.get, items))
        keys = self._keys([item for item, row in zip(items, rows, strict=True) if row is None])
        stored = self._cache.get(keys.values())
        if new := [item for item, key in keys.items() if key not in stored]:
            progress(stage, 0, len(new))
            states = self.lm.states(encode(new), lambda done: progress(stage, done, len(new)))
            fresh = {keys[item]: s.tobytes() for item, s in zip(new, states.numpy(), strict=True)}
            self._cache.put(fresh)
            stored |= fresh
        self._known |= {item: stored[key] for item, key in keys.items()}
        found = (row or self._known[item] for item, row in zip(items, rows, strict=True))
        joined = np.frombuffer(bytearray().join(found), dtype=np.float32)
        if len(self._known) > _MOST_IN_MEMORY:
            self._known.clear()
        return torch.from_numpy(joined).view(len(items), self.lm.width)


class Backbone(_Frozen[MaskedLM]):
    @classmethod
    def load(
        cls,
        name: str | None = None,
        device: str = "auto",
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> Backbone:
        """Without a name, the largest RoBERTa that the device holds."""
        name = name or pick_device(device).default_backbone
        return cls(_load(MaskedLM, name, device, progress), StateCache(cache))

    @property
    def words(self) -> WordSpace:
        return _word_space(self.lm)

    def states(
        self, prompts: Sequence[Prompt], progress: Progress = silent, stage: str = "Reading"
    ) -> Tensor:
        """The state at each prompt's mask: [n, width]."""
        return self._cached(prompts, self.lm.encoder.encode, progress, stage)

    def top_words(self, prompt: Prompt, count: int) -> list[tuple[str, float]]:
        """The words that the model would put in the blank, with their probabilities."""
        top = self.words.probabilities(self.states([prompt]))[0].topk(count)
        words = [self.lm.vocabulary.words[index] for index in top.indices]
        return list(zip(words, top.values.tolist(), strict=True))


class SentenceBackbone(_Frozen[SentenceEncoder]):
    @classmethod
    def load(
        cls, name: str, device: str = "auto", cache: Path | None = None, progress: Progress = silent
    ) -> SentenceBackbone:
        return cls(_load(SentenceEncoder, name, device, progress), StateCache(cache))

    def states(
        self, texts: Sequence[str], progress: Progress = silent, stage: str = "Reading"
    ) -> Tensor:
        """Each text's vector, of length one: [n, width]."""
        return self._cached(texts, self.lm.encoder.encode_plain, progress, stage)


def _load[N: Network](kind: type[N], name: str, device: str, progress: Progress) -> N:
    chosen, folder = pick_device(device), locate(name, progress)
    revision = _revision(folder)
    if folder == Path(name).resolve():
        name = str(folder)  # so that it still means this folder from any other
    with _loading:
        network = _network(kind, folder, revision, chosen, name)
    assert isinstance(network, kind)
    return network


@lru_cache(maxsize=5)
def _network(
    kind: type[Network], folder: Path, revision: str, device: Device, name: str
) -> Network:
    return kind(folder, device, name, revision)


_word_space = lru_cache(maxsize=2)(WordSpace)


def _revision(folder: Path) -> str:
    """The hub's commit, or for a plain folder a digest that changes when its files do."""
    if folder.parent.name == "snapshots":
        return folder.name
    files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()]
    return hashlib.sha256(repr((str(folder), sorted(files))).encode()).hexdigest()[:40]
