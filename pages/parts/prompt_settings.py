"""The template and the language model, which all later pages share."""

import streamlit as st

from fstc_core import charts
from fstc_core.errors import FstcError
from fstc_core.project.store import Project
from fstc_core.task import Prompt, Template
from fstc_core.text.templates import FAMILIES
from pages.parts import feedback, language_model, markup

_AUTOMATIC, _OWN = "Automatic: the one that fits your examples best", "Write my own…"
_OFFERED = {
    f"{family.name}: {template.pattern}": template
    for family in FAMILIES
    for template in family.templates
}
_BACKBONES = (
    "FacebookAI/roberta-base",
    "FacebookAI/roberta-large",
    "distilbert/distilroberta-base",
)


def template_settings(project: Project) -> None:
    st.subheader("Template", anchor=False)
    st.caption("The model reads each text inside this sentence and fills in the blank, {mask}.")
    saved = project.settings.template
    options = [_AUTOMATIC, *_OFFERED, _OWN]
    current = next(
        (label for label in _OFFERED if _OFFERED[label] == saved), _OWN if saved else _AUTOMATIC
    )
    key = f"template {project.folder} {saved}"

    def save_offered() -> None:
        if st.session_state[key] != _OWN:
            project.settings.template = _OFFERED.get(st.session_state[key])

    choice = st.selectbox(
        "Template",
        options,
        options.index(current),
        key=key,
        on_change=save_offered,
        label_visibility="collapsed",
    )
    if choice == _AUTOMATIC:
        return
    with st.form(f"preview {key} {choice}", border=False):
        pattern = (
            _OFFERED[choice].pattern
            if choice != _OWN
            else st.text_input("Your template", saved.pattern if saved else "{text} It was {mask}.")
        )
        text = st.text_area("A text to try it on", project.examples.newest(), height=68)
        with st.container(horizontal=True):
            previews = st.form_submit_button("Preview")
            saves = choice == _OWN and st.form_submit_button("Use this template", type="primary")
        with feedback.errors_shown():
            if previews:
                _preview(project, Prompt(Template.for_classifying(pattern), text))
            if saves:
                project.settings.template = Template.for_classifying(pattern)
                feedback.done("Template saved.")
    if choice == _OWN and current != _OWN:
        st.caption("Not in use until you press *Use this template*.")


def _preview(project: Project, prompt: Prompt) -> None:
    if not prompt.text.strip():
        raise FstcError("There is no text to try the template on. Type one above.")
    words = language_model.backbone(project, project.settings.backbone).top_words(prompt, 8)
    markup.show_prompt(prompt)
    feedback.chart(
        charts.ranked_bars(words, "The model's words for the blank", "Probability"), "preview"
    )


def backbone_settings(project: Project) -> None:
    st.subheader("Language model", anchor=False)
    st.caption(
        "Left empty: roberta-large on a GPU that holds it, else roberta-base. Type the name or "
        "folder of any masked language model (the backbone). It is downloaded once."
    )
    saved = project.settings.backbone
    with st.form(f"backbone {project.folder} {saved}", border=False):
        options = list(dict.fromkeys(filter(None, (saved, *_BACKBONES))))
        name = st.selectbox(
            "Language model",
            options,
            0 if saved else None,
            placeholder="Automatic",
            accept_new_options=True,
            label_visibility="collapsed",
        )
        with st.container(horizontal=True):
            uses = st.form_submit_button("Use this model")
            resets = saved and st.form_submit_button("Back to automatic", type="tertiary")
        if uses or resets:
            with feedback.errors_shown():
                # Loaded first, so that a model that cannot serve is refused and the old one stays.
                frozen = language_model.backbone(project, name) if uses and name else None
                project.settings.backbone = frozen.lm.name if frozen else None
                feedback.done("Language model saved.")
