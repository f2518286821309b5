"""The settings of a run, for each method."""

from typing import Any

import streamlit as st

from fstc_core.project.store import Project
from fstc_core.settings import DEVICES, EPSILON_FORMS, Training
from fstc_core.task import Concepts
from pages.parts import feedback

_FORMS = {
    "attention": "The prompts that agree most",
    "template": "The first prompt",
    "name": "The class's name alone",
}


def show(project: Project, method: str) -> dict[str, Any]:
    """Parameters of FewShotClassifier."""
    general, middle, right = st.columns(3)
    settings: dict[str, Any] = {"device": general.selectbox("Device", DEVICES)}
    if method == "instant":
        return settings
    settings["seed"] = general.number_input("Seed", 0, value=0)
    if method == "cpcl":
        _concepts(project)
        episodes = middle.number_input("Episodes", 0, 2000, None, placeholder="Automatic")
        return settings | {"episodes": episodes}
    return settings | {
        "epochs": general.number_input("Epochs", 1, 100, None, placeholder="Automatic"),
        "learning_rate": general.number_input(
            "Learning rate", 0.0, 0.01, Training.learning_rate, 5e-6, "%.1e"
        ),
        "batch_size": middle.number_input("Examples in a step", 1, 256, Training.batch_size),
        "augment": middle.toggle("Train on approved candidates", Training.augment),
        "augmented_weight": middle.number_input(
            "A candidate's weight", 0.0, 2.0, Training.augmented_weight, 0.05
        ),
        "adversarial": right.toggle(
            "Adversarial training",
            Training.adversarial,
            help="DAAT also trains on each example pushed towards a mistake: "
            "easy ones further than hard ones.",
        ),
        "epsilon": right.number_input("Average push (ε)", 0.0, 20.0, Training.epsilon, 0.1),
        "adversarial_weight": right.number_input(
            "Adversarial weight (λ)", 0.0, 5.0, Training.adversarial_weight, 0.1
        ),
        "epsilon_form": right.selectbox(
            "Form of ε",
            EPSILON_FORMS,
            help="“printed” is the paper's Eq 13 to the letter, which has no bound.",
        ),
    }


def _concepts(project: Project) -> None:
    saved = project.settings.concepts
    with st.form(f"concepts {project.folder} {saved}", border=False):
        typed = st.text_area(
            "Prompts, one a line, with {label} for the class's name",
            "\n".join(saved.prompts),
            height=170,
        )
        form = st.radio(
            "A class's concept comes from",
            _FORMS,
            list(_FORMS).index(saved.form),
            _FORMS.__getitem__,
            horizontal=True,
        )
        if st.form_submit_button("Save prompts"):
            with feedback.errors_shown():
                prompts = tuple(filter(None, map(str.strip, typed.splitlines())))
                project.settings.concepts = Concepts(form, prompts)
                feedback.done("Prompts saved.")
