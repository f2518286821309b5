"""A sentence encoder: one vector a text, pooled as its sentence-transformers files say."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel

from fstc_core.lm.device import Device
from fstc_core.lm.download import POOLING_FILE
from fstc_core.lm.network import Network
from fstc_core.text.prompts import Encoded, PromptEncoder

_MODULES_FILE, _LENGTH_FILE = "modules.json", "sentence_bert_config.json"
_KNOWN_MODULES = {"Transformer", "Pooling", "Normalize"}


class SentenceEncoder(Network):
    """A model without those files, such as RoBERTa, gives the mean of its tokens."""

    _BUILDER = AutoModel
    _KIND = "a sentence encoder"
    _ADVICE = "Choose a sentence-transformers model, such as all-mpnet-base-v2."

    def __init__(self, folder: Path, device: Device, name: str, revision: str = "") -> None:
        super().__init__(folder, device, name, revision)
        modules = {module["type"].rpartition(".")[2] for module in self._read(_MODULES_FILE)}
        pooling = self._read(POOLING_FILE)
        # Older files have a flag for each mode, and newer ones name it.
        modes = [
            key.split("_")[2] for key in pooling if key.startswith("pooling_mode_") and pooling[key]
        ]
        self._pooling = pooling.get("pooling_mode", "+".join(modes) or "mean")
        if modules - _KNOWN_MODULES or self._pooling not in ("mean", "cls"):
            raise self._refusal("makes its vectors in a way that fstc does not know")
        trained_length = self._read(_LENGTH_FILE).get("max_seq_length") or self._max_tokens()
        # E5's model card asks for this before every text, and its files do not say so.
        prefix = "query: " if "e5" in Path(name).name.lower().split("-") else ""
        self.encoder = PromptEncoder(
            self._tokenizer.backend_tokenizer, None, min(trained_length, self._max_tokens()), prefix
        )

    @property
    def width(self) -> int:
        return int(self._model.config.hidden_size)

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """Each vector has length one."""
        inputs = self._padded(batch)
        tokens = self._run(inputs).last_hidden_state.float()
        if self._pooling == "cls":
            return normalize(tokens[:, 0], dim=1)
        return normalize((tokens * inputs["attention_mask"][..., None]).sum(1), dim=1)

    def save(self, folder: Path) -> None:
        super().save(folder)
        for file in (_MODULES_FILE, POOLING_FILE, _LENGTH_FILE):
            if (self.folder / file).is_file():
                (folder / file).parent.mkdir(exist_ok=True)
                shutil.copyfile(self.folder / file, folder / file)

    def _read(self, file: str) -> Any:
        path = self.folder / file
        return json.loads(path.read_bytes()) if path.is_file() else {}

    def _check_weights(self, missing: set[str], tokenizer: Any) -> None:
        if any("pooler" not in key for key in missing):
            raise self._refusal("lacks some of its weights")
