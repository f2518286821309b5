"""A class put into sentences, for a sentence encoder to read."""

from collections.abc import Sequence

from fstc_core.task import LABEL, ClassSpec, Concepts
from fstc_core.text.vocabulary import spaced_name


def concept_texts(classes: Sequence[ClassSpec], concepts: Concepts) -> list[list[str]]:
    """Each class's prompts, in one of CPCL's three forms."""
    patterns = {
        "name": (LABEL,),
        "template": concepts.prompts[:1],
        "attention": concepts.prompts,
    }[concepts.form]
    return [[_filled(pattern, spec) for pattern in patterns] for spec in classes]


def name_texts(classes: Sequence[ClassSpec]) -> list[str]:
    return [_filled(LABEL, spec) for spec in classes]


def _filled(pattern: str, spec: ClassSpec) -> str:
    return f"{pattern.replace(LABEL, spaced_name(spec.name))} {spec.description}".strip()
