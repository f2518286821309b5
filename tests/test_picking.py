import torch

from fstc_core.labelling.live import affordable
from fstc_core.labelling.picking import pick
from fstc_core.task import ClassSpec, Example, Task


def clusters(*sizes):
    """Each lies along an axis of its own, and its first point is its most typical."""
    noise = 0.2 * torch.randn(sum(sizes), 16, generator=torch.Generator().manual_seed(0))
    groups = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    noise[[0, *torch.tensor(sizes).cumsum(0)[:-1].tolist()]] = 0
    return torch.eye(16)[groups] + noise, groups


def test_the_first_picks_are_the_middle_of_each_cluster():
    points, _ = clusters(30, 30, 30)
    assert sorted(pick([points], [], None, 3)) == [0, 30, 60]


def test_with_examples_enough_the_unsure_texts_come_first():
    points, groups = clusters(30, 30, 30)
    chances = torch.tensor([[0.99, 0.01], [0.5, 0.5], [0.01, 0.99]])[groups]
    states = torch.cat([points[::3], points])
    assert groups[pick([states], [15, 15], chances, 5)].tolist() == [1] * 5


def test_a_class_with_few_examples_comes_before_one_with_many():
    points, groups = clusters(60, 10)
    chances = torch.tensor([[0.9, 0.1], [0.1, 0.9]])[groups]
    states = torch.cat([points[1:21], points[-1:], points])
    assert groups[pick([states], [20, 1], chances, 3)].tolist() == [1] * 3


def test_a_huge_class_is_learned_from_its_newest_examples():
    examples = (Example("rare", 1), *(Example(str(number), 0) for number in range(1500)))
    kept = affordable(Task((ClassSpec("a"), ClassSpec("b")), examples))
    assert (kept.counts, kept.texts[:2]) == ([1000, 1], ["rare", "500"])
