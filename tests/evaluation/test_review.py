import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score

from fstc_core.evaluation.advice import CurvePoint, advice
from fstc_core.evaluation.audit import Outcome, suspects
from fstc_core.evaluation.holdout import folds
from fstc_core.evaluation.intervals import proportion, quality
from fstc_core.evaluation.judged import Judged, accuracy_from
from fstc_core.evaluation.shares import NONE, Rows, class_shares
from fstc_core.task import ClassSpec, Example, Task


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (17, 20), (30, 30)])
def test_a_proportion_has_wilsons_interval(hits, count):
    found = proportion(hits, count)
    wanted = binomtest(hits, count).proportion_ci(0.9, "wilson")
    assert (found.low, found.high) == pytest.approx(wanted, abs=1e-9)


def test_scores_agree_with_scikit_learn():
    truth, predicted = [0, 0, 0, 1, 1, 2, 0], [0, 1, 0, 1, 1, 0, 0]
    found = quality(confusion_matrix(truth, predicted, labels=range(4)))
    assert found.macro_f1.value == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert found.kappa.value == pytest.approx(cohen_kappa_score(truth, predicted))
    assert [each and each.value for each in found.precision] == [0.75, 2 / 3, None, None]
    assert [each and each.value for each in found.recall] == [0.75, 1, 0, None]


def test_a_short_run_without_a_mistake_is_not_certain():
    found = quality([[5, 0], [0, 5]])
    assert max(found.accuracy.low, found.macro_f1.low, found.kappa.low) < 0.9


def test_intervals_cover_the_truth_nine_times_in_ten():
    cells, rng = np.array([[50, 6, 2], [4, 20, 2], [3, 1, 12]]), np.random.default_rng(0)
    truth = quality(cells)
    drawn = [quality(own.reshape(3, 3)) for own in rng.multinomial(80, cells.ravel() / 100, 300)]
    for name in ("accuracy", "macro_f1", "kappa"):
        estimates, value = [getattr(each, name) for each in drawn], getattr(truth, name).value
        assert 0.85 < np.mean([each.low <= value <= each.high for each in estimates]) < 0.95


def test_a_spot_check_corrects_the_shares_of_a_biased_model():
    rng = np.random.default_rng(0)
    truth = (rng.random(3000) < 0.1).astype(int)
    predicted = np.where(rng.random(3000) < 0.15, 1, truth)
    estimates = []
    for _ in range(200):
        checked = rng.random(3000) < 0.05
        rows = Rows(np.where(checked, truth, NONE), checked, predicted, np.full(3000, 0.85))
        estimates.append(class_shares(rows, 2)[1])
    assert predicted.mean() > 0.22
    assert np.mean([each.value for each in estimates]) == pytest.approx(truth.mean(), abs=0.02)
    assert np.mean([each.low <= truth.mean() <= each.high for each in estimates]) > 0.8


def test_the_least_likely_label_is_the_most_suspicious():
    chances = np.array([[0.2, 0.8, 0.0], [0.5, 0.3, 0.2], [0.1, 0.5, 0.4]])
    outcome = Outcome(0, tuple(Example(text, 0) for text in "abc"), chances)
    assert [example.text for example in suspects([outcome])] == ["c", "a"]


def test_a_threshold_scores_only_the_texts_that_reach_it():
    judged = [Judged(1, 0, 1, 0.6), Judged(2, 0, 0, 0.99), Judged(3, 1, 0, 0.9)]
    assert (accuracy_from(judged, 0.9).value, accuracy_from(judged, 0.995)) == (0.5, None)


@pytest.mark.parametrize(
    ("won", "lost", "texts", "verdict"),
    [(12, 1, 100, "still help"), (2, 2, 300, "stopped helping"), (2, 2, 40, "not clear")],
)
def test_advice_on_more_labels_heeds_chance(won, lost, texts, verdict):
    same = [True] * (texts - won - lost)
    before = CurvePoint(20, [False] * won + [True] * lost + same)
    now = CurvePoint(40, [True] * won + [False] * lost + same)
    (said,) = advice("ab", [20, 20], [[9, 0], [0, 9]], [before, now])
    assert verdict in said


def test_advice_names_the_thin_the_weak_and_the_overlapping():
    matrix = [[40, 0, 0, 0], [0, 8, 12, 0], [0, 2, 30, 0], [0, 0, 0, 3]]
    thin, weak, overlap = advice("abcd", [9, 9, 9, 2], matrix, [])
    assert thin.startswith("Label more of 'd'")
    assert weak.startswith("Label more of 'b'")
    assert overlap.startswith("'b' and 'c' overlap: 14 of their 52")


def test_the_only_example_of_a_class_without_a_telling_name_is_never_held_out():
    examples = (Example("a", 0), Example("b", 0), Example("c", 1), Example("d", 2))
    trials = folds(Task(tuple(map(ClassSpec, ["0", "1", "Sports"])), examples))
    assert sorted(e.text for trial in trials for e in trial.scored) == ["a", "b", "d"]
