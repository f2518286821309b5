"""Finding a project's texts by their words, meaning, label and prediction."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

from fstc_core.project.predictions import LIVE, PREDICTED
from fstc_core.project.store import Project

NO_LABEL, ANY_LABEL = 0, -1
ORDERS = {
    "Newest": "own.id desc",
    "Least sure": "confidence nulls last",
    "Surest": "confidence desc",
}
_TEXTS_AT_ONCE = 4096
_MOST_EXAMPLES_READ = 200


@dataclass(frozen=True)
class Filter:
    words: str = ""  # a text must hold each, in any case and order
    label: int | None = None
    predicted: int | None = None
    confidence: tuple[float, float] = (0.0, 1.0)
    order: str = next(iter(ORDERS))


class Match(NamedTuple):
    id: int
    class_id: int | None
    origin: str | None
    predicted: int | None
    confidence: float | None


def search(project: Project, wanted: Filter) -> list[Match]:
    rows = project.db.execute(
        f"""select own.id, label.class_id, origin, guess.class_id, confidence
        from present_texts as own
        left join current_labels as label on label.text_id = own.id
        left join {PREDICTED} as guess on guess.text_id = own.id
        where (:label is null or coalesce(label.class_id, {NO_LABEL}) = :label
            or (:label = {ANY_LABEL} and label.class_id not null))
        and (:predicted is null or guess.class_id = :predicted)
        and (:high - :low = 1 or confidence between :low and :high)
        and not exists (select 1 from json_each(:words) where not instr(casefold(text), value))
        order by {ORDERS[wanted.order]}""",
        {
            "model": LIVE,
            "label": wanted.label,
            "predicted": wanted.predicted,
            "low": wanted.confidence[0],
            "high": wanted.confidence[1],
            "words": json.dumps(wanted.words.casefold().split()),
        },
    )
    return list(map(Match._make, rows))


def by_likeness(project: Project, query: str, ids: Sequence[int], read: int = 0) -> list[int]:
    """The likest first, among those that have been read. The first `read` are read if need be."""
    from fstc_core.instant.views import Networks

    view = Networks(cache=project.cache_file).small
    # What a person asks is not the project's, so it stays out of the cache.
    vector = view.read_uncached([query], lambda done: None)[0]
    view.read(list(project.examples.texts(ids[:read]).values()))
    likeness: dict[int, float] = {}
    for batch in batched(ids, _TEXTS_AT_ONCE, strict=False):
        texts = project.examples.texts(batch)
        unread = set(view.unread(list(texts.values())))
        if known := {i: text for i, text in texts.items() if text not in unread}:
            likeness.update(
                zip(known, (view.read(list(known.values())) @ vector).tolist(), strict=True)
            )
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def nearest_examples(project: Project, text: str, count: int) -> list[tuple[str, int]]:
    """Each with its class's id."""
    examples = {example.id: example for example in reversed(project.examples.for_training())}
    nearest = by_likeness(project, text, list(examples), _MOST_EXAMPLES_READ) if examples else []
    return [(examples[i].text, examples[i].class_id) for i in nearest[:count]]
