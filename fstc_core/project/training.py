"""The job behind the Train button: a scored trial, then the model that is kept."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from fstc_core.errors import FstcError
from fstc_core.evaluation.holdout import Basis, Trial, live_sample, plan_trial
from fstc_core.observer import Model, Observer, StepReport
from fstc_core.progress import Progress, seconds_left
from fstc_core.project.jobs import Job, Jobs
from fstc_core.project.reporter import Reporter
from fstc_core.project.store import Project, fingerprint
from fstc_core.settings import CPCL_ENCODER
from fstc_core.task import Example


def train_run(project: Project, job: Job, reporter: Reporter) -> None:
    began = time.monotonic()
    reporter.progress("Loading the language model", 0, 1)
    # Imported here so that a worker which finds its job taken ends at once.
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.cpcl.model import CpclModel
    from fstc_core.evaluation.prototype_map import prototype_map
    from fstc_core.evaluation.scores import score
    from fstc_core.lm.device import pick_device

    with project.snapshot():
        task, class_ids = project.task(), list(project.classes.names())
    backbone, method = project.settings.backbone, job.request["method"]
    task.check(needs_examples=method == "amlda")
    # The model that the words and candidates were shown for, whichever device trains it.
    name = backbone or pick_device().default_backbone
    networks: dict[str, dict[str, Any]] = {
        "instant": {"model": backbone},
        "amlda": {"model": name},
        "cpcl": {"model": name, "encoder": CPCL_ENCODER},
    }
    classifier = FewShotClassifier(**networks[method] | job.request)
    trial = plan_trial(task, project.test_examples(), classifier.seed)
    live, refits = live_sample(trial.scored), trial.basis is Basis.HELD_OUT
    reporter.note(
        device=str(pick_device(classifier.device)),
        fingerprint=fingerprint(task, backbone, method),
        class_ids=class_ids,
        basis=trial.basis,
        examples=len(task.examples),
        pool=len(task.pool),
    )

    def scores_of(model: Model, examples: Sequence[Example], progress: Progress) -> dict[str, Any]:
        predicted = model.scores([example.text for example in examples], progress).argmax(1)
        return asdict(score([e.label for e in examples], predicted.tolist(), task.names))

    def on_step(report: StepReport) -> None:
        reporter.record("step", asdict(report))

    def on_epoch(epoch: int, model: Model) -> None:
        reporter.record("epoch", {"epoch": epoch, "scores": scores_of(model, live, reporter.stay)})

    clock = _Clock(reporter, [len(trial.task.examples), *([len(task.examples)] if refits else [])])
    observer = Observer(clock.phase(0), on_step, on_epoch if live else None)
    classifier.fit_task(trial.task, observer, project.cache_file)
    if trial.scored:
        reporter.note(scores=scores_of(classifier.model_, trial.scored, clock.phase(0)))
    if refits:
        del classifier.model_  # or two tuned models would be in memory at once
        classifier.fit_task(task, Observer(clock.phase(1)), project.cache_file)

    reporter.report(stage="Saving the model", seconds_left=None)
    classifier.save(Jobs(project).folder(job.kind, job.id))
    if isinstance(classifier.model_, CpclModel):
        reporter.record("map", prototype_map(classifier.model_, task))
    reporter.note(
        backbone=", ".join(classifier.networks_),
        template=classifier.template_,
        signals=classifier.model_.describe().get("signals"),
        seconds=time.monotonic() - began,
    )
    if method != "instant" and trial.scored:
        # The run stands without the comparison, as when its encoder cannot be downloaded.
        with suppress(FstcError):
            _compare_with_instant(project, trial, classifier.device, reporter)


def _compare_with_instant(project: Project, trial: Trial, device: str, reporter: Reporter) -> None:
    from fstc_core.evaluation.preview import instant_scores
    from fstc_core.instant.views import Networks

    reporter.report(stage="Scoring the instant model beside it")
    networks = Networks(project.settings.backbone, None, device, project.cache_file, reporter.stay)
    reporter.note(instant=asdict(instant_scores(networks, trial, reporter.stay)))


class _Clock:
    """One bar and one time left over a run's fits, each taken to cost in line with its examples."""

    def __init__(self, reporter: Reporter, sizes: list[int]) -> None:
        self._reporter, self._sizes = reporter, [max(size, 1) for size in sizes]
        self._began: float | None = None

    def phase(self, index: int) -> Progress:
        suffix = " (again, on all examples)" if index else ""

        def progress(stage: str, done: int, total: int) -> None:
            if stage != "Training":
                self._reporter.report(stage=f"{stage}{suffix}: {done / total:.0%}")
                return
            self._began = self._began or time.monotonic()
            finished = sum(self._sizes[:index]) * total + self._sizes[index] * done
            whole = sum(self._sizes) * total
            self._reporter.report(
                stage=f"{stage}{suffix}: step {done} of {total}",
                fraction=finished / whole,
                seconds_left=seconds_left(time.monotonic() - self._began, finished, whole),
            )

        return progress
