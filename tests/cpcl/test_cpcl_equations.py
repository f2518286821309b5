"""Each of CPCL's equations against a case worked out on paper."""

from math import exp, log, sqrt, tanh

import pytest
import torch
from torch.nn.functional import normalize

from fstc_core.cpcl import losses, prototypes

EAST, NORTH, WEST = [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]
T = torch.tensor


def test_eq_13_sums_over_every_query_and_dimension():
    relevance = prototypes.instance_relevance(T([EAST, NORTH]), T([EAST, [0.6, 0.8]]))
    assert relevance.tolist() == pytest.approx([tanh(2) + tanh(1.2), tanh(1.6)])


def test_eq_11_and_12_weigh_the_example_that_is_like_the_queries():
    prototype, weights = prototypes.instance_prototype(T([EAST, NORTH]), T([EAST]))
    # Two standard scores are +1 and -1, so at a sharpness of a half they lie 1 apart.
    first = 1 / (1 + exp(-1))
    assert weights.tolist() == pytest.approx([first, 1 - first])
    assert (prototype[0] / prototype[1]).item() == pytest.approx(exp(1))


def test_weights_are_neither_uniform_nor_one_hot_at_full_size():
    vectors = normalize(torch.randn(208, 768, generator=torch.Generator().manual_seed(0)) + 0.3)
    _, weights = prototypes.instance_prototype(vectors[:8], vectors[8:])
    assert 1.5 < weights.max() / weights.min() < 10


def test_eq_14_to_16():
    support, labels = T([EAST, [0.6, 0.8], WEST]), T([0, 0, 1])
    # On the one query, the likenesses are 1, 0.6 and -1.
    assert losses.instance_loss(support, labels, T([EAST])).item() == pytest.approx(0.4 / 1.8)
    assert losses.instance_loss(support[1:], labels[1:], T([EAST])).item() == 0


def test_eq_18_to_20_leave_out_the_odd_prompt():
    prompts = T([EAST, [0.8, 0.6], WEST])
    assert prototypes.prompt_relevance(prompts).tolist() == pytest.approx(
        [tanh(0.8), tanh(1), -tanh(0.8)]
    )
    second = 1 / (1 + exp(-1))
    mixed = T([1 - second + 0.8 * second, 0.6 * second])
    torch.testing.assert_close(prototypes.concept_prototype(prompts, 2), mixed / mixed.norm())


def test_eq_21_starts_as_the_mean_and_a_class_without_examples_keeps_its_concept():
    joined, weights = prototypes.conceptual_prototypes(
        prototypes.Joiner(2), T([EAST]), T([0]), T([EAST]), T([[NORTH], [WEST]]), top_k=1
    )
    torch.testing.assert_close(joined, T([[sqrt(0.5), sqrt(0.5)], WEST]))
    assert weights.tolist() == [1]


def test_eq_22():
    loss = losses.contrastive_loss(T([[0.6, 0.8]]), T([0]), T([EAST, NORTH]))
    assert loss.item() == pytest.approx(log(1 + exp(0.2 / losses.TEMPERATURE)))


def test_eq_24():
    loss = losses.squared_error(T([[0.6, 0.8]]), T([0]), T([EAST, NORTH]))
    assert loss.item() == pytest.approx(2 / (1 + exp(-0.2 / losses.TEMPERATURE)) ** 2)


def test_eq_23():
    parts = {"Instance": T(1.0), "Contrastive": T(10.0), "Squared error": T(100.0)}
    assert losses.total_loss(parts).item() == pytest.approx(24.4)
