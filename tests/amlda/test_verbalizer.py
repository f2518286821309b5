from dataclasses import replace

import pytest
import torch

from fstc_core.amlda.groundwork import lay_groundwork
from fstc_core.amlda.verbalizer import word_means
from fstc_core.lm.backbone import Backbone


def words_of(ground, label):
    return {word.word: word for word in ground.verbalizer[label].words}


def with_choices(ground, label, **choices):
    classes = list(ground.task.classes)
    classes[label] = replace(classes[label], **choices)
    return lay_groundwork(ground.backbone, replace(ground.task, classes=tuple(classes)))


def first_found(ground, label):
    return next(word.word for word in ground.verbalizer[label].words if word.origin == "found")


def test_a_word_has_one_class_and_the_name_a_third_of_the_score(ground):
    every = [word.word for own in ground.verbalizer for word in own.words]
    assert len(every) == len(set(every))
    for name, own in zip(ground.task.names, ground.verbalizer, strict=True):
        assert sum(word.weight for word in own.words) == pytest.approx(1)
        assert next(w for w in own.words if w.word == name.lower()).weight >= 1 / 3
        assert [w.bmi for w in own.words] == sorted((w.bmi for w in own.words), reverse=True)


def test_a_banned_word_leaves_the_model_even_if_it_is_the_name(ground):
    banned = (first_found(ground, 1), "sports")
    after = with_choices(ground, 1, banned=banned)
    assert not set(banned) & set(words_of(after, 1))
    assert not torch.allclose(after.scores[:, 1], ground.scores[:, 1])


def test_pinning_another_classs_word_moves_it(ground):
    word = first_found(ground, 0)
    after = with_choices(ground, 1, pinned=(word,))
    assert words_of(after, 1)[word].origin == "pinned"
    assert word not in words_of(after, 0)
    assert after.verbalizer[1].top(3)[0] == word


def test_a_phrase_of_several_tokens_scores_as_their_mean_logit(ground):
    after = with_choices(ground, 1, pinned=("cup finalists",), banned=("sports",), k=0)
    lm = ground.backbone.lm
    ids = lm.vocabulary.token_ids("cup finalists")
    logits = lm.logits(ground.states)[:, ids].mean(1)
    assert len(ids) > 2
    found = ground.states @ word_means(lm, [after.verbalizer[1].words])[0]
    torch.testing.assert_close(found - found.mean(), logits - logits.mean(), atol=0.05, rtol=0)
    assert not torch.allclose(after.scores[:, 1], ground.scores[:, 1])


def test_k_sets_how_many_words_are_found(ground):
    after = with_choices(ground, 2, k=3, banned=("business",))
    assert list(words_of(after, 2)) == [word for word, _ in after.verbalizer[2].ranking[:3]]


def test_a_description_steers_the_ranking(ground):
    word = ground.verbalizer[0].ranking[20][0]
    after = with_choices(ground, 0, description=word)
    assert word in [word for word, _ in after.verbalizer[0].ranking[:5]]


def test_a_class_always_keeps_a_word(ground):
    assert len(words_of(with_choices(ground, 1, banned=("sports",), k=0), 1)) == 1


def test_a_word_that_the_model_cannot_read_takes_no_share(tiny_model, task):
    ground = lay_groundwork(Backbone.load(tiny_model("bert")), task)
    assert words_of(with_choices(ground, 1, pinned=("⚽",)), 1) == words_of(ground, 1)


def test_repeating_a_classs_examples_gives_it_no_advantage(ground):
    repeats = tuple(example for example in ground.task.examples if example.label == 0) * 4
    after = lay_groundwork(
        ground.backbone, replace(ground.task, examples=ground.task.examples + repeats)
    )
    torch.testing.assert_close(after.scores[:20], ground.scores, atol=1e-4, rtol=0)


def test_the_examples_behind_a_word_are_those_that_expect_it_most(ground):
    word = first_found(ground, 0)
    column = ground.backbone.lm.vocabulary.index[word]
    chances = ground.backbone.words.probabilities(ground.states)[:, column]
    (example, chance), *_ = ground.examples_behind(word, 3)
    assert example == ground.task.examples[chances.argmax()]
    assert chance == pytest.approx(chances.max().item(), rel=0.02)
