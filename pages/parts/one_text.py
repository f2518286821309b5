"""One text's class, why it gets it, and a way to put it right."""

import streamlit as st

from fstc_core import charts
from fstc_core.explanation import Explanation
from fstc_core.project.browsing import nearest_examples
from fstc_core.project.runs import Run
from fstc_core.project.store import Project
from pages.parts import feedback, language_model, markup
from pages.parts.markup import literal

_LABEL_WORDS, _EXAMPLES, _CLASSES, _BUTTONS = 6, 4, 10, 6


def show(project: Project, run: Run) -> None:
    with st.form("one text", border=False):
        text = st.text_area(
            "Text", height=90, label_visibility="collapsed", placeholder="Type or paste a text"
        )
        st.form_submit_button("Classify text", type="primary")
    if not text.strip():
        return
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
    _corrections(project, run, text, why)
    left, right = st.columns(2, gap="large")
    with left:
        figure = charts.class_bars(why.probabilities, "How sure", "Probability", ".1%", _CLASSES)
        feedback.chart(figure, "probabilities")
    if words := why.label_words[:_LABEL_WORDS]:
        with right:
            unit = "Part of the class's score"
            feedback.chart(charts.ranked_bars(words, "Label words that decided", unit), "support")
    if nearest := nearest_examples(project, text, _EXAMPLES):
        names = project.classes.names()
        st.markdown("**Your examples that are most like it**")
        st.dataframe(
            [{"Label": names[class_id], "Example": example} for example, class_id in nearest],
            alt="The nearest labelled examples",
        )


def _corrections(project: Project, run: Run, text: str, why: Explanation) -> None:
    """One click for the likeliest classes, and a list for any other."""
    names = project.classes.names()
    chances = dict(zip(run.job.outcome["class_ids"], why.probabilities.values(), strict=True))
    ranked = sorted(names, key=lambda class_id: -chances.get(class_id, 0))

    def add(class_id: int | None) -> None:
        with feedback.errors_shown():
            chosen = class_id or st.session_state["other class"]
            st.session_state["other class"] = None
            project.examples.add([text], chosen)
            feedback.notify(f"Labelled it as {names[chosen]}. Train again to learn from it.")

    with st.container(horizontal=True, vertical_alignment="center", key="corrections"):
        st.markdown("Wrong? Label it as", width="content")
        for class_id in ranked[:_BUTTONS]:
            st.button(
                literal(names[class_id]), key=f"as {class_id}", on_click=add, args=(class_id,)
            )
        if others := ranked[_BUTTONS:]:
            st.selectbox(
                "Another class",
                others,
                None,
                names.__getitem__,
                key="other class",
                on_change=add,
                args=(None,),
                placeholder="Another class",
                label_visibility="collapsed",
                width=200,
            )
