"""Examples for the classes that have none, from the pool or from their names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from fstc_core.amlda.head import balanced_centre
from fstc_core.instant.signals import directions
from fstc_core.instant.teaching import surest
from fstc_core.instant.views import SentenceView, View
from fstc_core.progress import Progress
from fstc_core.task import Concepts, Example, Task
from fstc_core.text.concepts import concept_texts, name_texts

_FROM_THE_POOL = 8


@dataclass(frozen=True)
class Filled:
    """A task in which every class has examples: real ones, texts of the pool, then sentences."""

    task: Task
    real: int
    texts: int  # how many are not sentences made from a name

    def only(self, examples: Sequence[Example]) -> Filled:
        """Some of its examples, in their order."""
        real, made = set(self.task.examples[: self.real]), set(self.task.examples[self.texts :])
        return Filled(
            replace(self.task, examples=tuple(examples)),
            sum(example in real for example in examples),
            sum(example not in made for example in examples),
        )

    def restyled(self, view: View, states: Tensor) -> Tensor:
        """The sentences' states moved to where real texts lie, or they would be known by style."""
        if self.texts in (0, len(states)):
            return states
        labels = torch.tensor(self.task.labels[: self.texts])
        sentences = concept_texts(self.task.classes, Concepts())
        made = view.read([text for label in labels.unique() for text in sentences[label]])
        shift = balanced_centre(states[: self.texts], labels) - made.mean(0)
        return torch.cat([states[: self.texts], states[self.texts :] + shift])


def with_stand_ins(task: Task, view: SentenceView, progress: Progress) -> Filled:
    empty = {label for label, count in enumerate(task.counts) if not count}
    texts = list(task.examples)
    sentences = concept_texts(task.classes, Concepts())
    if empty and task.pool:
        states = view.read(task.pool, progress, "Reading the pool")
        # The pool's own centre would spread its largest class over all the others.
        centre = view.read([text for own in sentences for text in own]).mean(0)
        scores = (states - centre) @ directions(view.read(name_texts(task.classes)))
        texts += [e for e in surest(task.pool, scores, _FROM_THE_POOL) if e.label in empty]
    empty -= {example.label for example in texts}
    made = [Example(text, label) for label in sorted(empty) for text in sentences[label]]
    return Filled(replace(task, examples=(*texts, *made)), len(task.examples), len(texts))
