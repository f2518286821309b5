"""Each equation of the AMLDA paper against a case worked out on paper."""

from math import exp, log

import pytest
import torch
from torch import tensor
from torch.testing import assert_close

from fstc_core.amlda import adversarial, bmi, head
from fstc_core.amlda.generators import label_enhanced, prompt_guided
from fstc_core.amlda.selector import Verdict, select
from fstc_core.amlda.template_choice import example_margin, name_margin
from fstc_core.amlda.verbalizer import ClassWords, LabelWord, gains
from fstc_core.task import Template

COUNTS = tensor([[3.0, 1.0], [0.0, 4.0]])  # two classes by two words
JOINT = tensor([[3 / 8, 1 / 8], [0, 1 / 2]])
PRIOR = tensor([[0.5, 0.5], [0.75, 0.25]])


def test_eq_2_joint():
    assert_close(bmi.joint(COUNTS), JOINT)


def test_eq_3_and_4_marginals():
    of_class, of_word = bmi.marginals(JOINT)
    assert_close(of_class, tensor([[1 / 2], [1 / 2]]))
    assert_close(of_word, tensor([[3 / 8, 5 / 8]]))


def test_eq_5_mutual_information():
    expected = [[3 / 8 * log(2), 1 / 8 * log(2 / 5)], [0, 1 / 2 * log(8 / 5)]]
    assert_close(bmi.mutual_information(JOINT), tensor(expected))


def test_eq_6_and_7_reweighting():
    # The products are 3/16, 1/16, 0 and 2/16, so Z is 6/16.
    assert_close(bmi.reweighted(JOINT, PRIOR), tensor([[1 / 2, 1 / 6], [0, 1 / 3]]))


def test_bmi_is_eq_5_of_the_reweighted_joint():
    # Its classes have 2/3 and 1/3, and its words 1/2 each.
    expected = [[1 / 2 * log(3 / 2), 1 / 6 * log(1 / 2)], [0, 1 / 3 * log(2)]]
    assert_close(bmi.bmi(COUNTS, PRIOR), tensor(expected))


@pytest.mark.parametrize(("bend", "k"), [(47, 47), (3, 30), (70, 60)])
def test_adaptive_k_is_the_knee_within_bounds(bend, k):
    scores = tensor([exp(-min(rank, bend) / 4) for rank in range(1, 101)])
    assert bmi.adaptive_k(scores) == k


def test_adaptive_k_keeps_all_of_a_short_list():
    assert bmi.adaptive_k(tensor([0.3, 0.2])) == 2
    assert bmi.adaptive_k(tensor([])) == 0


def test_eq_8_to_10_give_the_candidates_of_table_5():
    words = tuple(LabelWord(word, 0, 0, "found") for word in ("match", "athlete", "game", "win"))
    templates = [
        Template("News about {words} and {mask}. {text}"),
        Template("{text} This outlines {words} in {mask}."),
    ]
    enhanced = label_enhanced(templates, ClassWords(words, (), 4, 4), m=3)
    prompts = prompt_guided("Phelps won.", enhanced)
    assert ["".join(filling for _, filling in prompt.pieces) for prompt in prompts] == [
        "News about match, athlete, game and {mask}. Phelps won.",
        "Phelps won. This outlines match, athlete, game in {mask}.",
    ]


def test_eq_11_scores():
    scores = head.class_scores(
        tensor([[3.0, 1.0]]), tensor([[1.0, 0.0], [2.0, 5.0]]), tensor([1.0, 2.0])
    )
    assert_close(scores, tensor([[2.0, -1.0]]))


def test_gains_level_the_classes():
    # About their middle, 1, the means lie at 3, 1 and 2, which is 2 on average.
    assert_close(gains(tensor([[4.0], [0.0], [-1.0]])), tensor([[2 / 3], [2.0], [1.0]]))


def test_eq_12_entropy():
    entropies = head.entropy(tensor([[0, 0], [log(3), 0], [1000, 0]]))
    assert_close(entropies, tensor([log(2), 3 / 4 * log(4 / 3) + 1 / 4 * log(4), 0]))


def test_the_centre_weighs_classes_not_examples():
    states = tensor([[0.0], [2.0], [4.0], [10.0]])
    assert_close(head.balanced_centre(states, tensor([0, 0, 0, 1])), tensor([6.0]))


def test_les_keeps_the_surest_of_table_5_and_drops_the_misread():
    verdicts = select("aaaa", [0] * 4, [0, 0, 0, 1], [0.15, 0.92, 0.08, 0.01], kept_per_source=2)
    assert verdicts == [Verdict.KEPT, Verdict.NOT_SUREST, Verdict.KEPT, Verdict.OTHER_CLASS]


def test_les_balances_classes_and_spreads_over_sources():
    labels = [0, 0, 0, 1, 1]
    verdicts = select("aabcc", labels, labels, [0.1, 0.2, 0.3, 0.5, 0.6], kept_per_source=2)
    assert verdicts == [Verdict.KEPT, Verdict.UNBALANCED, *[Verdict.KEPT] * 3]


def test_eq_13_as_printed():
    epsilons = adversarial.printed_epsilon(tensor([0.25, 0.5, 1.0]), 0.5, base=1.0)
    assert_close(epsilons, tensor([3.0, 1.0, 0.0]), atol=1e-4, rtol=0)


def test_eq_13_bounded_pushes_easy_examples_furthest():
    epsilons = adversarial.bounded_epsilon(tensor([0.0, 0.25, 0.5, 1.5]), 0.5, base=3.0)
    assert_close(epsilons, tensor([6.0, 4.0, 3.0, 1.5]), atol=1e-4, rtol=0)


def test_eq_14_normalises_each_example_over_all_its_tokens():
    gradient = tensor([[[3.0], [4.0]], [[0.0], [-0.01]], [[0.0], [0.0]]])
    push = adversarial.perturbation(gradient, tensor([10.0, 2.0, 1.0]))
    assert_close(push, tensor([[[6.0], [8.0]], [[0.0], [-2.0]], [[0.0], [0.0]]]))


def test_eq_15_composite_loss():
    assert adversarial.composite_loss(0.5, 2.0, weight=0.25) == 1.0


def test_template_margins():
    states, labels = tensor([[1.0, 0], [3, 0], [-1, 0], [-3, 0]]), torch.tensor([0, 0, 1, 1])
    assert name_margin(states, labels, tensor([[5.0, 7], [1, 7]])) == 2
    assert name_margin(states, labels, tensor([[0.0, 1], [0, -1]])) == 0
    # 1 lies 0.5 past the midpoint of 3 and -2, and 3 lies 3.5 past that of 1 and -2.
    assert example_margin(states, labels) == 2
