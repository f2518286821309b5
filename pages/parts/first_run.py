"""The shortest way to a classifier, for a page that needs one and has none."""

import streamlit as st

from fstc_core.project.runs import Runs
from pages.parts import feedback, navigation


def show(runs: Runs) -> None:
    is_busy = any(run.job.is_active for run in runs.all())
    st.info("There is no classifier yet. The instant model takes seconds to make.")
    if st.button("Use the instant model", type="primary", disabled=is_busy):
        runs.start("instant", {})
        st.rerun()
    st.page_link(navigation.page("Train"), label="Or train one", icon=":material/arrow_back:")

    @st.fragment(run_every=1 if is_busy else None)
    def newest() -> None:
        for run in runs.all()[:1]:
            if is_busy and not run.job.is_active:
                st.rerun()
            feedback.job_status(runs.jobs, run.job)

    newest()
