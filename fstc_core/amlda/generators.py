"""LEG and PGG: new training prompts that set a class's label words beside its texts."""

from collections.abc import Sequence
from dataclasses import dataclass

from fstc_core.amlda.verbalizer import ClassWords
from fstc_core.task import Prompt, Template


@dataclass(frozen=True)
class EnhancedTemplate:
    template: Template
    words: tuple[str, ...]


def label_enhanced(
    templates: Sequence[Template], words: ClassWords, m: int
) -> list[EnhancedTemplate]:
    """LEG, Eq 8: each template with the class's top m words. The mask stays, as in Table 5."""
    return [EnhancedTemplate(template, words.top(m)) for template in templates]


def prompt_guided(text: str, enhanced: Sequence[EnhancedTemplate]) -> list[Prompt]:
    """PGG, Eq 9 and 10: the text joined to each, before or after it as the template says."""
    return [Prompt(each.template, text, each.words) for each in enhanced]
