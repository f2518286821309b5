from functools import partial
from pathlib import Path

import streamlit as st

from fstc_core import charts
from fstc_core.project.classifying import classified_table, start_classifying
from fstc_core.project.jobs import Kind, Status
from fstc_core.project.runs import Run, Runs
from pages.parts import download, feedback, language_model, markup, navigation, session, upload
from pages.parts.markup import literal

LABEL_WORDS_SHOWN = 6

project = session.begin(
    "Classify", "Try one text and see why it gets its class, or classify a whole file."
)
runs = Runs(project)
if (in_use := runs.in_use()) is None:
    navigation.send_back(
        "Train", "There is no classifier yet. Train one first: the instant model takes seconds."
    )
run: Run = in_use
language_model.warm_up()
if run.job.id in runs.out_of_date():
    st.warning(f"The project has changed since {run.name}. Train again to bring it up to date.")

st.subheader("One text", anchor=False)
with st.form("one text", border=False):
    text = st.text_area(
        "Text", height=90, label_visibility="collapsed", placeholder="Type or paste a text"
    )
    st.form_submit_button("Classify text", type="primary")
with st.container(), feedback.errors_shown():
    if text.strip():
        language_model.wait_for_libraries()
        with st.spinner("Reading…"):
            why = run.explain(text)
        st.markdown(
            f"#### {literal(why.label)} · {why.probabilities[why.label]:.0%} sure", anchors=False
        )
        markup.show_effects(why.pieces)
        st.caption(
            "Blue words speak for this class and orange ones against it, found by leaving each out."
        )
        left, right = st.columns(2, gap="large")
        with left:
            feedback.chart(
                charts.class_bars(why.probabilities, "How sure", "Probability", ".1%"),
                "probabilities",
            )
        if words := why.label_words[:LABEL_WORDS_SHOWN]:
            with right:
                unit = "Part of the class's score"
                feedback.chart(
                    charts.ranked_bars(words, "Label words that decided", unit), "support"
                )

st.subheader("A whole file", anchor=False)
with st.container(), feedback.errors_shown():
    file = upload.table_upload("A table of texts", feedback.fresh("classify"), with_labels=False)
    if file and st.button("Classify file", type="primary"):
        start_classifying(project, run, file.data, file.table.name, file.text_column)
        feedback.done(clear="classify")

results = runs.jobs.all(Kind.CLASSIFY)
is_live = any(job.is_active for job in results)


@st.fragment(run_every=1 if is_live else None)
def show_results() -> None:
    jobs = runs.jobs.all(Kind.CLASSIFY)
    if is_live and not any(job.is_active for job in jobs):
        st.rerun()
    for job in jobs:
        title = literal(f"{job.request['name']}, by Run {job.request['run']}")
        with st.expander(title, expanded=job is jobs[0], key=f"result {job.id} {job is jobs[0]}"):
            feedback.job_status(runs.jobs, job)
            if job.status is Status.DONE:
                rows, counts = st.columns([3, 2], gap="large")
                preview = [
                    dict(zip(("Class", "How sure", "Text"), row, strict=True))
                    for row in job.outcome["preview"]
                ]
                percent = st.column_config.NumberColumn(format="percent")
                rows.dataframe(preview, height=250, column_config={"How sure": percent})
                with counts:
                    figure = charts.class_bars(
                        job.outcome["counts"], f"All {job.outcome['rows']:,} rows", "Texts", ","
                    )
                    feedback.chart(figure, f"counts {job.id}")
                stem = f"{Path(job.request['name']).stem}-classified"
                download.table_download(
                    project,
                    partial(classified_table, job=job),
                    "Download",
                    stem,
                    f"result {job.id}",
                )
            if not job.is_active and st.popover(
                "Remove", type="tertiary", key=f"remove {job.id}"
            ).button("Yes, remove this result", key=f"confirm {job.id}"):
                runs.jobs.delete(job.id)
                feedback.done()


show_results()

with st.expander("Use this classifier outside the app"):
    st.markdown("It is this folder, which you can copy anywhere:")
    st.code(str(run.folder), language=None)
    st.code("fstc predict FOLDER texts.csv --out classified.csv", language="bash")
    st.code(
        'from fstc_core import FewShotClassifier\n\nFewShotClassifier.load("FOLDER").predict(texts)'
    )
