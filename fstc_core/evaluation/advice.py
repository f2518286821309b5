"""What to do next, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from fstc_core.errors import listed
from fstc_core.evaluation.intervals import proportion, quality

_ENOUGH_EXAMPLES = 5
_LEAST_MIX_UPS, _OVERLAP_SHARE = 4, 0.2
_SMALL_GAIN = 0.03
_FEWEST_TO_JUDGE = 30
_MOST_NAMED = 3


@dataclass(frozen=True)
class CurvePoint:
    examples: int
    right: list[bool]  # for the same texts at every point

    @property
    def accuracy(self) -> float:
        return sum(self.right) / len(self.right)


def advice(
    names: Sequence[str],
    counts: Sequence[int],
    confusion: Sequence[Sequence[int]],
    curve: Sequence[CurvePoint],
) -> list[str]:
    """`counts` are each class's examples. Overlaps and weak classes come worst first."""
    said = []
    if few := [name for name, count in zip(names, counts, strict=True) if count < _ENOUGH_EXAMPLES]:
        said.append(f"Label more of {listed(few, _MOST_NAMED)}: five of each is a fair start.")
    if any(map(any, confusion)):
        found = quality(confusion)
        weak = sorted(
            (recall.value, name)
            for name, recall in zip(names, found.recall, strict=True)
            if recall and recall.high < found.accuracy.value and name not in few
        )
        said += [
            f"Label more of {name!r}: the model finds only {recall:.0%} of its texts."
            for recall, name in weak[:_MOST_NAMED]
        ]
        said += _overlaps(names, confusion)
    return said + _trend(curve)


def _overlaps(names: Sequence[str], confusion: Sequence[Sequence[int]]) -> list[str]:
    sizes, pairs = list(map(sum, confusion)), []
    for a, b in combinations(range(len(names)), 2):
        mixed, both = confusion[a][b] + confusion[b][a], sizes[a] + sizes[b]
        if mixed >= max(_LEAST_MIX_UPS, _OVERLAP_SHARE * both):
            pairs.append((mixed, both, names[a], names[b]))
    return [
        f"{a!r} and {b!r} overlap: {mixed} of their {both} texts are taken for the other. "
        "Read those in the matrix, then describe the two more sharply, or merge them."
        for mixed, both, a, b in sorted(pairs, reverse=True)[:_MOST_NAMED]
    ]


def _trend(curve: Sequence[CurvePoint]) -> list[str]:
    """Labels have stopped helping only if even the interval's top shows little gain."""
    if len(curve) < 2 or len(curve[-1].right) < _FEWEST_TO_JUDGE:
        return []
    before, now = curve[-2:]
    pairs = list(zip(before.right, now.right, strict=True))
    won, lost = pairs.count((False, True)), pairs.count((True, False))
    step = f"going from {before.examples:,} to {now.examples:,} examples"
    change = f"{100 * (won - lost) / len(pairs):+.0f} points"
    if won and proportion(won, won + lost).low > 0.5:
        return [f"More labels still help: {step} gave {change}. Keep labelling."]
    # Newcombe's way to join two of Wilson's intervals.
    gain, loss = proportion(won, len(pairs)), proportion(lost, len(pairs))
    reach = ((gain.high - gain.value) ** 2 + (loss.value - loss.low) ** 2) ** 0.5
    if gain.value - loss.value + reach <= _SMALL_GAIN:
        return [
            f"More labels have stopped helping: {step} gave {change}. "
            "To do better, mend wrong labels, sharpen the classes or try a trained model."
        ]
    return [
        f"It is not clear whether more labels help: {step} gave {change}, "
        f"which on {len(pairs):,} texts could be chance. More spot checks would tell."
    ]
