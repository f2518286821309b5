from functools import partial
from pathlib import Path

import streamlit as st

from fstc_core import charts
from fstc_core.project.classifying import classified_table, start_classifying
from fstc_core.project.jobs import Kind, Status
from fstc_core.project.runs import Run, Runs
from pages.parts import (
    download,
    feedback,
    first_run,
    language_model,
    one_text,
    session,
    take_away,
    upload,
)
from pages.parts.markup import literal

project = session.begin(
    "Classify", "Try a text, classify a file, and take away your labels and the model."
)
runs = Runs(project)
if (in_use := runs.in_use()) is None:
    language_model.ready_task(project, needs_examples=False)
    first_run.show(runs)
    st.stop()
run: Run = in_use
language_model.warm_up()
if run.job.id in runs.out_of_date():
    st.warning(f"The project has changed since {run.name}. Train again to bring it up to date.")

st.subheader("One text", anchor=False)
with st.container(), feedback.errors_shown():
    one_text.show(project, run)

st.subheader("The project's texts", anchor=False)
with st.container():
    take_away.labelled_pool(project, run)

st.subheader("Another file", anchor=False)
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

st.subheader("The model", anchor=False)
take_away.model(run)
