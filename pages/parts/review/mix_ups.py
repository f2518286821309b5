"""The confusion matrix, whose cells open their texts, and merging two classes."""

from collections import Counter
from pathlib import Path

import streamlit as st

from fstc_core.evaluation.holdout import Basis
from fstc_core.evaluation.judged import Judged, confusion
from fstc_core.project.store import Project
from pages.parts import component, feedback, history
from pages.parts.review import relabelling, scores

_READABLE_CLASSES, _CLASSES_BESIDE_TEXTS = 10, 8


def show(project: Project, basis: Basis, judged: list[Judged]) -> None:
    names = project.classes.names()
    cells = Counter((each.label, each.predicted) for each in judged)
    worst = sorted(cells, key=lambda cell: (cell[0] == cell[1], -cells[cell], cell))
    slot = f"cell {project.folder}"
    with st.container(horizontal=True, vertical_alignment="center"):
        _merge(project, names)
        history.undo_button(project)
        is_whole = len(names) <= _READABLE_CLASSES or st.toggle(f"Show all {len(names)} classes")
    if not judged:
        scores.nothing_scored()
        return

    if st.session_state.get(slot) not in cells:
        st.session_state[slot] = worst[0]
    most_mixed_up = list(dict.fromkeys(i for cell in worst for i in cell))[:_READABLE_CLASSES]
    shown = list(names) if is_whole else most_mixed_up

    def open_cell() -> None:
        if clicked := st.session_state["matrix"].cell:
            st.session_state[slot] = tuple(clicked)

    is_narrow = len(shown) <= _CLASSES_BESIDE_TEXTS or not is_whole
    matrix, texts = st.columns([6, 5]) if is_narrow else (st.container(), st.container())
    with matrix:
        st.caption(f"{len(judged):,} {basis}{'' if is_whole else ', in the most mixed-up classes'}")
        data = {
            "classes": [(class_id, names[class_id]) for class_id in shown],
            "counts": confusion(judged, shown),
            "open": st.session_state[slot],
        }
        stem = Path(__file__).with_name("matrix")
        component.mount(stem, key="matrix", data=data, on_cell_change=open_cell)

    def described(cell: tuple[int, int]) -> str:
        verdict = "rightly found" if cell[0] == cell[1] else f"taken for {names[cell[1]]}"
        return f"{names[cell[0]]}, {verdict}"

    with texts:
        cell = st.selectbox(
            "Click a cell, or pick one here", worst, format_func=described, key=slot
        )
        if basis is not Basis.HELD_OUT:
            st.caption(
                "Change a label only if it is wrong. Giving way to the model lifts its score."
            )
        inside = [each for each in judged if (each.label, each.predicted) == cell]
        relabelling.show(project, inside, f"in {cell}", is_test=basis is Basis.TEST_FILE)


def _merge(project: Project, names: dict[int, str]) -> None:
    key = feedback.fresh("merge")
    with st.popover("Merge two classes", key=key), st.form(f"form {key}", border=False):
        merged = st.selectbox("Merge", names, None, names.__getitem__, key=f"merged {key}")
        heir = st.selectbox("Into", names, None, names.__getitem__, key=f"heir {key}")
        if st.form_submit_button("Merge them", type="primary") and merged and heir:
            with feedback.errors_shown():
                history.remember(project, project.classes.delete(merged, heir))
                feedback.done(f"Merged {names[merged]} into {names[heir]}.", clear="merge")
