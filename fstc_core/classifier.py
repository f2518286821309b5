"""The one door to every model: a scikit-learn classifier of texts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from fstc_core import decision, model_folder
from fstc_core.atomic import replacing
from fstc_core.errors import FstcError, listed
from fstc_core.explanation import Explanation, piece_effects
from fstc_core.inputs import Classes, label_array, task_of, text_list
from fstc_core.observer import Observer
from fstc_core.progress import Progress, terminal_bars
from fstc_core.settings import METHODS, Training, check_count
from fstc_core.task import Concepts, Task, Template, pool_sample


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
        method: str = METHODS[0],
        *,
        model: str | os.PathLike[str] | None = None,
        encoder: str | os.PathLike[str] | None = None,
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
        episodes: int | None = None,
        concept: str | None = None,
        prompts: Sequence[str] | None = None,
        verbose: bool = True,
    ) -> None:
        self.method = method
        self.model = model
        self.encoder = encoder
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
        self.episodes = episodes
        self.concept = concept
        self.prompts = prompts
        self.verbose = verbose

    def fit(
        self,
        X: Iterable[str] = (),  # noqa: N803
        y: Iterable[Any] = (),
        *,
        unlabelled: Iterable[str] | None = None,
        classes: Classes | None = None,
        source_tasks: Iterable[tuple[Iterable[str], Iterable[Any]]] = (),
    ) -> Self:
        """Learn from texts [n] and their labels [n], which are all strings or all numbers.

        `classes` names every class, those without examples too; a dict also describes them.
        `source_tasks` are the texts and labels of other tasks, for CPCL to learn from.
        """
        task, known = task_of(X, y, classes)
        pool = () if unlabelled is None else pool_sample(text_list(unlabelled), task.texts)
        sources = tuple(task_of(texts, labels)[0] for texts, labels in source_tasks)
        self.fit_task(replace(task, pool=pool, sources=sources))
        self.classes_ = known
        return self

    def fit_task(
        self, task: Task, observer: Observer | None = None, cache: Path | None = None
    ) -> Self:
        """Learn from a task with a person's choices in it. `cache` is a file for encoded texts."""
        training = Training(**{field.name: getattr(self, field.name) for field in fields(Training)})
        task = self._checked(task)

        # Only now, so that bad input is refused before torch takes its seconds to import.
        from fstc_core import methods

        request = methods.Request(
            self.method,
            self.model,
            self.encoder,
            self.device,
            int(self.seed),
            training,
            self.episodes if self.method == "cpcl" else None,
            cache,
        )
        with terminal_bars(enabled=self.verbose and observer is None) as bars:
            self.model_ = methods.fit(request, task, observer or Observer(bars))
        self.classes_ = np.array(task.names, dtype=object)
        self.descriptions_ = [spec.description for spec in task.classes]
        self.method_ = self.method
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:  # noqa: N803
        """The likeliest class of each text: [n]."""
        scores = self._scores(text_list(X))
        labels: NDArray[Any] = self.classes_[scores.argmax(axis=1)]
        return labels

    def predict_proba(self, X: Iterable[str]) -> decision.Matrix:  # noqa: N803
        """[n, classes], in the order of `classes_`."""
        return decision.probabilities(self._scores(text_list(X)))

    def answer(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> list[decision.Answer | None]:
        """Each text's label and confidence, or None where the text is empty."""
        given = text_list(texts)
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
    def template_(self) -> str | None:
        """The template in use, whether given or chosen. None if the model reads no template."""
        template: str | None = self.model_.describe()["template"]
        return template

    @property
    def networks_(self) -> list[str]:
        """The pretrained models that it is built on."""
        return [network["name"] for network in self.model_.describe()["networks"]]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that holds everything, the backbone included. It replaces only a model."""
        check_is_fitted(self)
        model_folder.check_destination(Path(folder))
        # The device belongs to the machine, not to the model.
        settings = {k: v for k, v in self.get_params().items() if k not in ("device", "verbose")}
        with replacing(Path(folder)) as draft:
            draft.mkdir()
            paths = {k: os.fspath(v) for k, v in settings.items() if isinstance(v, os.PathLike)}
            manifest = {
                "method": self.method_,
                "settings": settings | paths,
                "classes": self.classes_.tolist(),
                "descriptions": self.descriptions_,
            }
            self.model_.save(draft)
            model_folder.write_manifest(draft, manifest | self.model_.describe())

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, device: str = "auto", verbose: bool = True
    ) -> Self:
        manifest = model_folder.read_manifest(Path(folder))
        from fstc_core import methods

        try:
            loaded = cls(**manifest["settings"], device=device, verbose=verbose)
            loaded.classes_ = label_array(manifest["classes"])
            loaded.descriptions_, loaded.method_ = manifest["descriptions"], manifest["method"]
            loaded.model_ = methods.load(Path(folder), manifest, device)
        except (KeyError, TypeError, OSError, SafetensorError) as error:
            raise model_folder.damaged(Path(folder), error) from error
        return loaded

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _checked(self, task: Task) -> Task:
        """With the settings that belong to the task laid over it."""
        if self.method not in METHODS:
            raise FstcError(f"There is no method {self.method!r}. Choose from {listed(METHODS)}.")
        if self.episodes is not None:
            check_count("episodes", self.episodes, least=0)
        if task.sources and self.method != "cpcl":
            raise FstcError("Only CPCL learns from source tasks. Choose the method 'cpcl'.")
        if self.template is not None:
            task = replace(task, template=Template.for_classifying(self.template))
        prompts = task.concepts.prompts if self.prompts is None else self.prompts
        concepts = Concepts(
            self.concept or task.concepts.form,
            (prompts,) if isinstance(prompts, str) else tuple(prompts),
        )
        for source in task.sources:
            source.check()
        task.check(needs_examples=self.method == "amlda")
        return replace(task, concepts=concepts)

    def _scores(self, texts: Sequence[str], progress: Progress | None = None) -> decision.Matrix:
        check_is_fitted(self)
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        with terminal_bars(enabled=self.verbose and progress is None) as bars:
            scores = self.model_.scores(list(places), progress or bars)
        return scores[[places[text] for text in texts]]
