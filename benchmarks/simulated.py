"""A person who labels as a dataset does, beside the live model."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.data import TEST_ROWS, Split
from fstc_core.instant.views import Networks
from fstc_core.labelling.live import LiveModel
from fstc_core.task import ClassSpec, Example, Task

SETS = ("ag_news", "trec6", "sms_spam", "banking77")
POOL_TEXTS, DRAWN_FROM = 1500, 2000


@dataclass
class Session:
    """Each seed draws another pool, in another order."""

    names: list[str]
    truth: dict[str, int]
    pool: list[str]
    test: Split
    live: LiveModel
    examples: list[Example] = field(default_factory=list)

    @classmethod
    def begin(cls, folder: Path, seed: int, networks: Networks) -> Session:
        train = Split.read(folder / "train.csv")
        names = sorted(set(train.labels))
        truth = {t.strip(): names.index(c) for t, c in zip(train.texts, train.labels, strict=True)}
        pool = random.Random(seed).sample(list(truth)[:DRAWN_FROM], POOL_TEXTS)
        test = Split.read(folder / "test.csv").head(TEST_ROWS)
        return cls(names, truth, pool, test, LiveModel(networks))

    def label(self, texts: list[str]) -> None:
        """Then refit, once the pool has been read."""
        self.examples += [Example(text, self.truth[text]) for text in texts]
        self.pool = [text for text in self.pool if text not in texts]
        task = Task(tuple(map(ClassSpec, self.names)), tuple(self.examples), pool=tuple(self.pool))
        self.live.networks.small.read(self.pool)
        self.live.refit(task)
        while any(view.unread(self.pool) for view in self.live.wanted):
            for view in self.live.wanted:
                view.read(self.pool)
            self.live.refit(task)
