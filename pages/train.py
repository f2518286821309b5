from typing import Any

import streamlit as st

from fstc_core.project.runs import Runs
from fstc_core.settings import DEVICES, EPSILON_FORMS, Training
from pages.parts import feedback, language_model, navigation, run_view, session
from pages.parts.markup import literal

project = session.begin(
    "Train", "Tune the language model on your examples and the approved candidates."
)
runs = Runs(project)
history = runs.all()
task = project.task() if history else language_model.ready_task(project)


def settings_form() -> dict[str, Any]:
    general, augmenting, pushing = st.columns(3)
    return {
        "epochs": general.number_input("Epochs", 1, 100, None, placeholder="Automatic"),
        "learning_rate": general.number_input(
            "Learning rate", 0.0, 0.01, Training.learning_rate, 5e-6, "%.1e"
        ),
        "batch_size": general.number_input("Examples in a step", 1, 256, Training.batch_size),
        "seed": general.number_input("Seed", 0, value=0),
        "augment": augmenting.toggle("Train on approved candidates", Training.augment),
        "augmented_weight": augmenting.number_input(
            "A candidate's weight", 0.0, 2.0, Training.augmented_weight, 0.05
        ),
        "device": augmenting.selectbox("Device", DEVICES),
        "adversarial": pushing.toggle(
            "Adversarial training",
            Training.adversarial,
            help="DAAT also trains on each example pushed towards a mistake: "
            "easy ones further than hard ones.",
        ),
        "epsilon": pushing.number_input("Average push (ε)", 0.0, 20.0, Training.epsilon, 0.1),
        "adversarial_weight": pushing.number_input(
            "Adversarial weight (λ)", 0.0, 5.0, Training.adversarial_weight, 0.1
        ),
        "epsilon_form": pushing.selectbox(
            "Form of ε",
            EPSILON_FORMS,
            help="“printed” is the paper's Eq 13 to the letter, which has no bound.",
        ),
    }


launcher = st.container(horizontal=True, vertical_alignment="center")
with st.expander("Settings"):
    settings = settings_form()
is_busy = any(run.job.is_active for run in history)
if launcher.button("Train", type="primary", icon=":material/play_arrow:", disabled=is_busy):
    with feedback.errors_shown():
        runs.start(settings)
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
navigation.next_step("Classify", "classify your texts")

# Last, because finding the device needs torch, and the charts should not wait for it.
with launcher, feedback.errors_shown():
    language_model.wait_for_libraries()
    from fstc_core.lm.device import pick_device

    device = pick_device(settings["device"])
    backbone = project.settings.backbone or device.default_backbone
    st.caption(literal(f"{len(task.examples):,} examples · {backbone} · {device}"))
