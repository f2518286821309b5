"""What holds for every method, and what one gains from another."""

from dataclasses import replace

import numpy as np
import pytest

from fstc_core import FewShotClassifier, FstcError
from fstc_core.observer import Observer
from fstc_core.settings import METHODS
from fstc_core.task import MAX_POOL, pool_sample
from tests import tiny

UNSEEN = tiny.sample("test.csv")[0]


@pytest.fixture
def make(tiny_model):
    def make(method):
        networks = {"model": tiny_model(), "encoder": tiny_model("headless")}
        return FewShotClassifier(method, epochs=1, episodes=2, **networks)

    return make


@pytest.mark.parametrize("method", METHODS)
def test_a_pool_is_learned_from_and_the_model_is_saved_whole(make, news, tmp_path, method):
    model = make(method).fit(*news, unlabelled=UNSEEN)
    expected = model.predict_proba(UNSEEN)
    assert not np.allclose(make(method).fit(*news).predict_proba(UNSEEN), expected, atol=1e-4)
    again = make(method).fit(*news, unlabelled=[*UNSEEN[::-1], " ", news[0][0]])
    assert np.array_equal(again.predict_proba(UNSEEN), expected)

    model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    loaded = FewShotClassifier.load(tmp_path / "model")
    alone = np.concatenate([loaded.predict_proba([text]) for text in UNSEEN])
    np.testing.assert_allclose(alone, expected, atol=1e-3)
    assert loaded.explain(UNSEEN[0]).label_words == model.explain(UNSEEN[0]).label_words
    assert loaded.predict_proba([]).shape == (0, 4)


@pytest.mark.parametrize("method", ["instant", "cpcl"])
@pytest.mark.parametrize("pool", [None, UNSEEN[:1], UNSEEN])
@pytest.mark.parametrize("rows", [[], [0], [0, 1, 2, 3], [0, 4, 8, 12, 1]])
def test_classes_may_have_one_example_or_none(make, news, method, pool, rows):
    texts, labels = ([column[row] for row in rows] for column in news)
    model = make(method).fit(texts, labels, unlabelled=pool, classes=set(news[1]))
    chances = model.predict_proba(UNSEEN)
    assert chances.shape == (40, 4)
    assert (chances.std(0) > 0).all()


def test_identical_examples_give_numbers_all_the_same(make):
    model = make("instant").fit(["same"] * 4, ["a", "a", "b", "b"], unlabelled=UNSEEN)
    assert np.isfinite(model.predict_proba(UNSEEN)).all()


def test_amlda_takes_more_steps_for_the_texts_that_it_is_taught(make, task):
    steps = []
    make("amlda").fit_task(replace(task, pool=tuple(UNSEEN)), Observer(on_step=steps.append))
    assert len(steps) == 4  # 20 examples and the surer half of 40 texts, ten at a time


@pytest.mark.parametrize(
    ("method", "more", "message"),
    [
        ("amlda", {"classes": ["a", "b", "c"]}, "no examples for 'c'.*instant model and CPCL"),
        ("instant", {"classes": ["a", "c"]}, "'b' are not among the classes"),
        ("instant", {"unlabelled": "one text"}, "as a list"),
        ("instant", {"source_tasks": [(["x", "y"], [0, 1])]}, "Only CPCL"),
        ("cpcl", {"source_tasks": [(["x"], [0])]}, "at least two classes"),
    ],
)
def test_bad_input_says_what_to_do(make, method, more, message):
    with pytest.raises(FstcError, match=message):
        make(method).fit(["one", "two"], ["a", "b"], **more)


def test_numbers_alone_are_refused_as_classes(make):
    with pytest.raises(FstcError, match="such a name says nothing"):
        make("instant").fit(classes=[0, 1])
    assert make("instant").fit(classes={1: "good", 0: "bad"}).classes_.tolist() == [0, 1]


def test_a_large_pool_is_sampled_throughout_and_steadily():
    texts = [f"text {n}" for n in range(10 * MAX_POOL)]
    sample = pool_sample(texts)
    assert len(sample) == MAX_POOL
    assert 0.4 < np.mean([int(text[5:]) < 5 * MAX_POOL for text in sample]) < 0.6
    assert pool_sample(texts, excluded=sample[:1])[:-1] == sample[1:]
