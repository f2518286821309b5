"""A masked language model seen in whole words rather than tokens."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fstc_core.lm.masked import MaskedLM


class WordSpace:
    """Columns follow `lm.vocabulary.words`."""

    def __init__(self, lm: MaskedLM) -> None:
        self._lm = lm

    def probabilities(self, states: Tensor) -> Tensor:
        """Eq 1 for each word, its upper and lower case added up: [n, width] to [n, words]."""
        tokens, words = self._forms
        by_token = self._lm.logits(states).softmax(1)[:, tokens]
        return torch.zeros(len(states), len(self._lm.vocabulary.words)).index_add_(
            1, words, by_token
        )

    def likeness(self, vectors: Tensor) -> Tensor:
        """The cosine of each vector with each word, about the words' centre: [n, words]."""
        centre, directions = self._directions
        return normalize(vectors - centre, dim=1) @ directions.T

    @cached_property
    def _forms(self) -> tuple[Tensor, Tensor]:
        """Every token that is a whole word, and which word it is."""
        forms = self._lm.vocabulary.forms.values()
        pairs = torch.tensor([(id_, word) for word, ids in enumerate(forms) for id_ in ids])
        return pairs[:, 0], pairs[:, 1]

    @cached_property
    def _directions(self) -> tuple[Tensor, Tensor]:
        tokens, words = self._forms
        rows = self._lm.output_matrix.cpu()[tokens].float()
        sums = torch.zeros(len(self._lm.vocabulary.words), rows.shape[1]).index_add_(0, words, rows)
        vectors = sums / torch.bincount(words)[:, None]
        centre = vectors.mean(0)
        return centre, normalize(vectors - centre, dim=1)
