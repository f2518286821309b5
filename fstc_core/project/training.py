"""The job behind the Train button: a scored trial, then the model that is kept."""

import random
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from fstc_core.evaluation.holdout import Basis, plan_trial
from fstc_core.progress import Progress, seconds_left
from fstc_core.project.jobs import Job, Jobs
from fstc_core.project.reporter import Reporter
from fstc_core.project.store import Project, fingerprint
from fstc_core.task import Example

if TYPE_CHECKING:
    from fstc_core.amlda.model import AmldaModel
    from fstc_core.amlda.training import StepReport

# Scoring a large test file after every epoch would take longer than the training.
LIVE_TEXTS = 200


def train_run(project: Project, job: Job, reporter: Reporter) -> None:
    began = time.monotonic()
    reporter.progress("Loading the language model", 0, 1)
    # Imported here so that a worker which finds its job taken ends at once.
    from fstc_core.amlda.training import Observer
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.evaluation.scores import score
    from fstc_core.lm.device import pick_device

    task, backbone = project.task(), project.settings.backbone
    task.check()
    # The model that the words and candidates were shown for, whichever device trains it.
    name = backbone or pick_device().default_backbone
    classifier = FewShotClassifier(model=name, **job.request)
    trial = plan_trial(task, project.test_examples(), classifier.seed)
    live = random.Random(0).sample(trial.scored, min(LIVE_TEXTS, len(trial.scored)))
    refits = trial.basis is Basis.HELD_OUT
    reporter.note(
        device=str(pick_device(classifier.device)),
        fingerprint=fingerprint(task, backbone),
        basis=trial.basis,
        examples=len(task.examples),
    )

    def scores_of(
        model: "AmldaModel", examples: Sequence[Example], progress: Progress
    ) -> dict[str, object]:
        predicted = (
            model.scores([example.text for example in examples], progress).argmax(1).tolist()
        )
        return asdict(score([example.label for example in examples], predicted, task.names))

    def on_step(report: "StepReport") -> None:
        reporter.record("step", asdict(report))

    def on_epoch(epoch: int, model: "AmldaModel") -> None:
        reporter.record("epoch", {"epoch": epoch, "scores": scores_of(model, live, reporter.stay)})

    clock = _Clock(reporter, [len(trial.task.examples), *([len(task.examples)] if refits else [])])
    classifier.fit_task(trial.task, Observer(clock.phase(0), on_step, on_epoch), project.cache_file)
    reporter.note(scores=scores_of(classifier.model_, trial.scored, clock.phase(0)))
    if refits:
        del classifier.model_  # or two tuned models would be in memory at once
        classifier.fit_task(task, Observer(clock.phase(1)), project.cache_file)

    reporter.report(stage="Saving the model", seconds_left=None)
    classifier.save(Jobs(project).folder(job.kind, job.id))
    reporter.note(
        backbone=classifier.backbone_["name"],
        template=classifier.template_,
        seconds=time.monotonic() - began,
    )


class _Clock:
    """One bar and one time left over a run's fits, each taken to cost in line with its examples."""

    def __init__(self, reporter: Reporter, sizes: list[int]) -> None:
        self._reporter, self._sizes = reporter, sizes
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
