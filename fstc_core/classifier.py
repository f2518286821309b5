"""The one door to every model: a scikit-learn classifier of texts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from fstc_core import decision, model_folder
from fstc_core.atomic import replacing
from fstc_core.errors import FstcError, listed
from fstc_core.explanation import Explanation, piece_effects
from fstc_core.progress import Progress, terminal_bars
from fstc_core.settings import METHODS, Training
from fstc_core.task import ClassSpec, Example, Task, Template

if TYPE_CHECKING:
    from fstc_core.amlda.training import Observer


class FewShotClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A text classifier that learns from a few examples of each class.

    Labels double as class names, and names that mean something ("Sports") work better than
    numbers. docs/python.md describes each parameter.

    Examples
    --------
    >>> model = FewShotClassifier().fit(texts, labels)  # doctest: +SKIP
    >>> model.predict(["The match went to penalties."])  # doctest: +SKIP
    array(['Sports'], dtype=object)
    """

    classes_: NDArray[Any]

    def __init__(
        self,
        method: str = "amlda",
        *,
        model: str | os.PathLike[str] | None = None,
        template: str | None = None,
        seed: int = 0,
        device: str = "auto",
        epochs: int | None = Training.epochs,
        learning_rate: float = Training.learning_rate,
        batch_size: int = Training.batch_size,
        augment: bool = Training.augment,
        augmented_weight: float = Training.augmented_weight,
        adversarial: bool = Training.adversarial,
        adversarial_weight: float = Training.adversarial_weight,
        epsilon: float = Training.epsilon,
        epsilon_form: str = Training.epsilon_form,
        verbose: bool = True,
    ) -> None:
        self.method = method
        self.model = model
        self.template = template
        self.seed = seed
        self.device = device
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.augment = augment
        self.augmented_weight = augmented_weight
        self.adversarial = adversarial
        self.adversarial_weight = adversarial_weight
        self.epsilon = epsilon
        self.epsilon_form = epsilon_form
        self.verbose = verbose

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:  # noqa: N803
        """Learn from texts [n] and their labels [n], which are all strings or all numbers."""
        texts, labels = _texts(X), _labels(y)
        if len(texts) != len(labels):
            raise FstcError(
                f"There are {len(texts)} texts and {len(labels)} labels. Give one label a text."
            )
        if blank := [index for index, text in enumerate(texts) if not text.strip()]:
            raise FstcError(f"The texts at positions {listed(blank)} are empty. Remove them.")
        classes, indices = np.unique(labels, return_inverse=True)
        specs = tuple(ClassSpec(str(label)) for label in classes)
        self.fit_task(Task(specs, tuple(map(Example, texts, indices.tolist()))))
        self.classes_ = classes
        return self

    def fit_task(
        self, task: Task, observer: "Observer | None" = None, cache: Path | None = None
    ) -> Self:
        """Learn from a task with a person's choices in it. `cache` is a file for encoded texts."""
        if self.method not in METHODS:
            raise FstcError(f"There is no method {self.method!r}. Choose from {listed(METHODS)}.")
        training = Training(**{field.name: getattr(self, field.name) for field in fields(Training)})
        if self.template is not None:
            task = replace(task, template=Template.for_classifying(self.template))
        task.check()

        # Only now, so that bad input is refused before torch takes its seconds to import.
        from fstc_core.amlda.training import Observer, fit_amlda
        from fstc_core.lm.backbone import Backbone

        with terminal_bars(enabled=self.verbose and observer is None) as bars:
            observer = observer or Observer(bars)
            name = None if self.model is None else os.fspath(self.model)
            backbone = Backbone.load(name, self.device, cache, observer.progress)
            self.model_ = fit_amlda(backbone, task, training, int(self.seed), observer)
        self.classes_ = np.array(task.names, dtype=object)
        self.descriptions_ = [spec.description for spec in task.classes]
        self.backbone_ = {"name": backbone.lm.name, "revision": backbone.revision}
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:  # noqa: N803
        """The likeliest class of each text: [n]."""
        scores = self._scores(_texts(X))
        labels: NDArray[Any] = self.classes_[scores.argmax(axis=1)]
        return labels

    def predict_proba(self, X: Iterable[str]) -> decision.Matrix:  # noqa: N803
        """[n, classes], in the order of `classes_`."""
        return decision.probabilities(self._scores(_texts(X)))

    def answer(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> list[decision.Answer | None]:
        """Each text's label and confidence, or None where the text is empty."""
        given = _texts(texts)
        scores = self._scores([text for text in given if text.strip()], progress)
        answers = iter(decision.answers(scores, self.classes_))
        return [next(answers) if text.strip() else None for text in given]

    def explain(self, text: str) -> Explanation:
        """A text's probabilities, and the words that decided: its own, and the label words."""
        probabilities = self.predict_proba([text])[0]
        label, classes = int(probabilities.argmax()), self.classes_.tolist()
        return Explanation(
            classes[label],
            dict(zip(classes, probabilities.tolist(), strict=True)),
            piece_effects(text, label, self.model_.scores),
            self.model_.word_support(text, label),
        )

    @property
    def template_(self) -> str:
        """The template in use, whether given or chosen."""
        return self.model_.template.pattern

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that holds everything, the backbone included. It replaces only a model."""
        check_is_fitted(self)
        model_folder.check_destination(Path(folder))
        # The device belongs to the machine, not to the model.
        settings = {k: v for k, v in self.get_params().items() if k not in ("device", "verbose")}
        with replacing(Path(folder)) as draft:
            draft.mkdir()
            manifest = {
                "settings": settings | {"model": self.model and os.fspath(self.model)},
                "backbone": self.backbone_,
                "classes": self.classes_.tolist(),
                "descriptions": self.descriptions_,
            }
            model_folder.write_manifest(draft, manifest | self.model_.save(draft))

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, device: str = "auto", verbose: bool = True
    ) -> Self:
        manifest = model_folder.read_manifest(Path(folder))
        from fstc_core.amlda.model import AmldaModel

        try:
            loaded = cls(**manifest["settings"], device=device, verbose=verbose)
            loaded.classes_ = _labels(manifest["classes"])
            loaded.descriptions_, loaded.backbone_ = manifest["descriptions"], manifest["backbone"]
            loaded.model_ = AmldaModel.load(Path(folder), manifest, device)
        except (KeyError, TypeError, OSError, SafetensorError) as error:
            raise model_folder.damaged(Path(folder), error) from error
        return loaded

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _scores(self, texts: Sequence[str], progress: Progress | None = None) -> decision.Matrix:
        check_is_fitted(self)
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        with terminal_bars(enabled=self.verbose and progress is None) as bars:
            scores = self.model_.scores(list(places), progress or bars)
        return scores[[places[text] for text in texts]]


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


def _texts(values: Iterable[str]) -> list[str]:
    texts = _column(values, "texts")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise FstcError(
                f"The text at position {position} is {text!r}, not a string. Remove or fill it."
            )
    return list(map(str, texts))


def _labels(values: Iterable[Any]) -> NDArray[Any]:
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
