"""Picks the template under which the frozen model best tells the examples apart."""

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from fstc_core.amlda.head import balanced_centre
from fstc_core.amlda.verbalizer import anchors
from fstc_core.lm.backbone import Backbone
from fstc_core.progress import Progress
from fstc_core.task import Example, Prompt, Task, Template
from fstc_core.text.templates import CONTENDERS

_EXAMPLES_TO_READ = 100
# Telling names measured 0.14 to 0.74 of the examples' own margin, and 0, 1, 2 measure about 0.
_MEANINGLESS_NAMES = 0.1


def template_sample(task: Task) -> list[Example]:
    return task.first(max(2, _EXAMPLES_TO_READ // len(task.classes)))


def choose_template(backbone: Backbone, task: Task, progress: Progress) -> Template:
    sample = template_sample(task)
    prompts = [Prompt(template, example.text) for template in CONTENDERS for example in sample]
    states = backbone.states(prompts, progress, "Choosing a template").split(len(sample))
    labels = torch.tensor([example.label for example in sample])
    names = anchors(backbone.lm, task)

    by_names = torch.stack([name_margin(own, labels, names) for own in states])
    by_examples = torch.stack([example_margin(own, labels) for own in states])
    # A template that scatters its states more has wider margins by that alone.
    spreads = torch.stack([(own - own.mean(0)).norm(dim=1).mean() for own in states])
    # Nothing is fitted to the names' margin, so with a handful of examples it is far the steadier.
    names_tell = by_names.max() > _MEANINGLESS_NAMES * by_examples.max()
    return CONTENDERS[int(((by_names if names_tell else by_examples) / spreads).argmax())]


def name_margin(states: Tensor, labels: Tensor, names: Tensor) -> Tensor:
    """How far the average example's state lies towards its own class's name."""
    directions = normalize(names - names.mean(0), dim=1)
    return ((states - balanced_centre(states, labels)) * directions[labels]).sum(1).mean()


def example_margin(states: Tensor, labels: Tensor) -> Tensor:
    """How far the average example lies on its classmates' side, itself left out of their mean."""
    members = one_hot(labels).float()
    sums, sizes = (members.T @ states)[labels], members.sum(0)[labels, None]
    own = (sums - states) / (sizes - 1).clamp(min=1)
    others = (states.sum(0) - sums) / (len(states) - sizes)
    margins = ((states - (own + others) / 2) * normalize(own - others, dim=1)).sum(1)
    return torch.where(sizes[:, 0] > 1, margins, 0.0).mean()
