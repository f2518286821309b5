"""Labels that look wrong, and texts that have two."""

import streamlit as st

from fstc_core.errors import listed
from fstc_core.project import evidence
from fstc_core.project.store import Project
from pages.parts import feedback, history
from pages.parts.markup import literal
from pages.parts.review import relabelling


def show(project: Project) -> None:
    history.undo_button(project)
    if conflicts := evidence.conflicts(project):
        st.markdown(f"**The same text under two labels: {len(conflicts):,}**")
        rows = st.container(gap="xsmall")
        for conflict in relabelling.page_of(conflicts, "conflicts"):
            with rows.container(border=True):
                _conflict(project, conflict)
    suspects = evidence.suspects(project)
    st.markdown(f"**Labels that look wrong: {len(suspects):,}**")
    st.caption(
        "The instant model disagrees with these when it is fitted without them. The most "
        "suspicious come first. It can be wrong too: *Keep* takes a label off this list."
    )
    relabelling.show(project, suspects, "suspects", keeps=True)


def _conflict(project: Project, conflict: evidence.Conflict) -> None:
    names, key = project.classes.names(), f"conflict {project.folder} {conflict}"

    def settle() -> None:
        with feedback.errors_shown():
            labels = dict.fromkeys(conflict.text_ids, st.session_state[key])
            history.remember(project, project.examples.label(labels, confirmed=True))

    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        for text in project.examples.texts(conflict.text_ids[:3]).values():
            relabelling.shown_text(text)
        st.caption(literal(f"Labelled {listed(names[i] for i in conflict.class_ids)}."))
    right.selectbox(
        "The right label",
        dict.fromkeys([*conflict.class_ids, *names]),
        None,
        names.__getitem__,
        key=key,
        on_change=settle,
        placeholder="Pick the right one",
        label_visibility="collapsed",
    )
