"""All texts as a table, to search, filter and label many at once."""

import math
from collections.abc import Sequence

import streamlit as st

from fstc_core.project import browsing
from fstc_core.project.browsing import ANY_LABEL, NO_LABEL, Filter, Match
from fstc_core.project.examples import Origin
from fstc_core.project.store import Project
from pages.parts import feedback, history, language_model, markup

_PAGE_SIZE = 100
_SHOWN_CHARACTERS = 1000
_LIKEST = 200


def show(project: Project) -> None:
    names = project.classes.names()
    wanted, like = _filters(names)
    matches, key = _matches(project, wanted, like)
    toolbar, grid = st.container(), st.container()
    pages = math.ceil(len(matches) / _PAGE_SIZE)
    page = st.pagination(pages, key=f"pages {wanted} {like}") if pages > 1 else 1
    shown = matches[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    texts = project.examples.texts(match.id for match in shown)
    picked = grid.dataframe(
        {
            "Text": [markup.shortened(texts[match.id], _SHOWN_CHARACTERS) for match in shown],
            "Label": [names.get(match.class_id or 0) for match in shown],
            "Labelled by": [match.origin for match in shown],
            "Suggestion": [names.get(match.predicted or 0) for match in shown],
            "How sure": [m.confidence and int(100 * m.confidence) for m in shown],
        },
        column_config={
            "Text": st.column_config.TextColumn(width="large"),
            "How sure": st.column_config.NumberColumn(format="%d%%", width="small"),
        },
        placeholder="",
        on_select="rerun",
        key=f"{key} {page}",
        alt="The project's texts with their labels and suggestions",
    )
    with toolbar, feedback.errors_shown():
        _toolbar(project, names, matches, [shown[row] for row in picked.selection.rows], like)


def _filters(names: dict[int, str]) -> tuple[Filter, str]:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        query = st.text_input("Search", placeholder="Words, or a similar text")
        by = st.selectbox("By", ["Words", "Likeness"], width=115)
        labels = dict(
            [
                (None, "Any or none"),
                (NO_LABEL, "No label yet"),
                (ANY_LABEL, "Any label"),
                *names.items(),
            ]
        )
        label = st.selectbox("Label", labels, format_func=labels.__getitem__, width=140)
        guesses = dict([(None, "Any"), *names.items()])
        predicted = st.selectbox("Suggestion", guesses, format_func=guesses.__getitem__, width=140)
        order = st.selectbox("Order", list(browsing.ORDERS), width=140, disabled=by == "Likeness")
        low, high = st.slider("How sure", 0, 100, (0, 100), format="%d%%", width=110)
    words, like = ("", query.strip()) if by == "Likeness" else (query, "")
    return Filter(words, label, predicted, (low / 100, high / 100), order), like


def _matches(project: Project, wanted: Filter, like: str) -> tuple[list[Match], str]:
    """Held still until the person changes something: a selection is by place in the table."""
    state, asked = st.session_state, (feedback.fresh("table"), wanted, like)
    if state.get("matches of") != asked:
        matches = browsing.search(project, wanted)
        if like:
            language_model.wait_for_libraries()
            by_id = {match.id: match for match in matches}
            with st.spinner("Comparing…"):
                likest = browsing.by_likeness(project, like, list(by_id))[:_LIKEST]
            matches = [by_id[text_id] for text_id in likest]
        state["matches"], state["matches of"] = matches, asked
        state["tables drawn"] = state.get("tables drawn", 0) + 1
    return state["matches"], f"table-{state['tables drawn']}"


def forget() -> None:
    """So that the table is looked up again when it is next shown."""
    st.session_state.pop("matches of", None)


def _toolbar(
    project: Project, names: dict[int, str], matches: list[Match], picked: list[Match], like: str
) -> None:
    def done(action: int, notice: str) -> None:
        history.remember(project, action)
        feedback.done(notice, clear="table")

    chosen, examples = picked or matches, project.examples
    ids, suggested = [match.id for match in chosen], _suggested(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        found = "likest, of those read so far" if like else "found"
        st.markdown(f"**{len(chosen):,} {'ticked' if picked else found}**", width="content")
        with st.popover("Label them", disabled=not ids, key=feedback.fresh("table") + " label"):
            options = dict([*names.items(), (None, "(no label)")])
            class_id = st.selectbox("As", options, format_func=options.__getitem__)
            if st.button(f"Label {len(ids):,} texts", type="primary"):
                done(examples.label(dict.fromkeys(ids, class_id)), f"Labelled {len(ids):,} texts.")
        if st.button(
            f"Accept {len(suggested):,} suggestions",
            disabled=not suggested,
            help="For texts without a label. Ticked ones become examples. Those accepted without "
            "a tick keep their label, but the model does not learn from its own unread guesses.",
        ):
            action, count = examples.accept(suggested, Origin.ACCEPTED if picked else Origin.BULK)
            done(action, f"Accepted {count:,} suggestions.")
        if st.button("Edit", icon=":material/edit:", disabled=len(picked) != 1):
            _edit(project, ids[0])
        if st.button("Delete", icon=":material/delete:", disabled=not picked):
            done(examples.delete(ids), f"Deleted {len(ids):,} texts. Undo brings them back.")
        history.undo_button(project)


def _suggested(matches: Sequence[Match]) -> dict[int, int]:
    return {m.id: m.predicted for m in matches if m.predicted and m.class_id is None}


@st.dialog("Edit text", width="medium")
def _edit(project: Project, text_id: int) -> None:
    with st.form("edit text", border=False):
        text = st.text_area("Text", project.examples.texts([text_id])[text_id], height=200)
        if st.form_submit_button("Save", type="primary"):
            with feedback.errors_shown():
                history.remember(project, project.examples.edit(text_id, text))
                feedback.done(clear="table")
