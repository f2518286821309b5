from dataclasses import replace

import numpy as np
import pytest

from fstc_core import FewShotClassifier
from fstc_core.instant import regression, view_choice
from fstc_core.instant.fitting import fit_instant
from fstc_core.instant.views import Networks
from fstc_core.lm.network import Network
from tests import tiny

UNSEEN, TRUTH = tiny.sample("test.csv")


@pytest.fixture
def networks(tiny_model):
    return Networks(tiny_model(), device="cpu")


def with_first_class(task, **changes):
    return replace(task, classes=(replace(task.classes[0], **changes), *task.classes[1:]))


def test_a_refit_reads_nothing_again(networks, task, monkeypatch):
    task = replace(task, pool=tuple(UNSEEN))
    fit_instant(networks, task)
    monkeypatch.delattr(Network, "states")
    assert "The pool" in fit_instant(networks, with_first_class(task, pinned=("war",))).shares


@pytest.mark.parametrize("change", [{"pinned": ("war",)}, {"k": 1}, {"description": "Elections"}])
def test_a_persons_choices_reach_the_scores(networks, task, change):
    before, after = (
        fit_instant(networks, each).scores(UNSEEN)
        for each in (task, with_first_class(task, **change))
    )
    assert not np.allclose(before, after, atol=1e-3)


def test_cached_and_fresh_scores_agree(networks, task):
    model = fit_instant(networks, replace(task, pool=tuple(UNSEEN)))
    np.testing.assert_allclose(model.cached_scores(UNSEEN), model.scores(UNSEEN), atol=1e-3)
    assert sum(model.shares.values()) == pytest.approx(1)


@pytest.mark.parametrize("classes", [2, 4])
def test_regression_joins_once_every_class_has_enough_examples(
    networks, task, monkeypatch, classes
):
    examples = tuple(example for example in task.examples if example.label < classes)
    task = replace(task, classes=task.classes[:classes], examples=examples)
    monkeypatch.setattr(regression, "LEAST_EXAMPLES", 5)
    monkeypatch.setattr(regression, "SHARE", 1.0)
    model = fit_instant(networks, task)
    assert model.shares["Logistic regression"] == 1
    assert model.scores(task.texts).argmax(1).tolist() == task.labels
    one_short = replace(task, examples=examples[1:])
    assert "Logistic regression" not in fit_instant(networks, one_short).shares


def test_names_without_letters_are_not_read(tiny_model, news):
    model = FewShotClassifier(model=tiny_model()).fit(news[0], [0, 1, 2, 3] * 5)
    assert set(model.model_.shares) == {"Mask states", "Sentence vectors"}
    assert model.score(news[0], [0, 1, 2, 3] * 5) >= 0.8


@pytest.mark.parametrize(("pinned", "views"), [((), 2), (("war",), 3)])
def test_the_mask_state_gives_way_unless_a_person_steers_it(
    task, tiny_model, monkeypatch, tmp_path, pinned, views
):
    monkeypatch.setattr(view_choice, "_EXAMPLES_TO_COMPARE", 0)
    monkeypatch.setattr(view_choice, "_NATS_TO_SWITCH", -1000)
    monkeypatch.setattr("fstc_core.lm.device.Device.default_backbone", tiny_model())
    task = with_first_class(replace(task, template=None), pinned=pinned)
    (model := FewShotClassifier().fit_task(task)).save(tmp_path / "model")
    loaded = FewShotClassifier.load(tmp_path / "model")
    assert (len(loaded.networks_), loaded.template_ is None) == (views, not pinned)
    assert np.array_equal(loaded.predict_proba(UNSEEN), model.predict_proba(UNSEEN))


def test_a_rival_template_takes_over_the_words_but_never_a_persons_template(
    networks, task, monkeypatch
):
    free = replace(task, template=None)
    before = fit_instant(networks, free).describe()
    monkeypatch.setattr(view_choice, "_EXAMPLES_TO_COMPARE", 0)
    monkeypatch.setattr(view_choice, "_NATS_TO_SWITCH", -1000)
    after = fit_instant(networks, free).describe()
    assert after["template"] != before["template"]
    assert after["words"] == before["words"]
    assert fit_instant(networks, task).describe()["template"] == task.template.pattern


@pytest.mark.real_model
def test_real_networks_learn_news_from_examples_and_from_names_alone(news):
    assert FewShotClassifier().fit(*news).score(UNSEEN, TRUTH) >= 0.85
    assert FewShotClassifier().fit(classes=set(TRUTH)).score(UNSEEN, TRUTH) >= 0.65
