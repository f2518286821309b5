"""What the worker does between jobs: it follows the labels with a model, and reads the pool."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from statistics import mean

from fstc_core.evaluation import audit
from fstc_core.evaluation.advice import CurvePoint
from fstc_core.evaluation.holdout import Basis, Trial, folds
from fstc_core.instant.views import Networks
from fstc_core.labelling.live import LiveModel, affordable, read_by
from fstc_core.progress import Progress
from fstc_core.project import evidence
from fstc_core.project.assistance import Wishes
from fstc_core.project.predictions import HELD_OUT, LIVE
from fstc_core.project.queue import QUEUE_LENGTH, skipped_ids
from fstc_core.project.runs import Runs
from fstc_core.project.store import Project, digest
from fstc_core.project.sweeping import Pace, Sorter
from fstc_core.task import Example, Task

_GROWTH_TO_REFIT = 1.5


class Assistant:
    def __init__(self, project: Project, progress: Progress) -> None:
        self._project, self._progress, self._pace = project, progress, Pace()
        self._live: LiveModel | None = None
        self._fitted: object = None

    def work(self, wishes: Wishes) -> Iterator[None]:
        """Most urgent first. The worker drops it at any yield if things change, and starts anew."""
        project, stamp = self._project, self._project.stamp()
        with project.snapshot():
            task, class_ids = project.task(), list(project.classes.names())
            pool, scored = project.examples.pool(), evidence.labels(project)
        # Without a pool there is nothing to suggest, and the Words page may want the cores.
        is_followed = bool(task.pool) or wishes.review
        reading = self._follow(affordable(task), class_ids, pool) if is_followed else iter(())
        yield next(reading, None)

        outside = [i for basis in (Basis.SPOT_CHECK, Basis.TEST_FILE) for i, _ in scored[basis]]
        run = Runs(project).finished(wishes.run)
        by_run = Sorter.of_run(project, run) if run else None
        yield from self._sweep(by_run, outside, "Scoring")
        yield from reading
        live = self._sorter(class_ids) if is_followed else None
        if wishes.review and live:
            yield from self._sweep(live, outside, "Scoring")
            yield from self._audit(task, class_ids, stamp)
        yield from self._sweep(by_run, list(pool.values()), "Classifying a sample")
        if not project.settings.paused:
            ids = project.examples.in_pool_order()
            yield from self._sweep(by_run, ids, "Classifying all texts")
            yield from self._sweep(live, ids, "Reading all texts")
            if wishes.review and live and affordable(task) != task:
                yield from self._audit(task, class_ids, stamp)  # now with every example read

    def _follow(self, task: Task, class_ids: list[int], pool: dict[str, int]) -> Iterator[None]:
        """Refits at once, then again as more of the pool has been read."""
        backbone = self._project.settings.backbone
        if self._live is None or self._live.networks.backbone_name != backbone:
            cache, progress = self._project.cache_file, self._progress
            self._live = LiveModel(Networks(backbone, cache=cache, progress=progress), progress)
        live, texts = self._live, list(pool)
        self._refit(live, task, class_ids, pool)
        read = refitted_at = len(read_by(live.wanted, texts))
        # Never without a slice of reading, or quick labels would leave no time for any.
        while read < len(texts):
            self._progress("Reading the pool", read, len(texts))
            wanted = live.wanted
            with self._pace.slice(wanted, texts) as part:
                for view in wanted:
                    view.read(part)
            read = len(read_by(wanted, texts))
            if read == len(texts) or read > _GROWTH_TO_REFIT * refitted_at:
                self._refit(live, task, class_ids, pool)
                read = refitted_at = len(read_by(live.wanted, texts))
            yield
        yield

    def _refit(
        self, live: LiveModel, task: Task, class_ids: list[int], pool: dict[str, int]
    ) -> None:
        project = self._project
        if (state := (task, len(read_by(live.wanted, task.pool)), live)) != self._fitted:
            live.refit(task)
            self._fitted = state
        answered = [*skipped_ids(project), *project.examples.labels_of(pool.values())]
        passed = set(project.examples.texts(answered).values())
        if sorter := self._sorter(class_ids):
            sorter.sort(project, {pool[text]: text for text in live.task.pool})
        picks = [pool[text] for text in live.pick(QUEUE_LENGTH, passed)]
        project.computed.set("picks", picks)

    def _sorter(self, class_ids: list[int]) -> Sorter | None:
        if not (self._live and (model := self._live.model)):
            return None
        version = digest(class_ids, model.bias.tolist(), model.weight.sum(0).tolist())
        return Sorter(LIVE, version, class_ids, model.cached_probabilities, model.views)

    def _sweep(self, sorter: Sorter | None, ids: Sequence[int], stage: str) -> Iterator[None]:
        if sorter:
            yield from sorter.sweep(self._project, ids, self._progress, stage)
            self._project.computed.set("scored", [sorter.model, sorter.version, len(ids)])

    def _audit(self, task: Task, class_ids: list[int], stamp: int) -> Iterator[None]:
        """Held-out predictions for the examples, and a learning curve on the best texts at hand."""
        project, live = self._project, self._live
        assert live is not None
        read = set(read_by(live.views, task.texts))
        task = replace(task, examples=tuple(e for e in task.examples if e.text in read))
        if (done := project.computed.get("audit")) and done["of"] == [stamp, len(read)]:
            return
        ids = {stored.text: stored.id for stored in project.examples.for_training()}
        crossed = folds(task, audit.FOLDS)
        basis, scored = evidence.best(evidence.labels(project))
        texts = project.examples.texts(text_id for text_id, _ in scored)
        examples = tuple(Example(texts[i], class_ids.index(class_id)) for i, class_id in scored)
        trials = crossed if basis is Basis.HELD_OUT else [Trial(basis, task, examples)]
        steps = [(crossed, 1.0), *((trials, share) for share in audit.CURVE_SHARES)]

        results: list[list[audit.Outcome]] = []
        for place, (own, share) in enumerate(steps):
            self._progress("Checking the labels", place, len(steps))
            results.append(results[0] if place and own is crossed and share == 1 else [])
            for outcome in () if results[-1] else audit.outcomes(live, own, share):
                results[-1].append(outcome)
                yield
        curve = {point.examples: asdict(point) for point in map(_point, filter(None, results[1:]))}
        with project.transaction():
            project.predictions.forget(HELD_OUT)
            for each in results[0]:
                held = [ids[example.text] for example in each.scored]
                project.predictions.save(HELD_OUT, 0, held, each.chances, class_ids)
            found = {"of": [stamp, len(read)], "basis": basis, "curve": list(curve.values())}
            suspects = [(ids[e.text], class_ids[e.label]) for e in audit.suspects(results[0])]
            project.computed.set("audit", found | {"suspects": suspects})


def _point(outcomes: list[audit.Outcome]) -> CurvePoint:
    right = [
        predicted == example.label
        for each in outcomes
        for example, predicted in zip(each.scored, each.chances.argmax(1).tolist(), strict=True)
    ]
    return CurvePoint(round(mean(each.learned_from for each in outcomes)), right)
