"""Which views a model reads. Speed allows one base-size pass a text, so several compete for it."""

from collections.abc import Sequence
from dataclasses import replace

from fstc_core.amlda.groundwork import Groundwork, lay_groundwork
from fstc_core.amlda.template_choice import template_sample
from fstc_core.instant.readings import Reading, blended, mask_reading, sentence_reading
from fstc_core.instant.stand_ins import Filled
from fstc_core.instant.views import MaskView, Networks, SentenceView, View
from fstc_core.progress import Progress
from fstc_core.task import Template
from fstc_core.text.templates import CONTENDERS, KIND_OF_THING

# With fewer examples, a rival could win only by luck.
_EXAMPLES_TO_COMPARE = 64
_NATS_TO_SWITCH = 3.0
_SMALL, _BASE = "Sentence", "Large sentence"


def choose_views(networks: Networks, filled: Filled, progress: Progress) -> tuple[Reading, ...]:
    task, ground = filled.task, lay_groundwork(networks.masked, filled.task, progress)
    can_compare = filled.real >= _EXAMPLES_TO_COMPARE
    template = ground.template
    if can_compare and not task.template:
        template = _best_template(ground, networks.small, filled, progress)
    mask = mask_reading(ground, template, filled, progress)
    small = sentence_reading(networks.small, _SMALL, filled, progress)
    if not (can_compare and networks.base):
        return mask, small
    base = sentence_reading(networks.base, _BASE, filled, progress)
    if blended((small, base), filled).loss >= blended((mask, small), filled).loss - _NATS_TO_SWITCH:
        return mask, small
    is_steered = networks.backbone_name or task.has_word_choices
    return (mask, small, base) if is_steered else (small, base)


def read_through(
    views: Sequence[View], networks: Networks, filled: Filled, progress: Progress
) -> tuple[Reading, ...]:
    """The label words come from the view's own template, so a new example is read only once."""

    def reading(view: View) -> Reading:
        if isinstance(view, MaskView):
            task = replace(filled.task, template=view.template)
            ground = lay_groundwork(view.frozen, task, progress)
            return mask_reading(ground, view.template, filled, progress)
        return sentence_reading(view, _SMALL if view == networks.small else _BASE, filled, progress)

    return tuple(map(reading, views))


def _best_template(
    ground: Groundwork, view: SentenceView, filled: Filled, progress: Progress
) -> Template:
    """The one that adds most to the sentence vectors, which need not be the best on its own."""
    sample = filled.only(template_sample(filled.task))
    small = sentence_reading(view, _SMALL, sample, progress)

    def loss(template: Template) -> float:
        found = blended((mask_reading(ground, template, sample, progress), small), sample).loss
        return found - _NATS_TO_SWITCH * (template == ground.template)

    return min((*CONTENDERS, KIND_OF_THING), key=loss)
