"""What is to be learned, and everything a person has decided about it, as plain data."""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from fstc_core.errors import FstcError, listed

TEXT, MASK, WORDS = "{text}", "{mask}", "{words}"
LABEL = "{label}"
MAX_LABEL_WORDS = 100
MAX_POOL = 2000
CONCEPT_FORMS = ("attention", "template", "name")

_PLACEHOLDER = re.compile(r"(\{(?:text|mask|words)\})")


@dataclass(frozen=True)
class Template:
    """A sentence with a place for the text and a blank for the model to fill.

    The templates of augmentation also have `{words}`, where a class's label words go.
    Any other braces are ordinary characters.
    """

    pattern: str

    def __post_init__(self) -> None:
        for placeholder, role in (
            (TEXT, "the text goes"),
            (MASK, "the model should fill in a word"),
        ):
            if (count := self.pattern.count(placeholder)) != 1:
                found = "no" if count == 0 else "more than one"
                raise FstcError(
                    f"The template {self.pattern!r} has {found} {placeholder}. Write {placeholder} "
                    f"once, where {role}, as in '{TEXT} It was {MASK}.'"
                )

    @classmethod
    def for_classifying(cls, pattern: str) -> Template:
        """A template that gives nothing away about a text's class."""
        if WORDS in pattern:
            raise FstcError(
                f"The template {pattern!r} has {WORDS}, which only augmentation can fill. "
                "Remove it."
            )
        return cls(pattern)

    @property
    def parts(self) -> list[str]:
        """The placeholders and the stretches of wording between them, in order."""
        return [part for part in _PLACEHOLDER.split(self.pattern) if part]


class Prompt(NamedTuple):
    """A text in a template: what the language model reads."""

    template: Template
    text: str
    words: tuple[str, ...] = ()

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """Each part of the template with what stands in its place."""
        fillings = {TEXT: self.text, WORDS: ", ".join(self.words)}
        return [(part, fillings.get(part, part)) for part in self.template.parts]


def normal_word(word: str) -> str:
    """A word's upper and lower case are one word."""
    return " ".join(word.split()).lower()


@dataclass(frozen=True)
class ClassSpec:
    """A class, and the label words that a person chose for it. `k` is None when it is adaptive."""

    name: str
    description: str = ""
    pinned: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    k: int | None = None

    @property
    def is_described(self) -> bool:
        """Whether a model could read anything into it, as it cannot into 0, 1 or 2."""
        return any(map(str.isalpha, "".join((self.name, self.description, *self.pinned))))


@dataclass(frozen=True)
class Example:
    text: str
    label: int  # index into Task.classes


@dataclass(frozen=True)
class Review:
    """A person's verdict on one augmented candidate, and their rewording of it, if any.

    It belongs to a source and a template, not to a sentence, so it outlives a change of words.
    """

    source: Example
    template: Template
    approved: bool
    edited_template: Template | None = None
    edited_text: str | None = None


@dataclass(frozen=True)
class Augmentation:
    """The settings of LEG, PGG and LES. Without templates, a set that suits the task is used."""

    words_inserted: int = 3  # the paper's m
    kept_per_example: int = 2  # the paper's L
    templates: tuple[Template, ...] = ()


@dataclass(frozen=True)
class Concepts:
    """How CPCL puts a class into words: by its name, by the first prompt, or by all the prompts."""

    form: str = CONCEPT_FORMS[0]
    prompts: tuple[str, ...] = (
        "This is a {label} text.",
        "This is about {label}.",
        "It is {label}.",
        "A {label} comment.",
        "The topic is {label}.",
        "An example of {label}.",
    )

    def __post_init__(self) -> None:
        if self.form not in CONCEPT_FORMS:
            raise FstcError(
                f"There is no concept form {self.form!r}. Choose from {listed(CONCEPT_FORMS)}."
            )
        if (lacking := [p for p in self.prompts if LABEL not in p]) or not self.prompts:
            found = f"There is no {LABEL} in {listed(lacking)}" if lacking else "There is no prompt"
            raise FstcError(
                f"{found}. Write {LABEL} where the class's name goes, as in 'It is {LABEL}.'"
            )


def pool_order(text: str) -> int:
    return zlib.crc32(text.encode(errors="ignore"))


def pool_sample(texts: Iterable[str], excluded: Iterable[str] = ()) -> tuple[str, ...]:
    """At most MAX_POOL distinct texts, in an order as good as random.

    It depends on the texts alone, so one more label leaves the rest of the sample as it was.
    """
    distinct = set(map(str.strip, texts)) - {"", *map(str.strip, excluded)}
    keyed = ((pool_order(text), text) for text in distinct)
    return tuple(text for _, text in heapq.nsmallest(MAX_POOL, keyed))


@dataclass(frozen=True)
class Task:
    """Without a template, the one that best separates the examples is used."""

    classes: tuple[ClassSpec, ...]
    examples: tuple[Example, ...]
    template: Template | None = None
    augmentation: Augmentation = field(default_factory=Augmentation)
    reviews: tuple[Review, ...] = ()
    pool: tuple[str, ...] = ()  # unlabelled texts, from `pool_sample`
    concepts: Concepts = field(default_factory=Concepts)
    sources: tuple[Task, ...] = ()  # other tasks, for CPCL to learn from

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]

    @property
    def names(self) -> list[str]:
        return [spec.name for spec in self.classes]

    @property
    def labels(self) -> list[int]:
        return [example.label for example in self.examples]

    @property
    def counts(self) -> list[int]:
        """The number of examples in each class."""
        counts = Counter(self.labels)
        return [counts[label] for label in range(len(self.classes))]

    @property
    def has_word_choices(self) -> bool:
        """Whether a person has chosen the template or any label words."""
        chosen = (spec.pinned or spec.banned or spec.k is not None for spec in self.classes)
        return self.template is not None or any(chosen)

    def first(self, per_class: int) -> list[Example]:
        """Each class's first few examples, in their order."""
        seen: Counter[int] = Counter()
        chosen = []
        for example in self.examples:
            seen[example.label] += 1
            if seen[example.label] <= per_class:
                chosen.append(example)
        return chosen

    def check(self, *, needs_examples: bool = True) -> None:
        """Raise unless there is enough to learn from."""
        if len(self.classes) < 2:
            found = f"only one: {listed(self.names)}" if self.classes else "none"
            raise FstcError(
                f"A classifier needs at least two classes, and there is {found}. "
                "Add another class, with a few examples."
            )
        empty = [name for name, count in zip(self.names, self.counts, strict=True) if not count]
        if empty and needs_examples:
            raise FstcError(
                f"There are no examples for {listed(empty)}. "
                "Give each class at least one (five is better), or remove the class. "
                "Only the instant model and CPCL work from a name alone."
            )
        if mute := [c.name for c in self.classes if c.name in empty and not c.is_described]:
            raise FstcError(
                f"There are no examples for {listed(mute)}, and such a name says nothing. "
                "Give it an example, a description or a name in words."
            )
