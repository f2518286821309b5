from dataclasses import replace

import pytest

from fstc_core.evaluation.holdout import Basis, folds, plan_trial
from fstc_core.evaluation.scores import score
from fstc_core.task import Example


def test_scores_of_a_small_case():
    scores = score([0, 0, 0, 1], [0, 0, 1, 1], ["a", "b", "unused"])
    assert (scores.accuracy, scores.texts) == (0.75, 4)
    assert scores.macro_f1 == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert scores.confusion == [[2, 1, 0], [0, 1, 0], [0, 0, 0]]


def test_a_test_file_is_used_less_the_examples_in_it(task):
    new, copy = Example("Something new", 0), Example(task.examples[0].text.upper(), 0)
    trial = plan_trial(task, [new, copy], seed=0)
    assert (trial.basis, trial.task, trial.scored) == (Basis.TEST_FILE, task, (new,))


@pytest.mark.parametrize("seed", range(3))
def test_no_form_of_a_held_out_text_is_trained_on(task, seed):
    shouted = tuple(Example(example.text.upper(), example.label) for example in task.examples)
    trial = plan_trial(replace(task, examples=task.examples + shouted), [], seed)
    assert trial.basis is Basis.HELD_OUT
    assert trial.task.counts == [6] * 4
    trained = {example.text.lower() for example in trial.task.examples}
    assert not trained & {example.text.lower() for example in trial.scored}


def test_too_few_examples_are_called_the_training_fit(task):
    assert plan_trial(replace(task, examples=tuple(task.first(2))), [], 0).basis is Basis.TRAINING


def test_folds_hold_out_every_example_once_and_never_train_on_it(task):
    trials = folds(task)
    assert sorted(e.text for trial in trials for e in trial.scored) == sorted(task.texts)
    for trial in trials:
        assert not set(trial.scored) & set(trial.task.examples)
        assert min(trial.task.counts) >= 3
