"""LES: keeps the candidates that the frozen model gets right and is surest of."""

from collections import Counter
from collections.abc import Hashable, Sequence
from enum import StrEnum


class Verdict(StrEnum):
    KEPT = "Kept"
    OTHER_CLASS = "Dropped: predicted as another class"
    NOT_SUREST = "Dropped: its source has surer candidates"
    UNBALANCED = "Dropped to keep the classes balanced"


def select(
    sources: Sequence[Hashable],
    labels: Sequence[int],
    predicted: Sequence[int],
    entropies: Sequence[float],
    kept_per_source: int,
) -> list[Verdict]:
    """A verdict for each candidate. The sequences run in parallel."""
    verdicts = [Verdict.OTHER_CLASS] * len(sources)
    places: dict[int, int] = {}
    seen: Counter[Hashable] = Counter()
    for index in sorted(range(len(sources)), key=lambda index: entropies[index]):
        if predicted[index] == labels[index]:
            seen[sources[index]] += 1
            verdicts[index] = Verdict.NOT_SUREST
            if seen[sources[index]] <= kept_per_source:
                places[index] = seen[sources[index]]

    # Each class keeps as many as the one with fewest, every source's best before any second best.
    # A class with none does not count, or one misread class would switch augmentation off.
    quota = min(Counter(labels[index] for index in places).values(), default=0)
    kept: Counter[int] = Counter()
    for index in sorted(places, key=lambda index: places[index]):
        kept[labels[index]] += 1
        verdicts[index] = Verdict.KEPT if kept[labels[index]] <= quota else Verdict.UNBALANCED
    return verdicts
