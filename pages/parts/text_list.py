"""The project's texts, each to be relabelled, edited or deleted."""

import math

import streamlit as st

from fstc_core.project.examples import StoredText
from fstc_core.project.store import Project
from pages.parts import feedback, markup

_PAGE_SIZE = 10
_SHOWN_CHARACTERS = 400


def show(project: Project, names: dict[int, str]) -> bool:
    """Whether any text matched. Widgets are keyed by text id, so no click lands on another."""
    st.subheader("Your texts", anchor=False)
    undo_key = f"deleted rows {project.folder}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        containing = st.text_input("Search", placeholder="Words in the text")
        filters = dict([(None, "All classes"), *names.items(), (0, "No label yet")])
        class_id = st.selectbox("Show", filters, format_func=filters.__getitem__)
        if st.button(
            "Undo delete", icon=":material/undo:", disabled=not st.session_state.get(undo_key)
        ):
            project.examples.restore(st.session_state[undo_key].pop())
            feedback.done("The text is back.")

    rows = st.container()
    _, total = project.examples.search(containing, class_id, limit=0)
    pages = math.ceil(total / _PAGE_SIZE)
    page = st.pagination(pages, key=f"texts {containing} {class_id}") if pages > 1 else 1
    for stored in project.examples.search(
        containing, class_id, _PAGE_SIZE, (page - 1) * _PAGE_SIZE
    )[0]:
        with rows.container(key=f"text-{stored.id}"):
            _row(project, stored, names, undo_key)
    if not total:
        st.caption("No texts to show.")
    return total > 0


def _row(project: Project, stored: StoredText, names: dict[int, str], undo_key: str) -> None:
    text, label, buttons = st.columns([7, 2.2, 1], vertical_alignment="center")
    text.text(markup.shortened(stored.text, _SHOWN_CHARACTERS))
    key = f"label {project.folder} {stored.id} {stored.class_id}"

    def relabel() -> None:
        with feedback.errors_shown():
            if (class_id := st.session_state[key]) is not None:
                project.examples.label(stored.id, class_id)

    label.selectbox(
        "Class of this text",
        names,
        list(names).index(stored.class_id) if stored.class_id in names else None,
        format_func=names.__getitem__,
        key=key,
        on_change=relabel,
        placeholder="No label",
        label_visibility="collapsed",
    )
    with buttons.container(horizontal=True):
        if st.button(
            "", icon=":material/edit:", help="Edit", key=f"edit {stored.id}", type="tertiary"
        ):
            _edit(project, stored)
        if st.button(
            "", icon=":material/delete:", help="Delete", key=f"delete {stored.id}", type="tertiary"
        ):
            st.session_state.setdefault(undo_key, []).append(project.examples.delete(stored.id))
            feedback.done("Deleted. “Undo delete” brings it back.")


@st.dialog("Edit text", width="medium")
def _edit(project: Project, stored: StoredText) -> None:
    with st.form("edit text", border=False):
        text = st.text_area("Text", stored.text, height=200)
        if st.form_submit_button("Save", type="primary"):
            with feedback.errors_shown():
                project.examples.edit(stored.id, text)
                feedback.done()
