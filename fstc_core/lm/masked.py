"""A masked language model, run as far as the state at its mask.

A word's logit is the dot product of that state with the word's row in the output matrix. So the
head runs at one position, and the 50,000-word projection only for those who ask for it.
"""

import copy
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Self

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.functional import linear
from transformers import AutoModelForMaskedLM, AutoTokenizer, PreTrainedModel

from fstc_core.errors import FstcError
from fstc_core.lm.device import Device, TokenBudget
from fstc_core.task import Prompt, Template
from fstc_core.text.batches import batches_by_length
from fstc_core.text.prompts import Encoded, PromptEncoder
from fstc_core.text.vocabulary import Vocabulary

transformers.logging.disable_progress_bar()

MAX_TOKENS = 512
_ADVICE = "Choose a masked language model, such as roberta-base or bert-base-uncased."
# Hooks are put on a model for each pass, and the app's tabs share one model.
_one_pass_at_a_time = threading.Lock()


class MaskedLM:
    def __init__(self, folder: Path, device: Device, name: str) -> None:
        self.folder, self.device, self.name = folder, device, name
        self._tokenizer, self._model = _load(folder, device.dtype, name)
        self._model.to(device.name).requires_grad_(False)
        self._decoder: nn.Linear = self._model.get_output_embeddings()
        self._decoder_name = next(
            path for path, module in self._model.named_modules() if module is self._decoder
        )
        self.budget = TokenBudget(device)
        self.encoder = PromptEncoder(
            self._tokenizer.backend_tokenizer, self._tokenizer.mask_token_id, self._max_tokens()
        )
        self._check_shortcut()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._tokenizer.backend_tokenizer)

    @property
    def output_matrix(self) -> Tensor:
        return self._decoder.weight  # [tokens, width]

    def logits(self, states: Tensor, tokens: list[int] | slice = slice(None)) -> Tensor:
        """[n, width] to [n, tokens]."""
        rows, biases = self.output_matrix[tokens], self._decoder.bias
        return (
            linear(states.to(rows), rows, None if biases is None else biases[tokens]).float().cpu()
        )

    def word_vector(self, word: str) -> Tensor:
        """The row whose product with a state is the mean logit of the word's tokens."""
        ids = self.vocabulary.token_ids(word)
        if not ids or self._tokenizer.unk_token_id in ids:
            return torch.zeros(self.output_matrix.shape[1])
        return self.output_matrix[ids].float().mean(0).cpu()

    def batches(self, encoded: Sequence[Encoded], max_padding: int) -> list[list[int]]:
        return batches_by_length(list(map(len, encoded)), self.budget.tokens, max_padding)

    def states(
        self, encoded: Sequence[Encoded], advance: Callable[[int], None] = lambda done: None
    ) -> Tensor:
        """Each prompt's mask state, [n, width], on the CPU. `advance` gets the count done."""

        def run() -> Tensor:
            states, done = torch.empty(len(encoded), self.output_matrix.shape[1]), 0
            for batch in self.batches(encoded, self.device.reading_padding):
                with torch.no_grad():
                    states[batch] = self.forward([encoded[index] for index in batch]).cpu()
                done += len(batch)
                advance(done)
            return states

        return self.budget.retry(run)

    def forward(
        self, batch: Sequence[Encoded], alter_embeddings: Callable[[Tensor], Tensor] | None = None
    ) -> Tensor:
        """One batch's mask states in float32, optionally through altered embeddings."""
        rows = torch.arange(len(batch), device=self.device.name)
        masks = torch.tensor([prompt.mask_index for prompt in batch], device=self.device.name)

        def keep_the_mask(module: nn.Module, inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[rows, masks, None]

        # Each architecture names its head differently. Narrowing the encoder's output and lifting
        # out the last projection works without knowing the names.
        base = self._model.base_model
        with _one_pass_at_a_time:
            hooks = [base.register_forward_hook(keep_the_mask)]
            if alter_embeddings:
                embeddings = getattr(base, "embeddings", None) or base.get_input_embeddings()
                hooks.append(embeddings.register_forward_hook(lambda _, __, x: alter_embeddings(x)))
            self._model.set_submodule(self._decoder_name, nn.Identity())
            try:
                states: Tensor = self._model(**self._padded(batch)).logits[:, 0]
            finally:
                self._model.set_submodule(self._decoder_name, self._decoder)
                for hook in hooks:
                    hook.remove()
        return states.float()

    def copy(self) -> Self:
        """One with weights of its own."""
        twin = copy.copy(self)
        with _one_pass_at_a_time:
            twin._model = copy.deepcopy(self._model)
        twin._decoder, twin.budget = twin._model.get_output_embeddings(), TokenBudget(self.device)
        return twin

    def unfreeze(self) -> list[tuple[nn.Parameter, Tensor]]:
        """Make all but the word tables trainable. Each weight comes with its float32 original."""
        exact = self._model
        if self.device.dtype != torch.float32:
            exact = _load(self.folder, torch.float32, self.name)[1]
        originals = dict(exact.named_parameters())
        frozen = {id(weight) for weight in self._decoder.parameters()}
        return [
            (weight.requires_grad_(), originals[name].detach().to(self.device.name))
            for name, weight in self._model.named_parameters()
            if "embeddings" not in name and id(weight) not in frozen
        ]

    def freeze(self) -> None:
        self._model.requires_grad_(False).zero_grad()

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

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

    def _check_shortcut(self) -> None:
        """Refuse the rare architecture whose head is not a last, plain projection."""
        probe = self.encoder.encode([Prompt(Template("{text} {mask}."), "It is")])
        try:
            with torch.no_grad():
                whole = self._model(**self._padded(probe)).logits[0, probe[0].mask_index]
                short = self.logits(self.forward(probe))[0]
            agrees = (short - whole.float().cpu()).norm() <= 0.1 * short.norm()
        except (AttributeError, RuntimeError):
            agrees = False
        if not agrees:
            raise FstcError(
                f"The mask head of {self.name!r} is of a kind that fstc cannot use. {_ADVICE}"
            )


def _load(folder: Path, dtype: torch.dtype, name: str) -> tuple[Any, Any]:
    local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    verbosity = transformers.logging.get_verbosity()
    # transformers prints a table of unused and missing weights; the missing ones are handled here.
    transformers.logging.set_verbosity_error()
    try:
        model: PreTrainedModel
        tokenizer = AutoTokenizer.from_pretrained(folder, **local)
        model, report = AutoModelForMaskedLM.from_pretrained(
            folder, dtype=dtype, output_loading_info=True, **local
        )
    except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
        reason = str(error).partition("\n")[0]
        raise FstcError(
            f"{name!r} could not be loaded as a masked language model ({reason}). {_ADVICE}"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    # A model without a head is given a random one, which would classify at random.
    if report["missing_keys"] or tokenizer.mask_token_id is None:
        raise FstcError(f"{name!r} has no mask head, so it cannot fill in a word. {_ADVICE}")
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise FstcError(f"{name!r} has no fast tokenizer, which fstc needs. {_ADVICE}")
    # Without its files, a tokenizer is built with the special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise FstcError(f"{name!r} has no tokenizer files. Save its tokenizer into the folder.")
    return tokenizer, model.eval()
