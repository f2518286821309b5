"""Batches of similar length, so that little time goes on padding."""

from collections.abc import Sequence


def batches_by_length(lengths: Sequence[int], max_tokens: int, max_padding: int) -> list[list[int]]:
    """Indices in batches, longest first, so that running out of memory happens at the start.

    A batch holds at most `max_tokens` once padded, unless one text alone is longer, and at most
    `max_padding` tokens of padding: about what starting another batch would cost.
    """
    batches: list[list[int]] = []
    width = padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        padding += width - lengths[index]
        if not batches or (len(batches[-1]) + 1) * width > max_tokens or padding > max_padding:
            batches.append([])
            width, padding = lengths[index], 0
        batches[-1].append(index)
    return batches
