"""Fits the instant model: blends its views' signals, then adds what the pool and labels allow."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from fstc_core.instant import pool, regression, signals
from fstc_core.instant.blend import Blend
from fstc_core.instant.model import InstantModel, WordSignal
from fstc_core.instant.readings import LABEL_WORDS, Reading, blended
from fstc_core.instant.stand_ins import with_stand_ins
from fstc_core.instant.view_choice import choose_views, read_through
from fstc_core.instant.views import Networks, View
from fstc_core.progress import Progress, silent
from fstc_core.task import Task

_LEAST_POOL_PER_CLASS = 5


def fit_instant(
    networks: Networks, task: Task, progress: Progress = silent, views: Sequence[View] = ()
) -> InstantModel:
    """It chooses its views, unless it is given those of an earlier fit."""
    task.check(needs_examples=False)
    filled = with_stand_ins(task, networks.small, progress)
    if views:
        readings = read_through(views, networks, filled, progress)
    else:
        readings = choose_views(networks, filled, progress)
    model, held_out = _joined(readings, blended(readings, filled))
    labels = torch.tensor(filled.task.labels)
    if len(task.pool) >= _LEAST_POOL_PER_CLASS * len(task.classes):
        states = [each.view.read(task.pool, progress, "Reading the pool") for each in readings]
        from_pool = pool.pool_prototypes(
            [torch.cat([each.states, own]) for each, own in zip(readings, states, strict=True)],
            labels,
            torch.cat([held_out, model.scores_of(states)]),
        )
        model = _mixed(model, "The pool", pool.SHARE, *from_pool)
    if min(task.counts) >= regression.LEAST_EXAMPLES:
        fitted = regression.regression([each.states for each in readings], labels)
        model = _mixed(model, "Logistic regression", regression.SHARE, *fitted)
    return model


def _mixed(
    model: InstantModel, name: str, share: float, weight: Tensor, bias: Tensor
) -> InstantModel:
    """With a share of its scores given over to another linear map."""
    kept, words = 1 - share, model.word_signal
    return InstantModel(
        model.views,
        kept * model.weight + share * weight,
        kept * model.bias + share * bias,
        {signal: kept * own for signal, own in model.shares.items()} | {name: share},
        words and replace(words, gain=kept * words.gain),
    )


def _joined(readings: Sequence[Reading], weights: Blend) -> tuple[InstantModel, Tensor]:
    """The model, and the examples' held-out scores under it."""
    every = [signal for each in readings for signal in each.signals]
    weight_of = {signal.name: w for signal, w in zip(every, weights.weights, strict=True)}
    weight = torch.cat(
        [
            torch.stack([weight_of[s.name] * s.weight for s in each.signals]).sum(0)
            for each in readings
        ]
    )
    words = None
    if ground := readings[0].ground:
        gain = weight_of.get(LABEL_WORDS, 0.0) / float(signals.spread(ground.scores))
        words = WordSignal(tuple(own.words for own in ground.verbalizer), ground.centre, gain)
    model = InstantModel(
        tuple(each.view for each in readings),
        weight,
        -torch.cat([each.centre for each in readings]) @ weight,
        {name: w / sum(weights.weights) for name, w in weight_of.items()},
        words,
    )
    return model, torch.stack([weight_of[s.name] * s.held_out for s in every]).sum(0)
