"""Lists, arrays and Series from a caller's program, checked and turned into a task."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fstc_core.errors import FstcError, listed
from fstc_core.task import ClassSpec, Example, Task

type Classes = Iterable[Any] | Mapping[Any, str]


def task_of(
    texts: Iterable[str], labels: Iterable[Any], classes: Classes | None = None
) -> tuple[Task, NDArray[Any]]:
    """The task, and its classes in the caller's own type."""
    given, marks = text_list(texts), label_array(labels)
    if len(given) != len(marks):
        raise FstcError(
            f"There are {len(given)} texts and {len(marks)} labels. Give one label a text."
        )
    if blank := [index for index, text in enumerate(given) if not text.strip()]:
        raise FstcError(f"The texts at positions {listed(blank)} are empty. Remove them.")
    descriptions = classes if isinstance(classes, Mapping) else {}
    known = np.unique(marks if classes is None else label_array(list(descriptions) or classes))
    places = {label: place for place, label in enumerate(known.tolist())}
    if unknown := [label for label in dict.fromkeys(marks.tolist()) if label not in places]:
        raise FstcError(
            f"The labels {listed(unknown)} are not among the classes {listed(places)}. "
            "Add them to the classes, or correct them."
        )
    specs = tuple(ClassSpec(str(label), descriptions.get(label) or "") for label in places)
    examples = map(Example, given, map(places.__getitem__, marks.tolist()), strict=True)
    return Task(specs, tuple(examples)), known


def _column(values: Any, what: str) -> list[Any]:
    """Iterating over a string or a table would quietly give its letters or its column names."""
    shape: Sequence[int] = getattr(values, "shape", ())
    if len(shape) == 2 and shape[1] == 1:
        return list(np.asarray(values, dtype=object)[:, 0])
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable) or len(shape) > 1:
        raise FstcError(
            f"Give the {what} as a list or one column, not as a {type(values).__name__}."
        )
    return list(values)


def text_list(values: Iterable[str]) -> list[str]:
    texts = _column(values, "texts")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise FstcError(
                f"The text at position {position} is {text!r}, not a string. Remove or fill it."
            )
    return list(map(str, texts))


def label_array(values: Iterable[Any]) -> NDArray[Any]:
    labels = [v.item() if isinstance(v, np.generic) else v for v in _column(values, "labels")]
    are_names = all(isinstance(label, str) for label in labels[:1])
    for position, label in enumerate(labels):
        is_name = isinstance(label, str) and label.strip()
        is_number = isinstance(label, int | float) and label == label
        if not (is_name if are_names else is_number):
            raise FstcError(
                f"The label at position {position} is {label!r}. "
                "Give every text one label, and make them all strings or all numbers."
            )
    return np.array(labels, dtype=object if are_names else None)
