"""The open project. Its name is in the address, so a refresh comes back to it."""

import os
from pathlib import Path

import streamlit as st

from fstc_core.project.runs import Runs
from fstc_core.project.store import Project, home_projects, is_project, projects_home
from pages.parts import navigation
from pages.parts.markup import literal

# Projects outside the usual folder that this server has been asked to open.
_elsewhere: set[Path] = set()


def handle(folder: Path) -> str:
    """What stands for a project in the picker and the address."""
    return folder.name if folder.parent == projects_home() else str(folder)


def known_projects() -> list[Path]:
    if launched := os.environ.get("FSTC_PROJECT"):
        _elsewhere.add(Path(launched))
    return list(dict.fromkeys([*filter(is_project, sorted(_elsewhere)), *home_projects()]))


def project_picker() -> None:
    handles = sorted(map(handle, known_projects()))
    launched = os.environ.get("FSTC_PROJECT")
    # A widget's value can only be set before it is drawn, so `open_project` leaves it for here.
    if opening := st.session_state.pop("opening", None):
        st.session_state["project"] = opening
    elif launched and "project" not in st.session_state and "project" not in st.query_params:
        st.session_state["project"] = handle(Path(launched))
    st.sidebar.selectbox(
        "Project", handles, index=None, key="project", bind="query-params", placeholder="None open"
    )


def open_project(folder: Path, page: str) -> None:
    with Project(folder) as project:
        _elsewhere.add(project.folder)
        st.session_state["opening"] = handle(project.folder)
    st.switch_page(navigation.page(page))


def begin(title: str, purpose: str) -> Project:
    """The top of every page that works on a project."""
    st.title(title, anchor=False)
    st.markdown(purpose)
    if not (chosen := st.session_state.get("project")):
        navigation.send_back("Start", "No project is open. Make one, or open the sample.")
    project = Project(projects_home() / chosen)
    run = Runs(project).in_use()
    backbone = project.settings.backbone or "RoBERTa, sized to this machine"
    st.caption(
        f"Language model: {literal(backbone)} · "
        f"Classifier in use: {run.name if run else 'none yet'}"
    )
    return project
