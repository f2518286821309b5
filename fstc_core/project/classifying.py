"""The job that classifies an uploaded file, and its result."""

import json
from collections import Counter
from pathlib import Path

from fstc_core.decision import Answer
from fstc_core.files.predictions import with_predictions
from fstc_core.files.read import parse_table
from fstc_core.files.table import Table
from fstc_core.project.jobs import Job, Jobs, Kind
from fstc_core.project.reporter import Reporter
from fstc_core.project.runs import Run, Runs
from fstc_core.project.store import Project

_PREVIEW_ROWS = 50


def start_classifying(project: Project, run: Run, data: bytes, name: str, text_column: str) -> int:
    request = {"run": run.job.id, "name": name, "text_column": text_column}
    return Jobs(project).submit(Kind.CLASSIFY, request, upload=data)


def classify_upload(project: Project, job: Job, reporter: Reporter) -> None:
    reporter.progress("Loading the model", 0, 1)
    texts = _uploaded(project, job).texts(job.request["text_column"])
    classifier = Runs(project).get(job.request["run"]).load()
    answers = classifier.answer(texts, reporter.progress)
    counts = Counter(answer.label for answer in answers if answer)
    pairs = [(answer.label, answer.confidence) if answer else None for answer in answers]
    _answers_file(project, job).write_text(json.dumps(pairs))
    reporter.note(
        rows=len(texts),
        counts={name: counts[name] for name in classifier.classes_},
        preview=[
            (*pair, text[:500])
            for text, pair in zip(texts[:_PREVIEW_ROWS], pairs, strict=False)
            if pair
        ],
    )


def classified_table(project: Project, job: Job) -> Table:
    pairs = json.loads(_answers_file(project, job).read_bytes())
    return with_predictions(_uploaded(project, job), [pair and Answer(*pair) for pair in pairs])


def _uploaded(project: Project, job: Job) -> Table:
    return parse_table(Jobs(project).upload(job.kind, job.id).read_bytes(), job.request["name"])


def _answers_file(project: Project, job: Job) -> Path:
    return Jobs(project).folder(job.kind, job.id) / "answers.json"
