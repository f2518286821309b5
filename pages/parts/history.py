"""Undoing: this tab's last change, or any change from the project's history."""

import math

import streamlit as st

from fstc_core.project.store import Project
from pages.parts import feedback

_PAGE_SIZE = 15


def remember(project: Project, action: int) -> None:
    _own(project).append(action)


def undo_button(project: Project) -> None:
    """Never for another tab's change."""
    own = _own(project)
    if st.button("Undo", icon=":material/undo:", disabled=not own):
        with feedback.errors_shown():
            project.history.undo(own.pop())
            feedback.done("Undone.", clear="table")


def show(project: Project) -> None:
    if not (count := project.history.count()):
        st.caption("Nothing has been changed yet.")
        return
    st.caption("Every change to texts and labels, newest first. Undo any of them, in any order.")
    rows, pages = st.container(gap="xsmall"), math.ceil(count / _PAGE_SIZE)
    page = st.pagination(pages, key="history") if pages > 1 else 1
    for action in project.history.recent(_PAGE_SIZE, (page - 1) * _PAGE_SIZE):
        with rows.container(
            horizontal=True, vertical_alignment="center", key=f"action-{action.id}"
        ):
            st.caption(f"{action.created_at.astimezone():%d %b %H:%M}", width=100)
            st.text(action.summary, width="stretch")
            if st.button("Undo", icon=":material/undo:", key=f"undo {action.id}", type="tertiary"):
                with feedback.errors_shown():
                    project.history.undo(action.id)
                    feedback.done(f"Undone: {action.summary}")


def _own(project: Project) -> list[int]:
    actions: list[int] = st.session_state.setdefault(f"actions {project.folder}", [])
    return actions
