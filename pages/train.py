import streamlit as st

from fstc_core.project.runs import Runs
from fstc_core.settings import CPCL_ENCODER, METHOD_NAMES
from pages.parts import feedback, language_model, navigation, run_settings, run_view, session
from pages.parts.markup import literal

METHODS = {
    "amlda": "Trains on your words and candidates",
    "cpcl": "Trains for tone and purpose",
    "instant": "Ready in seconds",
}

project = session.begin("Train", "Make a classifier from your classes, examples and other texts.")
runs = Runs(project)
history = runs.all()
if not history:
    language_model.ready_task(project, needs_examples=False)
task = project.task()

method = st.radio(
    "Method",
    METHODS,
    index=list(METHODS).index("amlda" if all(task.counts) else "instant"),
    format_func=METHOD_NAMES.__getitem__,
    captions=list(METHODS.values()),
    horizontal=True,
    label_visibility="collapsed",
)
launcher = st.container(horizontal=True, vertical_alignment="center")
with st.expander("Settings"):
    settings = run_settings.show(project, method)
is_busy = any(run.job.is_active for run in history)
if launcher.button("Train", type="primary", icon=":material/play_arrow:", disabled=is_busy):
    with feedback.errors_shown():
        runs.start(method, settings)
        feedback.done(clear="run")

if history:
    # The newest run is shown again whenever there is a new one.
    run_id = st.selectbox(
        "Run",
        [run.job.id for run in history],
        format_func=lambda run_id: f"Run {run_id}",
        key=f"{feedback.fresh('run')} {history[0].job.id}",
        width=200,
        label_visibility="collapsed",
    )
    run_view.show(runs, run_id, is_live=is_busy)
    run_view.comparison(runs)
navigation.next_step("Review", "see how good it is")

# Last, because finding the device needs torch, and the charts should not wait for it.
with launcher, feedback.errors_shown():
    language_model.wait_for_libraries()
    from fstc_core.lm.device import pick_device

    device = pick_device(settings["device"])
    backbone = project.settings.backbone or device.default_backbone
    pool = f", {len(task.pool):,} unlabelled texts" if task.pool else ""
    network = CPCL_ENCODER if method == "cpcl" else backbone
    st.caption(literal(f"{len(task.examples):,} examples{pool} · {network} · {device}"))
