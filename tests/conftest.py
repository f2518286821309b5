import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from fstc_core import FewShotClassifier
from fstc_core.amlda.groundwork import lay_groundwork
from fstc_core.files.read import read_table
from fstc_core.lm.backbone import Backbone
from fstc_core.project import jobs, worker
from fstc_core.project.importing import import_table
from fstc_core.project.store import Project
from fstc_core.task import ClassSpec, Example, Task, Template
from tests import tiny

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FSTC_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return cache(lambda kind="roberta": str(tiny.save_model(tmp_path_factory.mktemp(kind), kind)))


@pytest.fixture(autouse=True)
def tiny_encoders(request, monkeypatch, tiny_model):
    """In place of the default sentence encoders, wherever the test does not ask for real ones."""
    if not request.node.get_closest_marker("real_model"):
        for name in (
            "instant.views.SMALL_ENCODER",
            "instant.views.BASE_ENCODER",
            "methods.CPCL_ENCODER",
            "project.training.CPCL_ENCODER",
        ):
            monkeypatch.setattr(f"fstc_core.{name}", tiny_model("headless"))


@pytest.fixture(scope="session")
def backbone(tiny_model):
    return Backbone.load(tiny_model(), "cpu")


@pytest.fixture(scope="session")
def news():
    return tiny.sample("examples.csv")


@pytest.fixture(scope="session")
def task(news):
    texts, labels = news
    names = list(dict.fromkeys(labels))
    examples = tuple(map(Example, texts, map(names.index, labels), strict=True))
    return Task(tuple(map(ClassSpec, names)), examples, Template("A {mask} news: {text}"))


@pytest.fixture(scope="session")
def ground(backbone, task):
    return lay_groundwork(backbone, task)


@pytest.fixture(scope="session")
def fitted(tiny_model, news):
    # The default push is sized for a real model's embeddings, and drowns a tiny one's.
    settings = {"learning_rate": 3e-3, "epochs": 25, "epsilon": 0.1}
    return FewShotClassifier("amlda", model=tiny_model(), **settings).fit(*news)


@pytest.fixture
def empty_project(tmp_path):
    with Project.create(tmp_path / "home" / "News") as project:
        yield project


@pytest.fixture
def project(empty_project, tiny_model):
    import_table(empty_project, read_table(tiny.SAMPLE / "examples.csv"), "text", "label")
    empty_project.settings.backbone = tiny_model()
    return empty_project


@pytest.fixture
def pooled(project):
    """With 40 more texts that have no label."""
    import_table(project, read_table(tiny.SAMPLE / "test.csv"), "text", None)
    return project


@pytest.fixture(autouse=True)
def work(monkeypatch):
    """Leaves jobs and the assistant waiting, and gives the means to do them in this process."""
    monkeypatch.setattr(jobs, "start_worker", lambda folder: None)
    return lambda project: worker.serve(project.folder, lambda: False, idle_seconds=0)


@pytest.fixture(scope="session")
def datasets():
    folder = Path(os.environ.get("FSTC_DATA", "benchmarks/data"))
    if not (folder / "ag_news").is_dir():
        pytest.skip("Set FSTC_DATA to a folder with ag_news/train.csv and test.csv to run this.")
    return folder
