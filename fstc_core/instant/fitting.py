"""Fits the instant model: blends its views' signals, then learns from the pool."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from fstc_core.instant import pool, signals
from fstc_core.instant.blend import Blend
from fstc_core.instant.model import InstantModel, WordSignal
from fstc_core.instant.readings import LABEL_WORDS, Reading, blended
from fstc_core.instant.stand_ins import with_stand_ins
from fstc_core.instant.view_choice import choose_views
from fstc_core.instant.views import Networks
from fstc_core.progress import Progress, silent
from fstc_core.task import Task

_LEAST_POOL_PER_CLASS = 5


def fit_instant(networks: Networks, task: Task, progress: Progress = silent) -> InstantModel:
    task.check(needs_examples=False)
    filled = with_stand_ins(task, networks.small, progress)
    readings = choose_views(networks, filled, progress)
    model, held_out = _joined(readings, blended(readings, filled))
    if len(task.pool) < _LEAST_POOL_PER_CLASS * len(task.classes):
        return model
    states = [each.view.read(task.pool, progress, "Reading the pool") for each in readings]
    weight, bias = pool.pool_prototypes(
        [torch.cat([each.states, own]) for each, own in zip(readings, states, strict=True)],
        torch.tensor(filled.task.labels),
        torch.cat([held_out, model.scores_of(states)]),
    )
    kept, words = 1 - pool.SHARE, model.word_signal
    return InstantModel(
        model.views,
        kept * model.weight + pool.SHARE * weight,
        kept * model.bias + pool.SHARE * bias,
        {name: kept * share for name, share in model.shares.items()} | {"The pool": pool.SHARE},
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
