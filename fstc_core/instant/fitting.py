"""Fits the instant model: picks its views, blends their signals, then learns from the pool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from fstc_core.amlda.groundwork import Groundwork, lay_groundwork
from fstc_core.amlda.head import balanced_centre
from fstc_core.amlda.verbalizer import anchors
from fstc_core.instant import pool, signals
from fstc_core.instant.blend import Blend, blend
from fstc_core.instant.model import InstantModel, WordSignal
from fstc_core.instant.signals import Signal
from fstc_core.instant.stand_ins import Filled, with_stand_ins
from fstc_core.instant.views import MaskView, Networks, SentenceView, View
from fstc_core.progress import Progress, silent
from fstc_core.task import Task
from fstc_core.text.concepts import name_texts

_WORDS_PRIOR, _PROTOTYPES_PRIOR, _NAMES_PRIOR = 0.8, 0.7, 0.5
# With fewer examples, a base-size sentence encoder could beat the mask state only by luck.
_EXAMPLES_TO_COMPARE = 64
_NATS_TO_SWITCH = 3.0
_LEAST_POOL_PER_CLASS = 5


@dataclass(frozen=True)
class _Reading:
    """What one view makes of the examples."""

    view: View
    states: Tensor
    centre: Tensor
    signals: list[Signal]
    ground: Groundwork | None = None


def fit_instant(networks: Networks, task: Task, progress: Progress = silent) -> InstantModel:
    task.check(needs_examples=False)
    filled = with_stand_ins(task, networks.small, progress)
    labels = torch.tensor(filled.task.labels)
    trusted = torch.arange(len(labels)) < filled.real

    def blended(*readings: _Reading) -> tuple[Sequence[_Reading], Blend]:
        return readings, blend([s for each in readings for s in each.signals], labels, trusted)

    mask = _mask_reading(lay_groundwork(networks.masked, filled.task, progress), filled)
    small = _sentence_reading(networks.small, "Sentence", filled, progress)
    readings, weights = blended(mask, small)
    # One base-size pass a text is all that speed allows, so the two kinds compete for it.
    if filled.real >= _EXAMPLES_TO_COMPARE and networks.base:
        base = _sentence_reading(networks.base, "Large sentence", filled, progress)
        rival = blended(small, base)
        if rival[1].loss < weights.loss - _NATS_TO_SWITCH:
            is_steered = networks.backbone_name or task.has_word_choices
            readings, weights = blended(mask, small, base) if is_steered else rival

    model, held_out = _joined(readings, weights)
    if len(task.pool) < _LEAST_POOL_PER_CLASS * len(task.classes):
        return model
    states = [each.view.read(task.pool, progress, "Reading the pool") for each in readings]
    weight, bias = pool.pool_prototypes(
        [torch.cat([each.states, own]) for each, own in zip(readings, states, strict=True)],
        labels,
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


def _mask_reading(ground: Groundwork, filled: Filled) -> _Reading:
    view, labels = MaskView(ground.backbone, ground.template), torch.tensor(ground.task.labels)
    states = filled.restyled(view, ground.states)
    ground = replace(ground, states=states, centre=balanced_centre(states, labels))
    found = [signals.prototypes("Mask states", ground.states, labels, _PROTOTYPES_PRIOR)]
    if _names_speak(ground.task):
        lm, shifts = ground.backbone.lm, ground.states - ground.centre
        given = anchors(lm, ground.task)
        for label, spec in enumerate(ground.task.classes):
            given[label] = torch.stack([given[label], *map(lm.word_vector, spec.pinned)]).mean(0)
        found.insert(
            0, signals.label_words("Label words", shifts, ground.vectors, given, _WORDS_PRIOR)
        )
    return _Reading(view, ground.states, ground.centre, found, ground)


def _sentence_reading(
    view: SentenceView, kind: str, filled: Filled, progress: Progress
) -> _Reading:
    task, labels = filled.task, torch.tensor(filled.task.labels)
    states = filled.restyled(view, view.read(task.texts, progress, "Reading the examples"))
    centre = balanced_centre(states, labels)
    found = [signals.prototypes(f"{kind} vectors", states, labels, _PROTOTYPES_PRIOR)]
    if _names_speak(task):
        vectors = view.read(name_texts(task.classes))
        title = f"{kind} vectors of the names"
        found.append(signals.names(title, states - centre, vectors, _NAMES_PRIOR))
    return _Reading(view, states, centre, found)


def _names_speak(task: Task) -> bool:
    """0, 1 and 2 do not, and a handful of examples could not show it."""
    return task.has_word_choices or any(spec.is_described for spec in task.classes)


def _joined(readings: Sequence[_Reading], weights: Blend) -> tuple[InstantModel, Tensor]:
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
        gain = weight_of.get("Label words", 0.0) / float(signals.spread(ground.scores))
        words = WordSignal(tuple(own.words for own in ground.verbalizer), ground.centre, gain)
    model = InstantModel(
        tuple(each.view for each in readings),
        weight,
        -torch.cat([each.centre for each in readings]) @ weight,
        {name: w / sum(weights.weights) for name, w in weight_of.items()},
        words,
    )
    return model, torch.stack([weight_of[s.name] * s.held_out for s in every]).sum(0)
