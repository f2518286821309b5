"""A masked language model, run as far as the state at its mask.

A word's logit is the dot product of that state with the word's row in the output matrix. So the
head runs at one position, and the 50,000-word projection only for those who ask for it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from transformers import AutoModelForMaskedLM

from fstc_core.lm.device import Device
from fstc_core.lm.network import Network, one_pass_at_a_time
from fstc_core.task import Prompt, Template
from fstc_core.text.prompts import Encoded, PromptEncoder
from fstc_core.text.vocabulary import Vocabulary


class MaskedLM(Network):
    _BUILDER = AutoModelForMaskedLM
    _KIND = "a masked language model"
    _ADVICE = "Choose a masked language model, such as roberta-base or bert-base-uncased."

    def __init__(self, folder: Path, device: Device, name: str, revision: str = "") -> None:
        super().__init__(folder, device, name, revision)
        self._decoder: nn.Linear = self._model.get_output_embeddings()
        self._decoder_name = next(
            path for path, module in self._model.named_modules() if module is self._decoder
        )
        self.encoder = PromptEncoder(
            self._tokenizer.backend_tokenizer, self._tokenizer.mask_token_id, self._max_tokens()
        )
        self._word_vectors: dict[str, Tensor] = {}  # training leaves the output matrix alone
        self._check_shortcut()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._tokenizer.backend_tokenizer)

    @property
    def width(self) -> int:
        return self.output_matrix.shape[1]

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
        if word not in self._word_vectors:
            ids = self.vocabulary.token_ids(word)
            if not ids or self._tokenizer.unk_token_id in ids:
                return torch.zeros(self.width)
            self._word_vectors[word] = self.output_matrix[ids].float().mean(0).cpu()
        return self._word_vectors[word]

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
        with one_pass_at_a_time:
            hooks = [base.register_forward_hook(keep_the_mask)]
            if alter_embeddings:
                embeddings = getattr(base, "embeddings", None) or base.get_input_embeddings()
                hooks.append(embeddings.register_forward_hook(lambda _, __, x: alter_embeddings(x)))
            self._model.set_submodule(self._decoder_name, nn.Identity())
            try:
                states: Tensor = self._run(self._padded(batch)).logits[:, 0]
            finally:
                self._model.set_submodule(self._decoder_name, self._decoder)
                for hook in hooks:
                    hook.remove()
        return states.float()

    def copy(self) -> Self:
        twin = super().copy()
        twin._decoder = twin._model.get_output_embeddings()
        return twin

    def _check_weights(self, missing: set[str], tokenizer: Any) -> None:
        if missing or tokenizer.mask_token_id is None:
            raise self._refusal("has no mask head, so it cannot fill in a word")

    def _check_shortcut(self) -> None:
        """Refuse the rare architecture whose head is not a last, plain projection."""
        probe = self.encoder.encode([Prompt(Template("{text} {mask}."), "It is")])

        @torch.no_grad()
        def compare() -> bool:
            whole = self._run(self._padded(probe)).logits[0, probe[0].mask_index]
            short = self.logits(self.forward(probe))[0]
            return bool((short - whole.float().cpu()).norm() <= 0.1 * short.norm())

        try:
            agrees = self.budget.retry(compare)
        except AttributeError, RuntimeError:
            agrees = False
        if not agrees:
            raise self._refusal("has a mask head of a kind that fstc cannot use")
