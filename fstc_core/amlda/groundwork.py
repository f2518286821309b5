"""What the frozen model makes of a task: its template, label words and scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from fstc_core.amlda.head import balanced_centre, class_scores
from fstc_core.amlda.template_choice import choose_template
from fstc_core.amlda.verbalizer import ClassWords, build_verbalizer, class_vectors
from fstc_core.lm.backbone import Backbone
from fstc_core.progress import Progress, silent
from fstc_core.task import Example, Prompt, Task, Template, normal_word


@dataclass(frozen=True)
class Groundwork:
    backbone: Backbone
    task: Task
    template: Template
    verbalizer: tuple[ClassWords, ...]
    states: Tensor  # [examples, width]
    vectors: Tensor  # [classes, width]
    centre: Tensor  # [width]
    taught: tuple[Example, ...] = ()
    taught_states: Tensor | None = None

    def with_taught(self, taught: Sequence[Example], progress: Progress) -> Groundwork:
        """Centred on the pool too. Its classes count alike, since it may be mostly one of them."""
        prompts = [Prompt(self.template, example.text) for example in taught]
        states = self.backbone.states(prompts, progress, "Reading the pool")
        labels = torch.tensor([*self.task.labels, *(example.label for example in taught)])
        centre = balanced_centre(torch.cat([self.states, states]), labels)
        return replace(self, centre=centre, taught=tuple(taught), taught_states=states)

    @property
    def scores(self) -> Tensor:
        return class_scores(self.states, self.vectors, self.centre)

    def examples_behind(self, word: str, count: int) -> list[tuple[Example, float]]:
        """The examples that most call for the word at the mask, with its probability there."""
        word, lm = normal_word(word), self.backbone.lm
        ids = lm.vocabulary.token_ids(word)
        of_tokens = (lm.logits(self.states, ids) - self._log_totals).exp()
        # A whole word's cases add up; a word of several tokens gets their geometric mean.
        of_word = of_tokens.sum(1) if word in lm.vocabulary.forms else of_tokens.log().mean(1).exp()
        top = of_word.topk(min(count, len(of_word)))
        examples = [self.task.examples[index] for index in top.indices]
        return list(zip(examples, top.values.tolist(), strict=True))

    @cached_property
    def _log_totals(self) -> Tensor:
        """The softmax's denominators, which take the whole vocabulary: [examples, 1]."""
        logits = map(self.backbone.lm.logits, self.states.split(64))
        return torch.cat([chunk.logsumexp(1, keepdim=True) for chunk in logits])


def lay_groundwork(backbone: Backbone, task: Task, progress: Progress = silent) -> Groundwork:
    task.check()
    template = task.template or choose_template(backbone, task, progress)
    prompts = [Prompt(template, example.text) for example in task.examples]
    states = backbone.states(prompts, progress, "Finding label words")
    verbalizer = build_verbalizer(backbone, task, states)
    vectors = class_vectors(backbone.lm, [own.words for own in verbalizer])
    centre = balanced_centre(states, torch.tensor(task.labels))
    return Groundwork(backbone, task, template, verbalizer, states, vectors, centre)
