import streamlit as st

from fstc_core import charts
from fstc_core.errors import listed
from fstc_core.task import MAX_LABEL_WORDS
from pages.parts import feedback, instant_effect, language_model, navigation, session, word_choices
from pages.parts.markup import literal

project = session.begin(
    "Words",
    "A text goes to the class whose label words best fill the template's blank. "
    "Ban the words that do not belong, and add those that are missing.",
)
task = language_model.ready_task(project)
classes = project.classes.all()
ground = language_model.groundwork(project, task)

effect = st.container(height=115, border=False)  # so that nothing moves when it fills
picker, adder = st.columns(2, gap="large", vertical_alignment="bottom")
label = picker.selectbox("Class", range(len(classes)), format_func=task.names.__getitem__)
stored, own = classes[label], ground.verbalizer[label]
with adder, st.form(feedback.fresh("word"), border=False):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        added = st.text_input("Add words or phrases", placeholder="world cup, referee")
        submitted = st.form_submit_button("Add")
    if submitted:
        with feedback.errors_shown():
            project.classes.pin(
                stored.id, *([word for word in added.split(",") if word.strip()] or [""])
            )
            feedback.done(clear="word")

ranking, controls = st.columns(2, gap="large")
with ranking:
    feedback.chart(
        charts.word_bars([(word.word, word.bmi, word.origin) for word in own.words]), "words"
    )
    st.caption(
        f"Template{'' if task.template else ' (chosen automatically)'}: "
        f"{literal(ground.template.pattern)}",
        help="The words are the verbalizer, found by BAVC. BMI, Bayesian mutual information, is "
        "high for a word that the model expects in this class's examples and not in the others'.",
    )

with controls:
    word_choices.word_actions(project, classes, label, ground)
    word_choices.chosen_by_hand(project, stored)
    if unread := set(stored.spec.pinned) - {word.word for word in own.words}:
        st.warning(literal(f"This language model cannot read {listed(sorted(unread))}."))

    key = f"k {project.folder} {stored.id} {own.k}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.slider(
            "How many words to find (k)",
            0,
            MAX_LABEL_WORDS,
            own.k,
            key=key,
            on_change=lambda: project.classes.set_k(stored.id, st.session_state[key]),
            help="The adaptive k is where the scores flatten out. "
            "The class's name and pinned words always count.",
        )
        st.button(
            f"Adaptive: {own.adaptive_k}",
            disabled=stored.spec.k is None,
            on_click=project.classes.set_k,
            args=(stored.id, None),
        )
    feedback.chart(charts.k_curves([score for _, score in own.ranking], own.k), "k")

with st.expander("Export or import classes and words"):
    word_choices.file_exchange(project, ground)
navigation.next_step("Augment", "approve extra examples")

# Last, so that the words can be read while the texts are.
with effect, feedback.errors_shown():
    instant_effect.show(project)
