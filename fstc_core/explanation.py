"""Which words of a text decided its class, found by leaving them out."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fstc_core.decision import Matrix

# The text is read once for each piece, so a long one is taken in phrases rather than words.
_WORDS_TO_READ = 3000
_FEWEST_PIECES = 12


@dataclass(frozen=True)
class Explanation:
    label: Any
    probabilities: dict[Any, float]
    pieces: list[tuple[str, float]]  # the text in order, with each piece's push towards the label
    label_words: list[tuple[str, float]]  # each one's part in the label's score, largest first


def piece_effects(
    text: str, label: int, scores: Callable[[Sequence[str]], Matrix]
) -> list[tuple[str, float]]:
    """How far the label's log-odds fall without each piece. The pieces join up to the text."""
    words = re.findall(r"\s*\S+\s*", text) or [text]
    size = math.ceil(len(words) / max(_FEWEST_PIECES, _WORDS_TO_READ // len(words)))
    pieces = ["".join(words[start : start + size]) for start in range(0, len(words), size)]
    without = ["".join(pieces[:index] + pieces[index + 1 :]) for index in range(len(pieces))]
    read = scores([text, *without])
    log_odds = read[:, label] - np.logaddexp.reduce(np.delete(read, label, axis=1), axis=1)
    return list(zip(pieces, (log_odds[0] - log_odds[1:]).tolist(), strict=True))
