from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from fstc_core import FstcError
from fstc_core.amlda.augmentation import make_candidates
from fstc_core.amlda.groundwork import lay_groundwork
from fstc_core.amlda.head import TRAINED_SCALE
from fstc_core.amlda.schedule import plan_epochs
from fstc_core.amlda.selector import Verdict
from fstc_core.amlda.training import fit_amlda
from fstc_core.lm.masked import MaskedLM
from fstc_core.observer import Observer
from fstc_core.settings import Training
from fstc_core.task import Augmentation, Template

QUICK = Training(epochs=3, learning_rate=1e-3)


def reviewed(ground, *reviews):
    return replace(ground, task=replace(ground.task, reviews=reviews))


def trained_candidates(ground):
    plan = plan_epochs(ground, make_candidates(ground), QUICK, seed=0)
    return [s.prompt for epoch in plan for step in epoch for s in step if s.prompt.words]


def steps_of(backbone, task, training):
    steps = []
    model = fit_amlda(backbone, task, training, 0, Observer(on_step=steps.append))
    return model, steps


def test_exactly_the_approved_candidates_are_trained_on(ground):
    candidates = make_candidates(ground)
    kept = [c for c in candidates if c.verdict is Verdict.KEPT]
    dropped = next(c for c in candidates if c.verdict is not Verdict.KEPT)
    assert Counter(trained_candidates(ground)) == Counter(c.prompt for c in kept)

    after = reviewed(ground, kept[0].reviewed(approved=False), dropped.reviewed(approved=True))
    assert Counter(trained_candidates(after)) == Counter(c.prompt for c in [*kept[1:], dropped])


def test_a_verdict_and_an_edit_outlive_new_words(ground):
    first, second, *_ = make_candidates(ground)
    edit = second.edited(Template("{text} So, {words}: {mask}"), "Another text")
    classes = (replace(ground.task.classes[0], pinned=("diplomacy",)), *ground.task.classes[1:])
    task = replace(ground.task, classes=classes, reviews=(first.reviewed(approved=False), edit))
    first, second, *_ = make_candidates(lay_groundwork(ground.backbone, task))
    assert (first.approved, second.approved) == (False, True)
    assert "".join(text for _, text in second.prompt.pieces).startswith(
        "Another text So, diplomacy"
    )


def test_m_l_and_templates_are_heeded(ground):
    augmentation = Augmentation(2, 0, (Template("{words} {text} {mask}"),))
    candidates = make_candidates(
        replace(ground, task=replace(ground.task, augmentation=augmentation))
    )
    assert len(candidates) == len(ground.task.examples)
    assert {(len(c.prompt.words), c.approved) for c in candidates} == {(2, False)}


def test_each_step_holds_the_classes_evenly(ground):
    for epoch in plan_epochs(ground, [], replace(QUICK, batch_size=4), seed=3):
        assert [sorted(sample.label for sample in step) for step in epoch] == [[0, 1, 2, 3]] * 5


def test_the_first_loss_is_the_frozen_models_cross_entropy(backbone, task, ground):
    _, steps = steps_of(backbone, task, replace(QUICK, augment=False))
    expected = torch.nn.functional.cross_entropy(
        TRAINED_SCALE * ground.scores, torch.tensor(task.labels)
    )
    assert steps[0].parts["Clean"] == pytest.approx(expected.item(), abs=0.01)


def test_the_push_raises_the_loss_and_training_lowers_it(backbone, task):
    _, steps = steps_of(backbone, task, replace(QUICK, batch_size=20, epochs=12))
    assert all(step.parts["Adversarial"] > step.parts["Clean"] for step in steps)
    assert steps[-1].parts["Clean"] < steps[0].parts["Clean"]
    assert 0 < min(steps[0].epsilons) < max(steps[0].epsilons) < 2 * QUICK.epsilon


@pytest.mark.parametrize(
    "change",
    [
        {"augment": False},
        {"adversarial": False},
        {"adversarial_weight": 3},
        {"epsilon_form": "printed"},
    ],
)
def test_every_part_reaches_the_weights(backbone, task, news, change):
    whole, _ = steps_of(backbone, task, QUICK)
    changed, _ = steps_of(backbone, task, replace(QUICK, **change))
    assert not np.allclose(whole.scores(news[0]), changed.scores(news[0]), atol=1e-3)


def test_training_leaves_the_shared_backbone_as_it_was(backbone, task):
    probe = backbone.lm.encoder.encode([make_candidates(lay_groundwork(backbone, task))[0].prompt])
    before = backbone.lm.states(probe)
    steps_of(backbone, task, QUICK)
    assert torch.equal(backbone.lm.states(probe), before)


def fail_above(monkeypatch, tokens):
    forward = MaskedLM.forward

    def cramped(self, batch, alter=None):
        if torch.is_grad_enabled() and len(batch) * max(map(len, batch)) > tokens:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, batch, alter)

    monkeypatch.setattr(MaskedLM, "forward", cramped)


def test_running_out_of_memory_lowers_the_batch_and_gives_the_same_losses(
    backbone, task, monkeypatch
):
    _, roomy = steps_of(backbone, task, QUICK)
    fail_above(monkeypatch, 128)
    _, cramped = steps_of(backbone, task, QUICK)
    assert cramped[-1].ran_out_of_memory
    assert not roomy[-1].ran_out_of_memory
    assert [step.loss for step in cramped] == pytest.approx([step.loss for step in roomy], abs=0.03)


def test_no_memory_for_even_one_text_is_a_plain_error(backbone, task, monkeypatch):
    fail_above(monkeypatch, 0)
    with pytest.raises(FstcError, match="ran out of memory, even with the smallest"):
        steps_of(backbone, task, QUICK)
