"""What every pretrained network here shares: batches, training, loading and saving."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, ClassVar, Self

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoTokenizer

from fstc_core.errors import FstcError
from fstc_core.lm.device import Device, TokenBudget
from fstc_core.text.batches import batches_by_length
from fstc_core.text.prompts import Encoded

transformers.logging.disable_progress_bar()

MAX_TOKENS = 512
_BATCHES_HELD = 2
# Not cuDNN's, which plans anew for each shape of batch, and hardly two of ours are alike.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# Hooks are put on a model for each pass, and the app's tabs share one model.
one_pass_at_a_time = threading.Lock()


class Network(ABC):
    """Turns each sequence of tokens into one vector, its state."""

    _BUILDER: ClassVar[Any]
    _KIND: ClassVar[str]
    _ADVICE: ClassVar[str]

    def __init__(self, folder: Path, device: Device, name: str, revision: str = "") -> None:
        self.folder, self.device, self.name, self.revision = folder, device, name, revision
        self._tokenizer, self._model = self._load(device.dtype)
        self.budget = TokenBudget(device)
        self.budget.retry(partial(self._model.to, device.name)).requires_grad_(False)

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """One batch's states in float32, on the device."""

    @abstractmethod
    def _check_weights(self, missing: set[str], tokenizer: Any) -> None:
        """transformers fills in missing weights at random, which would classify at random."""

    @property
    def identity(self) -> dict[str, str]:
        """The pretrained model that it is, or that it was tuned from."""
        return {"name": self.name, "revision": self.revision}

    @property
    def ran_out_of_memory(self) -> bool:
        return self.budget.tokens < self.device.batch_tokens

    def batches(self, encoded: Sequence[Encoded], max_padding: int) -> list[list[int]]:
        return batches_by_length(list(map(len, encoded)), self.budget.tokens, max_padding)

    def states(
        self, encoded: Sequence[Encoded], advance: Callable[[int], None] = lambda done: None
    ) -> Tensor:
        """[n, width], on the CPU. `advance` gets the count done."""

        def run() -> Tensor:
            states, done = torch.empty(len(encoded), self.width), 0
            for batch in self.batches(encoded, self.device.reading_padding):
                with torch.no_grad():
                    states[batch] = self.forward([encoded[index] for index in batch]).cpu()
                done += len(batch)
                advance(done)
            return states

        return self.budget.retry(run)

    def backward(self, encoded: Sequence[Encoded], loss_of: Callable[[Tensor], Tensor]) -> float:
        """Add the gradient of a loss that ties all the states together.

        Where their activations would not fit at once, the loss is taken on states read without a
        gradient, and each batch is read again to carry its own part back.
        """
        batches = self.batches(encoded, self.device.training_padding)
        fits = sum(map(len, encoded)) <= _BATCHES_HELD * self.budget.tokens
        with torch.set_grad_enabled(fits):
            read = torch.cat([self.forward([encoded[i] for i in batch]) for batch in batches])
        order = torch.tensor([index for batch in batches for index in batch])
        loss = loss_of(read.requires_grad_()[order.argsort()])
        torch.autograd.backward(loss)
        if not fits and read.grad is not None:
            for batch, part in zip(batches, read.grad.split(list(map(len, batches))), strict=True):
                torch.autograd.backward(self.forward([encoded[i] for i in batch]), part)
        return loss.item()

    def copy(self) -> Self:
        """One with weights of its own."""
        twin = copy.copy(self)
        twin.budget = TokenBudget(self.device)
        with one_pass_at_a_time:
            twin._model = twin.budget.retry(partial(copy.deepcopy, self._model))
        return twin

    def unfreeze(self) -> list[tuple[nn.Parameter, Tensor]]:
        """Make all but the word tables trainable. Each weight comes with its float32 original."""
        exact = self._model if self.device.dtype == torch.float32 else self._load(torch.float32)[1]
        originals = dict(exact.named_parameters())
        decoder = self._model.get_output_embeddings()
        frozen = set(map(id, decoder.parameters())) if decoder else set()
        return [
            (weight.requires_grad_(), originals[name].detach().to(self.device.name))
            for name, weight in self._model.named_parameters()
            if "embeddings" not in name and id(weight) not in frozen
        ]

    def freeze(self) -> None:
        self._model.requires_grad_(False).zero_grad()

    def save(self, folder: Path) -> None:
        with one_pass_at_a_time:
            self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _run(self, inputs: dict[str, Tensor]) -> Any:
        with sdpa_kernel(_ATTENTION_KERNELS):
            return self._model(**inputs)

    def _padded(self, batch: Sequence[Encoded]) -> dict[str, Tensor]:
        width = max(map(len, batch))
        padding = (self._tokenizer.pad_token_id or 0,)
        ids = torch.tensor([prompt.ids + padding * (width - len(prompt)) for prompt in batch])
        real = torch.arange(width) < torch.tensor([len(prompt) for prompt in batch])[:, None]
        device = self.device.name
        return {"input_ids": ids.to(device), "attention_mask": real.long().to(device)}

    def _max_tokens(self) -> int:
        positions = getattr(self._model.config, "max_position_embeddings", MAX_TOKENS)
        # RoBERTa and its kin count positions from the padding id, and so lose two.
        return int(min(MAX_TOKENS, self._tokenizer.model_max_length, positions - positions % 8))

    def _load(self, dtype: torch.dtype) -> tuple[Any, Any]:
        local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        verbosity = transformers.logging.get_verbosity()
        # transformers prints a table of unused and missing weights; the missing are handled here.
        transformers.logging.set_verbosity_error()
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.folder, **local)
            model, report = self._BUILDER.from_pretrained(
                self.folder, dtype=dtype, output_loading_info=True, **local
            )
        except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
            reason = str(error).partition("\n")[0]
            raise self._refusal(f"could not be loaded as {self._KIND} ({reason})") from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        self._check_weights(set(report["missing_keys"]), tokenizer)
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise self._refusal("has no fast tokenizer, which fstc needs")
        # Without its files, a tokenizer is built with the special tokens alone.
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise FstcError(
                f"{self.name!r} has no tokenizer files. Save its tokenizer into the folder."
            )
        return tokenizer, model.eval()

    def _refusal(self, reason: str) -> FstcError:
        return FstcError(f"{self.name!r} {reason}. {self._ADVICE}")
