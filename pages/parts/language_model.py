"""The frozen model and what it makes of the project, loaded once and shared by the pages."""

import importlib
import threading
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import streamlit as st

from fstc_core.errors import FstcError
from fstc_core.project.store import Project
from fstc_core.task import Task
from pages.parts import feedback, navigation
from pages.parts.markup import literal

if TYPE_CHECKING:
    from fstc_core.amlda.groundwork import Groundwork
    from fstc_core.lm.backbone import Backbone


@cache
def warm_up() -> threading.Thread:
    """Import torch and transformers while the person is still typing."""

    def load() -> None:
        for module in ("fstc_core.classifier", "fstc_core.methods"):
            importlib.import_module(module)

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    return thread


def wait_for_libraries() -> None:
    """Two threads importing torch at once can each see it half made."""
    with st.spinner("Starting the language model…"):
        warm_up().join()


def backbone(project: Project, name: str | None) -> Backbone:
    wait_for_libraries()
    from fstc_core.lm.backbone import Backbone

    with st.spinner("Loading the language model…"), feedback.progress_bar() as progress:
        return Backbone.load(name, cache=project.cache_file, progress=progress)


def ready_task(project: Project, *, needs_examples: bool = True) -> Task:
    """The project's task, or the end of the page with what is missing."""
    task = project.task(with_pool=False)
    try:
        task.check(needs_examples=needs_examples)
    except FstcError as missing:
        navigation.send_back("Classes" if len(task.classes) < 2 else "Label", literal(missing))
    return task


def groundwork(project: Project, task: Task) -> Groundwork:
    wait_for_libraries()
    from fstc_core.amlda.groundwork import lay_groundwork

    name = project.settings.backbone
    # Verdicts on candidates change nothing here, and they are the commonest click.
    inputs = (project.folder, name, task.classes, task.examples, task.template)
    if st.session_state.get("groundwork inputs") != inputs:
        with st.container():
            frozen = backbone(project, name)
            with feedback.progress_bar() as progress:
                st.session_state["groundwork"] = lay_groundwork(frozen, task, progress)
        st.session_state["groundwork inputs"] = inputs
    else:
        st.container()  # keeps what follows in its place, so that it is not drawn anew
    ground: Groundwork = st.session_state["groundwork"]
    if ground.task != task:
        st.session_state["groundwork"] = ground = replace(ground, task=task)
    return ground
