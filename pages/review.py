import streamlit as st

from fstc_core.evaluation.holdout import Basis
from fstc_core.project import assistance, evidence
from fstc_core.project.jobs import Status
from fstc_core.project.predictions import LIVE
from fstc_core.project.runs import Runs
from fstc_core.settings import METHOD_NAMES
from pages.parts import activity, feedback, labeller, language_model, navigation, session
from pages.parts.review import doubts, mix_ups, pool, scores

TABS = ("How good is it?", "Spot check", "Mix-ups", "Doubtful labels", "Threshold", "Class shares")

project = session.begin("Review", "Learn how good the model is, where it errs and what to do next.")
language_model.ready_task(project, needs_examples=False)
runs = Runs(project)
models = {LIVE: "Instant, following your labels"} | {
    run.job.id: f"{run.name} ({METHOD_NAMES[run.method]})"
    for run in runs.all()
    if run.job.status is Status.DONE
}
in_use, stale = runs.in_use(), runs.out_of_date()
usual = in_use.job.id if in_use and in_use.job.id not in stale else LIVE

choices = st.container(horizontal=True, vertical_alignment="bottom")
model = choices.selectbox(
    "Model",
    models,
    list(models).index(usual),
    lambda model: models[model] + ", out of date" * (model in stale),
    key=f"reviewed {project.folder}",
    width=270,
)
assistance.wake(project, review=True, **({} if model == LIVE else {"run": model}))
options = {basis: own for basis, own in evidence.judged(project, model).items() if own}
basis, judged = evidence.best(options or {Basis.SPOT_CHECK: []})
if len(options) > 1:
    basis = choices.selectbox(
        "Scored on", options, list(options).index(basis), lambda b: b.capitalize(), width=200
    )
    judged = options[basis]

quality, checking, confusion, doubtful, threshold, shares = navigation.tabs(TABS, TABS[0], "Review")
with choices:
    # Figures may change by themselves, but not lists that a person is about to click in.
    seen = evidence.progress(project)
    is_passive = quality.open or shares.open or not (judged or checking.open)
    activity.show(project, lambda: bool(is_passive) and evidence.progress(project) != seen)

if checking.open:
    with checking:
        st.markdown(
            "These texts are drawn at random and shown without suggestions. No model learns from "
            "them, so they give a fair score. Thirty give a rough one, and a hundred a good one."
        )
        labeller.show(project, is_check=True)
for tab, show in (
    (quality, lambda: scores.show(project, basis, judged)),
    (confusion, lambda: mix_ups.show(project, basis, judged)),
    (doubtful, lambda: doubts.show(project)),
    (threshold, lambda: pool.threshold(project, model, basis, judged)),
    (shares, lambda: pool.shares(project, model)),
):
    if tab.open:
        with tab, feedback.errors_shown():
            show()  # type: ignore[no-untyped-call]
navigation.next_step("Classify", "classify and export")
