"""Episodes: small tasks of a few classes, each with support texts, queries and prompts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

from fstc_core.task import Concepts, Example, Task
from fstc_core.text.concepts import concept_texts

MOST_WAYS = 8
TEXTS_PER_EPISODE = 32
# Each prompt is read with a gradient, so an episode takes a few and the last prototypes take all.
PROMPTS_PER_EPISODE = 2


@dataclass(frozen=True)
class Episode:
    """Labels count from 0 within the episode."""

    support: list[Example]
    queries: list[Example]
    prompts: list[list[str]]  # the same number for each class


def draw_episodes(
    task: Task, concepts: Concepts, taught: Sequence[Example], rng: random.Random
) -> Iterator[Episode]:
    """Without end. Texts that another model labelled are only ever queries."""
    prompts = concept_texts(task.classes, concepts)
    own = _by_class(task.examples, len(task.classes))
    borrowed = [cycle(rng.sample(t, len(t))) if t else None for t in _by_class(taught, len(own))]
    ways = min(MOST_WAYS, len(own))
    size = TEXTS_PER_EPISODE // ways
    waiting: list[int] = []
    while True:
        # Every class has its turn before any has another.
        if len(waiting) < ways:
            waiting += [c for c in rng.sample(range(len(own)), len(own)) if c not in waiting]
        labels, waiting = waiting[:ways], waiting[ways:]
        support, queries = [], []
        for place, label in enumerate(labels):
            more = borrowed[label]
            texts = rng.sample(own[label], min(len(own[label]), size // 2 if more else size))
            # A class's only example is its own query: the concept still has to come to it.
            shots = (len(texts) + 1) // 2
            asked = texts[shots:] or texts
            if more:
                asked = [*texts[shots:], *(next(more) for _ in range(size - len(texts)))]
            support += [Example(text, place) for text in texts[:shots]]
            queries += [Example(text, place) for text in asked]
        picked = rng.sample(range(len(prompts[0])), min(PROMPTS_PER_EPISODE, len(prompts[0])))
        if queries:
            yield Episode(support, queries, [[prompts[c][p] for p in picked] for c in labels])


def _by_class(examples: Sequence[Example], classes: int) -> list[list[str]]:
    texts: list[list[str]] = [[] for _ in range(classes)]
    for example in examples:
        texts[example.label].append(example.text)
    return texts
