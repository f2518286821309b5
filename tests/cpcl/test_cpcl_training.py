import random
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from fstc_core import FewShotClassifier, FstcError
from fstc_core.cpcl import training
from fstc_core.cpcl.episodes import draw_episodes
from fstc_core.lm.sentence import SentenceEncoder
from fstc_core.observer import Observer
from fstc_core.task import ClassSpec, Concepts, Example, Task
from tests import tiny

UNSEEN = tiny.sample("test.csv")[0]


def cpcl(**settings):
    return FewShotClassifier("cpcl", **settings)


def test_an_episode_keeps_support_and_queries_apart_and_taught_texts_out_of_the_support(task):
    taught = [Example(f"taught {n}", n % 4) for n in range(40)]
    for episode in islice(draw_episodes(task, Concepts(), taught, random.Random(0)), 5):
        support, queries = ({e.text for e in part} for part in (episode.support, episode.queries))
        assert not support & queries
        assert support <= set(task.texts)
        assert any(text.startswith("taught") for text in queries)


def test_with_many_classes_each_has_its_turn():
    examples = tuple(Example(f"{c} {n}", c) for c in range(20) for n in range(2))
    task = Task(tuple(ClassSpec(str(c)) for c in range(20)), examples)
    episodes = islice(draw_episodes(task, Concepts(), (), random.Random(0)), 5)
    turns = Counter(e.text.split()[0] for episode in episodes for e in episode.support)
    assert (len(turns), max(turns.values()) <= 3) == (20, True)


def test_training_learns_the_examples_and_moves_the_mlp(task, news, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 1e-3)
    steps, epochs = [], []
    observer = Observer(on_step=steps.append, on_epoch=lambda epoch, _: epochs.append(epoch))
    model = cpcl(episodes=82).fit_task(task, observer)
    assert list(steps[0].parts) == ["Instance", "Contrastive", "Squared error"]
    assert steps[-1].loss < 0.6 * steps[0].loss
    assert model.score(*news) >= 0.9
    assert model.model_.joiner.layers[-1].weight.any()
    assert epochs == [0, 1, 2, 3, 4, 5]


def test_running_out_of_memory_changes_nothing_but_the_batches(task, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 3e-3)
    roomy, cramped, forward = [], [], SentenceEncoder.forward
    cpcl(episodes=4).fit_task(task, Observer(on_step=roomy.append))

    def limited(self, batch):
        if torch.is_grad_enabled() and len(batch) * max(map(len, batch)) > 100:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, batch)

    monkeypatch.setattr(SentenceEncoder, "forward", limited)
    cpcl(episodes=4).fit_task(task, Observer(on_step=cramped.append))
    assert cramped[-1].ran_out_of_memory
    assert roomy[-1].loss < 0.9 * roomy[0].loss
    assert [step.loss for step in cramped] == pytest.approx([s.loss for s in roomy], rel=0.03)


def test_after_source_tasks_a_new_task_changes_no_weight(news, tmp_path):
    sources = [(UNSEEN[:8], ["good", "bad"] * 4), (UNSEEN[8:17], [1, 2, 3] * 3)]
    whole = cpcl(episodes=3).fit(*news, source_tasks=sources)
    cpcl(episodes=3).fit(classes=["x", "y"], source_tasks=sources).save(tmp_path / "start")
    served = cpcl(encoder=tmp_path / "start", episodes=0).fit(*news)
    assert np.array_equal(served.predict_proba(UNSEEN), whole.predict_proba(UNSEEN))
    untrained = cpcl(episodes=0).fit(*news)
    assert not np.array_equal(untrained.predict_proba(UNSEEN), whole.predict_proba(UNSEEN))


def test_each_concept_form_and_a_persons_prompts_reach_the_prototypes():
    found = [
        cpcl(**settings).fit(classes=["sports", "world"]).model_.prototypes
        for settings in ({}, {"concept": "template"}, {"concept": "name"}, {"prompts": ["{label}"]})
    ]
    assert not torch.allclose(found[0], found[1])
    assert not torch.allclose(found[1], found[2])
    torch.testing.assert_close(found[2], found[3])
    with pytest.raises(FstcError, match=r"no {label}"):
        cpcl(prompts=["It is."]).fit(classes=["a", "b"])


def test_the_pool_gives_the_queries_that_weigh_the_examples(task):
    alone, pooled = (
        cpcl(episodes=0).fit_task(replace(task, pool=pool)).model_.layout.weights
        for pool in ((), tuple(UNSEEN[:3]))
    )
    assert not torch.allclose(alone, pooled, atol=1e-3)
    sums = torch.zeros(4).index_add(0, torch.tensor(task.labels), pooled)
    torch.testing.assert_close(sums, torch.ones(4))
