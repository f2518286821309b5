"""Generates candidates, scores them, and lays a person's verdicts over the selector's."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from fstc_core.amlda.generators import label_enhanced, prompt_guided
from fstc_core.amlda.groundwork import Groundwork
from fstc_core.amlda.head import balanced_centre, class_scores, entropy
from fstc_core.amlda.selector import Verdict, select
from fstc_core.progress import Progress, silent
from fstc_core.task import Example, Prompt, Review, Template
from fstc_core.text.templates import augmenting_templates

# The paper's largest setting. Beyond it, real examples do the work and nobody would read the rest.
SOURCES_PER_CLASS = 20


@dataclass(frozen=True)
class Candidate:
    source: Example
    template: Template
    prompt: Prompt  # with the person's edits
    entropy: float
    source_entropy: float
    predicted: int
    verdict: Verdict
    review: Review | None
    centre: Tensor  # of its template's states, [width]

    @property
    def approved(self) -> bool:
        return self.review.approved if self.review else self.verdict is Verdict.KEPT

    def reviewed(self, *, approved: bool) -> Review:
        """A person's verdict on it, with any earlier edit kept."""
        return replace(
            self.review or Review(self.source, self.template, approved), approved=approved
        )

    def edited(self, template: Template, text: str) -> Review:
        """Rewording a candidate approves it."""
        return Review(
            self.source,
            self.template,
            approved=True,
            edited_template=template if template != self.template else None,
            edited_text=text if text != self.source.text else None,
        )


def templates_of(ground: Groundwork) -> tuple[Template, ...]:
    return ground.task.augmentation.templates or augmenting_templates(ground.template)


def make_candidates(ground: Groundwork, progress: Progress = silent) -> list[Candidate]:
    """Source by source, each in every template."""
    task, templates = ground.task, templates_of(ground)
    reviews = {(review.source, review.template): review for review in task.reviews}
    wanted = {*task.first(SOURCES_PER_CLASS), *(review.source for review in task.reviews)}
    sources = [example for example in dict.fromkeys(task.examples) if example in wanted]
    enhanced = [
        label_enhanced(templates, own, task.augmentation.words_inserted)
        for own in ground.verbalizer
    ]
    generated = [
        (s, prompt) for s in sources for prompt in prompt_guided(s.text, enhanced[s.label])
    ]
    prompts = [
        _edited(prompt, reviews.get((source, prompt.template))) for source, prompt in generated
    ]

    # Every template leans towards some words, so each is centred on its own candidates.
    states = ground.backbone.states(prompts, progress, "Scoring candidates")
    labels = torch.tensor([source.label for source in sources])
    by_template = states.view(len(sources), len(templates), -1).unbind(1)
    centres = [balanced_centre(own, labels) for own in by_template] * len(sources)
    scores = class_scores(states, ground.vectors, torch.stack(centres))
    entropies, predicted = entropy(scores).tolist(), scores.argmax(1).tolist()

    origins = [source for source, _ in generated]
    verdicts = select(
        origins,
        [s.label for s in origins],
        predicted,
        entropies,
        task.augmentation.kept_per_example,
    )
    source_entropy = dict(zip(task.examples, entropy(ground.scores).tolist(), strict=True))
    return [
        Candidate(
            source,
            prompt.template,
            prompts[index],
            entropies[index],
            source_entropy[source],
            predicted[index],
            verdicts[index],
            reviews.get((source, prompt.template)),
            centres[index],
        )
        for index, (source, prompt) in enumerate(generated)
    ]


def _edited(prompt: Prompt, review: Review | None) -> Prompt:
    if review is None:
        return prompt
    return Prompt(
        review.edited_template or prompt.template, review.edited_text or prompt.text, prompt.words
    )
