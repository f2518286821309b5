"""The model over the whole pool: a threshold for trusting it, and each class's share."""

import streamlit as st

from fstc_core import review_charts
from fstc_core.evaluation.holdout import Basis
from fstc_core.evaluation.judged import Judged, accuracy_from
from fstc_core.files.table import Table
from fstc_core.project.census import Census, column_names
from fstc_core.project.store import Project
from pages.parts import download, feedback
from pages.parts.review import scores

_STEPS = [step / 100 for step in range(100)]
_MOST_CLASSES_CHARTED = 8


def threshold(project: Project, model: int, basis: Basis, judged: list[Judged]) -> None:
    st.markdown("Below this confidence, the export marks a text as needing a look.")
    key = f"threshold {project.folder}"

    def save() -> None:
        project.settings.threshold = st.session_state[key] / 100

    saved = round(100 * project.settings.threshold)
    least = st.slider("Threshold", 0, 99, saved, format="%d%%", key=key, on_change=save) / 100
    sure = Census(project, model).confidences
    with st.container(horizontal=True, gap="large"):
        sorts = f"{(sure >= least).mean():.0%}" if len(sure) else "none yet"
        st.metric(f"It would sort, of {len(sure):,} rows read", sorts, width="content")
        accuracy = str(accuracy_from(judged, least) or "unknown")
        st.metric("And get right", accuracy, width="content")
    if not judged:
        scores.nothing_scored()
        return
    above = sum(each.confidence >= least for each in judged)
    st.caption(f"On {above:,} {basis}, with a 90% interval. {scores.CAVEATS[basis]}")
    coverage = [float((sure >= step).mean()) for step in _STEPS] if len(sure) else []
    accuracies = [accuracy_from(judged, step) for step in _STEPS]
    feedback.chart(review_charts.threshold_curves(_STEPS, coverage, accuracies, least), "threshold")


def shares(project: Project, model: int) -> None:
    census, names = Census(project, model), list(project.classes.names().values())
    if (whole := census.shares()) is None:
        st.info("The shares come once the model has read some of the pool.")
        return
    rows, checked = len(census.rows.label), int(census.rows.is_checked.sum())
    basis = (
        f"corrected by {checked:,} spot checks"
        if checked
        else "taking the model's confidence at its word: a spot check would correct them"
    )
    st.caption(
        f"With 90% intervals. Of {rows:,} rows, {rows - census.unlabelled:,} count by your label. "
        f"The rest are estimated from {len(census.confidences):,} predictions, {basis}."
    )
    column = None
    if columns := column_names(project):
        column = st.selectbox("Split by", columns, None, placeholder="Nothing", width=270)
    groups = {"All rows": (rows, whole)} if column is None else census.shares_by(column)
    known = {group: (size, own) for group, (size, own) in groups.items() if own}
    if column is None:
        feedback.chart(review_charts.share_bars(names, whole), "shares")
    else:
        largest = sorted(range(len(names)), key=lambda label: -whole[label].value)
        charted = list(range(len(names)))
        if len(names) > _MOST_CLASSES_CHARTED:
            most, name = _MOST_CLASSES_CHARTED, names.__getitem__
            charted = st.multiselect("Classes", charted, largest[:4], name, max_selections=most)
        by_group = {group: own for group, (_, own) in known.items()}
        feedback.chart(review_charts.shares_by_group(names, charted, by_group, column), "shares")
    table = Table(
        "shares",
        ["group", "rows", "class", "share", "low", "high"],
        [
            [group, size, name, *(round(value, 4) for value in vars(share).values())]
            for group, (size, own) in known.items()
            for name, share in zip(names, own, strict=True)
        ],
    )
    download.table_download(project, lambda _: table, "Download the shares", "shares", "shares")
