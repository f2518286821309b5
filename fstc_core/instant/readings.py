"""What each view makes of the examples, and how well some views do together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from fstc_core.amlda.groundwork import Groundwork
from fstc_core.amlda.head import balanced_centre
from fstc_core.amlda.verbalizer import anchors
from fstc_core.instant import signals
from fstc_core.instant.blend import Blend, blend
from fstc_core.instant.signals import Signal
from fstc_core.instant.stand_ins import Filled
from fstc_core.instant.views import MaskView, SentenceView, View
from fstc_core.progress import Progress
from fstc_core.task import Task, Template
from fstc_core.text.concepts import name_texts

LABEL_WORDS = "Label words"
_WORDS_PRIOR, _PROTOTYPES_PRIOR, _NAMES_PRIOR = 0.8, 0.7, 0.5


@dataclass(frozen=True)
class Reading:
    view: View
    states: Tensor
    centre: Tensor
    signals: list[Signal]
    ground: Groundwork | None = None


def blended(readings: Sequence[Reading], filled: Filled) -> Blend:
    labels = torch.tensor(filled.task.labels)
    every = [signal for each in readings for signal in each.signals]
    return blend(every, labels, torch.arange(len(labels)) < filled.real)


def mask_reading(
    ground: Groundwork, template: Template, filled: Filled, progress: Progress
) -> Reading:
    """The label words are `ground`'s in any template, as they are the ones that a person sees."""
    view, task = MaskView(ground.backbone, template), filled.task
    states, labels, centre = _states(view, filled, progress)
    found = [signals.prototypes("Mask states", states, labels, _PROTOTYPES_PRIOR)]
    if _names_speak(task):
        lm = ground.backbone.lm
        given = anchors(lm, task)
        for label, spec in enumerate(task.classes):
            given[label] = torch.stack([given[label], *map(lm.word_vector, spec.pinned)]).mean(0)
        shifts = states - centre
        found.insert(
            0, signals.label_words(LABEL_WORDS, shifts, ground.vectors, given, _WORDS_PRIOR)
        )
    ground = replace(ground, task=task, template=template, states=states, centre=centre)
    return Reading(view, states, centre, found, ground)


def sentence_reading(view: SentenceView, kind: str, filled: Filled, progress: Progress) -> Reading:
    states, labels, centre = _states(view, filled, progress)
    found = [signals.prototypes(f"{kind} vectors", states, labels, _PROTOTYPES_PRIOR)]
    if _names_speak(filled.task):
        vectors = view.read(name_texts(filled.task.classes))
        title = f"{kind} vectors of the names"
        found.append(signals.names(title, states - centre, vectors, _NAMES_PRIOR))
    return Reading(view, states, centre, found)


def _states(view: View, filled: Filled, progress: Progress) -> tuple[Tensor, Tensor, Tensor]:
    """The examples' states, labels and centre."""
    states = filled.restyled(view, view.read(filled.task.texts, progress, "Reading the examples"))
    labels = torch.tensor(filled.task.labels)
    return states, labels, balanced_centre(states, labels)


def _names_speak(task: Task) -> bool:
    """0, 1 and 2 do not, and a handful of examples could not show it."""
    return task.has_word_choices or any(spec.is_described for spec in task.classes)
