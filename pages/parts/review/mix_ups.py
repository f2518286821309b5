"""The confusion matrix, whose cells open their texts, and merging two classes."""

from collections import Counter

import streamlit as st

from fstc_core import review_charts
from fstc_core.evaluation.holdout import Basis
from fstc_core.evaluation.judged import Judged, confusion
from fstc_core.project.store import Project
from pages.parts import feedback, history
from pages.parts.review import relabelling, scores

_READABLE_CLASSES = 14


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

    shown = list(names)
    if not is_whole:
        shown = list(dict.fromkeys(i for cell in worst for i in cell))[:_READABLE_CLASSES]

    def open_cell() -> None:
        for point in st.session_state["matrix"].selection.points:
            st.session_state[slot] = (shown[round(point["y"])], shown[round(point["x"])])

    title = f"{len(judged):,} {basis}{'' if is_whole else ': the most mixed-up classes'}"
    figure = review_charts.clickable_matrix(
        confusion(judged, shown), [names[i] for i in shown], title
    )
    st.plotly_chart(
        figure,
        key="matrix",
        on_select=open_cell,
        selection_mode="points",
        config={"displayModeBar": False},
    )

    if st.session_state.get(slot) not in cells:
        st.session_state[slot] = worst[0]

    def described(cell: tuple[int, int]) -> str:
        verdict = "rightly found" if cell[0] == cell[1] else f"taken for {names[cell[1]]}"
        return f"{names[cell[0]]}, {verdict}"

    cell = st.selectbox("Click a cell, or pick one here", worst, format_func=described, key=slot)
    if basis is not Basis.HELD_OUT:
        st.caption("Change a label only if it is wrong. Giving way to the model lifts its score.")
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
