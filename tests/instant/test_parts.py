import pytest
import torch
from torch.nn.functional import one_hot

from fstc_core.amlda.head import balanced_centre
from fstc_core.instant import pool, signals
from fstc_core.instant.blend import blend
from fstc_core.instant.teaching import surest


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def clouds(counts, gap=3.0, width=40):
    labels = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts))
    return gap * torch.eye(width)[labels] + torch.randn(len(labels), width), labels


def accuracy(scores, labels):
    return (scores.argmax(1) == labels).float().mean().item()


@pytest.mark.parametrize("each", [4, 30])
def test_held_out_scores_are_as_good_as_those_of_unseen_texts(each):
    held, unseen = [], []
    for gap in [0.0, 2.0] * 40:
        (states, labels), (more, truth) = clouds([each] * 3, gap), clouds([50] * 3, gap)
        signal = signals.prototypes("", states, labels, 1)
        held.append(accuracy(signal.held_out, labels))
        unseen.append(accuracy((more - states.mean(0)) @ signal.weight, truth))
    for start in (0, 1):
        assert sum(held[start::2]) / 40 == pytest.approx(sum(unseen[start::2]) / 40, abs=0.06)


def test_a_class_with_more_examples_gains_nothing():
    (states, labels), (more, _) = clouds([60, 6], 4), clouds([500, 500], 4)
    weight = signals.prototypes("", states, labels, 1).weight
    predicted = ((more - balanced_centre(states, labels)) @ weight).argmax(1)
    assert predicted.float().mean().item() == pytest.approx(0.5, abs=0.07)


def test_the_blend_trusts_the_signal_that_is_right_and_is_as_sure_as_it_is_right():
    def signal(labels, gap):
        scores = gap * one_hot(labels, 3) + torch.randn(len(labels), 3)
        return signals.Signal.scaled("", torch.ones(1, 3), scores, 1)

    labels = torch.arange(600) % 3
    pair = [signal(labels, 1.2), signal(labels, 0)]
    good, noise = blend(pair, labels, torch.ones(600, dtype=torch.bool)).weights
    assert good > 8 * noise
    scores = good * pair[0].held_out + noise * pair[1].held_out
    confidence = scores.softmax(1).max(1).values.mean().item()
    assert confidence == pytest.approx(accuracy(scores, labels), abs=0.04)


def test_shares_are_found_where_counting_predictions_would_miss_them():
    labels = (torch.arange(4000) < 400).long()
    scores = 1.5 * (1.5 * one_hot(labels) + torch.randn(4000, 2))
    assert scores.argmax(1).float().mean() > 0.2
    assert pool.class_shares(scores)[1].item() == pytest.approx(0.1, abs=0.05)


@pytest.mark.parametrize(("counts", "least_gain"), [([200] * 3, 0.05), ([540, 30, 30], -0.01)])
def test_a_pool_helps_when_even_and_does_no_harm_when_not(counts, least_gain):
    gains = []
    for _ in range(10):
        (states, labels), (texts, _), (more, truth) = map(clouds, ([3] * 3, counts, [200] * 3))
        signal, centre = signals.prototypes("", states, labels, 1), states.mean(0)
        scores = 2 * torch.cat([signal.held_out, (texts - centre) @ signal.weight])
        weight, bias = pool.pool_prototypes([torch.cat([states, texts])], labels, scores)
        before = 2 * (more - centre) @ signal.weight
        gains.append(accuracy(before + more @ weight + bias, truth) - accuracy(before, truth))
    assert sum(gains) / 10 > least_gain


def test_a_rare_class_has_its_own_surest_texts():
    scores = torch.tensor([[9.0, 0], [8, 0], [7, 0], [6, 0], [5, 0], [4, 0], [0, 1], [0, 2]])
    chosen = surest("abcdefgh", scores, per_class=2)
    assert [(e.text, e.label) for e in chosen] == [("a", 0), ("b", 0), ("h", 1)]
