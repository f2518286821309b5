import subprocess
import sys
import time

import numpy as np
import pytest

from fstc_core import FewShotClassifier, FstcError
from fstc_core.files.read import read_table
from fstc_core.project.classifying import classified_table, start_classifying
from fstc_core.project.importing import import_table, import_test_table
from fstc_core.project.jobs import Status
from fstc_core.project.runs import Runs
from fstc_core.task import Concepts
from tests import tiny

QUICK = {"epochs": 2, "learning_rate": 1e-3}


@pytest.fixture
def runs(project):
    return Runs(project)


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_run_is_scored_on_held_out_examples_and_saved_from_all(project, runs, work, news):
    run_id = runs.start("amlda", QUICK)
    work(project)
    run = runs.get(run_id)
    assert (run.job.outcome["basis"], run.job.outcome["scores"]["texts"]) == (
        "held-out examples",
        8,
    )
    assert [event["epoch"] for event in runs.jobs.events(run_id, "epoch")] == [0, 1, 2]
    direct = FewShotClassifier("amlda", model=project.settings.backbone, **QUICK).fit_task(
        project.task()
    )
    saved = run.load().predict_proba(news[0])
    np.testing.assert_allclose(saved, direct.predict_proba(news[0]), atol=1e-6)


def test_with_a_test_file_the_score_is_the_saved_models(project, runs, work):
    import_test_table(project, read_table(tiny.SAMPLE / "test.csv"))
    runs.start("amlda", QUICK)
    work(project)
    run = runs.in_use()
    assert run.job.outcome["scores"]["accuracy"] == run.load().score(*tiny.sample("test.csv"))


def test_a_run_stands_beside_the_instant_model_on_the_same_texts(project, runs, work):
    instant, cpcl = runs.start("instant", {}), runs.start("cpcl", {"episodes": 2})
    work(project)
    assert runs.get(cpcl).job.outcome["instant"] == runs.get(instant).job.outcome["scores"]
    (points,) = runs.jobs.events(cpcl, "map")
    assert [point["text"] for point in points["examples"]] == project.task().texts
    project.settings.concepts = Concepts("name")
    assert runs.out_of_date() == {cpcl}


def test_unlabelled_texts_are_the_pool_unless_they_are_test_texts(project):
    table = read_table(tiny.SAMPLE / "test.csv")
    import_table(project, table, "text", None)
    assert set(project.task().pool) == set(table.texts("text"))
    import_test_table(project, table)
    assert project.task().pool == ()


def test_the_newest_run_is_in_use_until_one_is_picked(project, runs, work):
    first, second = runs.start("amlda", QUICK), runs.start("amlda", QUICK)
    work(project)
    assert runs.in_use().job.id == second
    runs.use(first)
    assert runs.in_use().job.id == first
    assert runs.out_of_date() == set()
    project.classes.ban(1, "world")
    assert runs.out_of_date() == {first, second}
    runs.jobs.delete(first)
    assert runs.in_use().job.id == second
    assert [folder.name for folder in (project.folder / "runs").iterdir()] == [str(second)]


def test_a_run_that_cannot_work_says_why(project, runs, work, tiny_model):
    project.settings.backbone = tiny_model("headless")
    run_id = runs.start("amlda", QUICK)
    work(project)
    assert "no mask head" in runs.get(run_id).job.error
    project.classes.add("Art")
    with pytest.raises(FstcError, match="no examples for 'Art'"):
        runs.start("amlda", QUICK)


def test_a_file_is_classified_row_for_row(project, runs, work):
    runs.start("amlda", QUICK)
    work(project)
    data = b"id,body\n1,The match ended\n2,\n3,Shares fell\n"
    job_id = start_classifying(project, runs.in_use(), data, "a.csv", "body")
    work(project)
    rows = classified_table(project, runs.jobs.get(job_id)).rows
    first, last = runs.in_use().load().predict(["The match ended", "Shares fell"])
    assert [(row[0], row[2]) for row in rows] == [("1", first), ("2", None), ("3", last)]


def test_a_worker_heeds_a_cancellation_and_a_killed_one_is_noticed(project, runs, work):
    cancelled, killed = (runs.start("amlda", {"epochs": 10_000}) for _ in range(2))
    worker = subprocess.Popen(
        [sys.executable, "-m", "fstc_core.project.worker", project.folder, "0"]
    )
    try:
        wait_until(lambda: runs.jobs.events(cancelled, "step"))
        runs.jobs.cancel(cancelled)
        wait_until(lambda: runs.jobs.events(killed, "step"))
    finally:
        worker.kill()
        worker.wait()
    assert runs.get(cancelled).job.status is Status.CANCELLED
    assert "stopped before it finished" in runs.get(killed).job.error
    assert runs.in_use() is None
    assert project.task().counts == [5] * 4
