"""What the assistant is doing, on a page that shows its results."""

from collections.abc import Callable

import streamlit as st

from fstc_core.project import assistance
from fstc_core.project.store import Project
from pages.parts import feedback
from pages.parts.markup import literal


def show(project: Project, redraw_when: Callable[[], bool] = lambda: False) -> None:
    """Nothing else redraws the page: a row that moved under the pointer would get the click."""
    was_busy = assistance.activity(project) is not None

    @st.fragment(run_every=1 if was_busy else None)
    def line() -> None:
        assistance.wake(project)
        if st.session_state.get("activity drawn") and redraw_when():
            st.rerun()
        st.session_state["activity drawn"] = True
        now = assistance.activity(project)
        with st.container(horizontal=True, vertical_alignment="center", height=44, border=False):
            if now and now.error:
                st.error(literal(now.error))
            elif now or project.settings.paused:
                st.caption(literal(feedback.worded(now) if now else "Paused."), width="content")
                _pause_button(project)
            elif was_busy:
                st.caption("The model has caught up.", width="content")
            else:
                st.caption("The model is up to date with your labels.")
            if was_busy and st.button("Refresh", icon=":material/refresh:", type="tertiary"):
                feedback.done(clear="table")

    st.session_state["activity drawn"] = False
    line()


def _pause_button(project: Project) -> None:
    paused = project.settings.paused
    hint = "While paused, only a sample of 2,000 texts is read."
    if st.button("Resume" if paused else "Pause", type="tertiary", help=hint):
        project.settings.paused = not paused
        st.rerun()
