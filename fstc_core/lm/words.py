"""A masked language model seen in whole words rather than tokens."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fstc_core.lm.masked import MaskedLM

# A refit asks again for every example, and each takes the whole vocabulary: about 130 kB.
_STATES_REMEMBERED = 256


class WordSpace:
    """Columns follow `lm.vocabulary.words`."""

    def __init__(self, lm: MaskedLM) -> None:
        self._lm = lm
        self._recent: dict[bytes, Tensor] = {}

    def probabilities(self, states: Tensor) -> Tensor:
        """Eq 1 for each word, its upper and lower case added up: [n, width] to [n, words]."""
        keys = [state.tobytes() for state in states.numpy()]
        known = self._recent
        if new := [row for row, key in enumerate(keys) if key not in known]:
            tokens, words = self._forms
            by_token = self._lm.logits(states[new]).softmax(1)[:, tokens]
            by_word = torch.zeros(len(new), len(self._lm.vocabulary.words))
            by_word.index_add_(1, words, by_token)
            known = known | {keys[row]: own for row, own in zip(new, by_word, strict=True)}
            self._recent = dict(list(known.items())[-_STATES_REMEMBERED:])
        return torch.stack([known[key] for key in keys])

    def likeness(self, vectors: Tensor, words: Tensor) -> Tensor:
        """The cosine of each vector with each of `words`, about all words' centre: [n, words]."""
        centre, directions = self._directions
        return normalize(vectors - centre, dim=1) @ directions[words].T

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
