"""BAVC: each class's label words, from its name, its examples and a person's choices."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from fstc_core.amlda.bmi import adaptive_k, bmi
from fstc_core.errors import FstcError
from fstc_core.lm.backbone import Backbone
from fstc_core.lm.masked import MaskedLM
from fstc_core.task import MAX_LABEL_WORDS, ClassSpec, Task
from fstc_core.text.vocabulary import content_words, name_words

CANDIDATES_PER_EXAMPLE = 100
# Five texts' likeliest words describe those texts. Leaning towards the name describes the class.
NAME_TILT = 10.0
NAME_SHARE = 1 / 3
PIN_WEIGHT = 5.0  # a pinned word counts for this many found ones

_EXAMPLES_AT_ONCE = 64


@dataclass(frozen=True)
class LabelWord:
    word: str
    bmi: float
    weight: float  # its share of the class's score
    origin: Literal["name", "found", "pinned"]


@dataclass(frozen=True)
class ClassWords:
    words: tuple[LabelWord, ...]  # in use, highest BMI first
    ranking: tuple[tuple[str, float], ...]  # the words that k cuts, with their BMI
    k: int
    adaptive_k: int

    def top(self, count: int) -> tuple[str, ...]:
        """The words that augmentation inserts: pinned ones first, then by BMI."""
        ordered = sorted(self.words, key=lambda word: word.origin != "pinned")
        return tuple(word.word for word in ordered[:count])


def build_verbalizer(backbone: Backbone, task: Task, states: Tensor) -> tuple[ClassWords, ...]:
    """`states` are the examples' mask states, [examples, width]."""
    counts, prior = _evidence(backbone, task, states)
    candidates = counts.any(0)
    scores = torch.zeros_like(counts)
    counts, prior = counts[:, candidates], prior[:, candidates]
    likeness = backbone.words.likeness(anchors(backbone.lm, task), candidates)
    prior *= torch.exp(NAME_TILT * likeness.double())
    # Each class gets the same mass, or one with a telling name would take the others' words.
    prior /= (prior * counts).sum(1, keepdim=True)
    scores[:, candidates] = bmi(counts, prior)
    owners = scores.max(0).indices

    pinned = {word for spec in task.classes for word in spec.pinned}
    own_names = name_words(task.names)
    named = {word for words in own_names for word in words}
    verbalizer = []
    for label, spec in enumerate(task.classes):
        unavailable = pinned | set(spec.banned)
        names = [word for word in own_names[label] if word not in unavailable]
        owned = torch.where(owners == label, scores[label], 0.0)
        ranking = _ranking(backbone.lm, owned, unavailable | (named - set(names)))
        verbalizer.append(_class_words(backbone.lm, spec, names, ranking, scores[label]))
    return tuple(verbalizer)


def anchors(lm: MaskedLM, task: Task) -> Tensor:
    """What each class is said to be about, as a word vector: its name and description alike."""

    def anchor(name: list[str], spec: ClassSpec) -> Tensor:
        phrases = filter(None, (name, content_words(spec.description)))
        means = [torch.stack(list(map(lm.word_vector, words))).mean(0) for words in phrases]
        return torch.stack(means).mean(0)

    return torch.stack(list(map(anchor, name_words(task.names), task.classes, strict=True)))


def class_vectors(lm: MaskedLM, words: Sequence[Sequence[LabelWord]]) -> Tensor:
    """W_s of Eq 11, [classes, width]."""
    means = word_means(lm, words)
    return gains(means) * (means - means.mean(0))


def gains(means: Tensor) -> Tensor:
    """What brings each class to the same distance from the others' middle: [classes, 1].

    A broad class's words point different ways. Their mean is short, and would lose close calls.
    """
    lengths: Tensor = (means - means.mean(0)).norm(dim=1, keepdim=True)
    return lengths.mean() / lengths.clamp(min=1e-6)


def word_means(lm: MaskedLM, words: Sequence[Sequence[LabelWord]]) -> Tensor:
    """Each class's row whose product with a state is the weighted mean logit of its words."""
    return torch.stack(
        [
            torch.stack([word.weight * lm.word_vector(word.word) for word in own]).sum(0)
            for own in words
        ]
    )


def word_parts(
    lm: MaskedLM, words: Sequence[Sequence[LabelWord]], label: int, shift: Tensor
) -> list[tuple[str, float]]:
    """Each word's part in the class's score for a centred state, largest first."""
    means = word_means(lm, words)
    shift, middle = gains(means)[label] * shift, means.mean(0)
    parts = [
        (word.word, word.weight * float(shift @ (lm.word_vector(word.word) - middle)))
        for word in words[label]
    ]
    return sorted(parts, key=lambda part: -part[1])


def _evidence(backbone: Backbone, task: Task, states: Tensor) -> tuple[Tensor, Tensor]:
    """count(v, C) and Pr(v | C), each [classes, words], as means over the class's examples."""
    counts = torch.zeros(len(task.classes), len(backbone.lm.vocabulary.words), dtype=torch.float64)
    prior = torch.zeros_like(counts)
    chunks = zip(
        states.split(_EXAMPLES_AT_ONCE),
        torch.tensor(task.labels).split(_EXAMPLES_AT_ONCE),
        strict=True,
    )
    for chunk, labels in chunks:
        probabilities = backbone.words.probabilities(chunk)
        top = probabilities.topk(min(CANDIDATES_PER_EXAMPLE, counts.shape[1])).indices
        counts.index_put_((labels[:, None], top), counts.new_ones(()), accumulate=True)
        prior.index_add_(0, labels, probabilities.double())
    sizes = torch.tensor(task.counts)[:, None]
    return counts / sizes, prior / sizes


def _ranking(lm: MaskedLM, scores: Tensor, excluded: set[str]) -> list[tuple[str, float]]:
    top = scores.topk(min(MAX_LABEL_WORDS + len(excluded), len(scores)))
    words = [lm.vocabulary.words[index] for index in top.indices.tolist()]
    ranked = zip(words, top.values.tolist(), strict=True)
    return [(word, score) for word, score in ranked if score > 0 and word not in excluded][
        :MAX_LABEL_WORDS
    ]


def _class_words(
    lm: MaskedLM,
    spec: ClassSpec,
    names: list[str],
    ranking: list[tuple[str, float]],
    scores: Tensor,
) -> ClassWords:
    knee = adaptive_k(torch.tensor([score for _, score in ranking]))
    pinned = [word for word in spec.pinned if lm.word_vector(word).any()]
    fewest = 0 if names or pinned else 1
    k = knee if spec.k is None else min(max(spec.k, fewest), len(ranking))
    votes = {word: 1.0 for word, _ in ranking[:k]} | dict.fromkeys(pinned, PIN_WEIGHT)
    if not votes and not names:
        raise FstcError(
            f"{spec.name!r} has no label words. Give it another name, or examples of its own."
        )

    name_share = NAME_SHARE if names and votes else float(bool(names))
    weights: Counter[str] = Counter()
    for share, group in ((1 - name_share, votes), (name_share, dict.fromkeys(names, 1.0))):
        weights.update({word: share * vote / sum(group.values()) for word, vote in group.items()})

    def label_word(word: str) -> LabelWord:
        score = float(scores[lm.vocabulary.index[word]]) if word in lm.vocabulary.index else 0.0
        if word in spec.pinned:
            return LabelWord(word, score, weights[word], "pinned")
        return LabelWord(word, score, weights[word], "name" if word in names else "found")

    words = sorted(map(label_word, weights), key=lambda word: -word.bmi)
    return ClassWords(tuple(words), tuple(ranking), k, knee)
