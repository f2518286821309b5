"""Scoring any number of texts in bounded memory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fstc_core.progress import Progress

type Advance = Callable[[int], None]

# Enough to fill batches of equal length, and few enough that memory does not grow with the input.
_TEXTS_AT_ONCE = 4096


def scores_in_chunks(
    texts: Sequence[str],
    classes: int,
    score: Callable[[Sequence[str], Advance], Tensor],
    progress: Progress,
) -> NDArray[np.floating[Any]]:
    """[texts, classes]. `score` takes some texts, and something to tell how many it has done."""
    scores = torch.empty(len(texts), classes)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):

        def advance(done: int, start: int = start) -> None:
            progress("Classifying", start + done, len(texts))

        chunk = slice(start, start + _TEXTS_AT_ONCE)
        scores[chunk] = score(texts[chunk], advance)
    return scores.numpy()
