import math
from itertools import groupby
from statistics import median

import streamlit as st

from fstc_core import charts
from pages.parts import candidates as cards
from pages.parts import feedback, language_model, navigation, session

SOURCES_A_PAGE = 5

project = session.begin(
    "Augment",
    "Extra examples are made by setting a class's label words beside its texts. "
    "The surest are already ticked, and only ticked ones are trained on.",
)
task = language_model.ready_task(project)
ground = language_model.groundwork(project, task)
class_ids = [stored.id for stored in project.classes.all()]

with st.expander("How candidates are made"):
    cards.settings(project, ground)
everything, save = cards.generate(ground), cards.saver(project, ground, class_ids)
if idle := len(task.reviews) - sum(candidate.review is not None for candidate in everything):
    st.info(f"{idle} of your choices belong to templates that are no longer in use.")

overview, actions = st.columns([6, 5], gap="large")
with actions:
    scopes = dict([(None, "All classes"), *enumerate(task.names)])
    scope = st.selectbox("Show and change", scopes, format_func=scopes.__getitem__)
    shown = [candidate for candidate in everything if scope in (None, candidate.source.label)]
    threshold = st.slider(
        "Entropy threshold",
        0.0,
        math.ceil(100 * math.log(len(task.classes))) / 100,
        round(median(candidate.entropy for candidate in everything), 2),
        key=f"threshold {project.folder} {len(task.classes)}",
        help="Entropy is 0 when the model is certain, and highest when it is guessing.",
    )
    below = [candidate for candidate in shown if candidate.entropy < threshold]
    for group, which in ((below, "below"), (shown, "all")):
        for cell, verb in zip(st.columns(2), ("Approve", "Reject"), strict=True):
            if cell.button(
                f"{verb} {which} ({len(group)})", key=f"{verb} {which}", width="stretch"
            ):
                save([candidate.reviewed(approved=verb == "Approve") for candidate in group])
                feedback.done()
    by_hand = sum(candidate.review is not None for candidate in shown)
    with st.popover(f"Forget my choices ({by_hand})", type="tertiary", disabled=not by_hand):
        if st.button("Yes, forget these verdicts and edits"):
            project.reviews.forget(class_ids if scope is None else [class_ids[scope]])
            feedback.done()

approved = [candidate.entropy for candidate in shown if candidate.approved]
others = [candidate.entropy for candidate in shown if not candidate.approved]
with overview:
    feedback.chart(charts.entropy_histogram(approved, others, threshold), "entropies")
    st.markdown(f"**{len(approved)} of {len(shown)} candidates approved**")

by_source = [list(group) for _, group in groupby(shown, key=lambda candidate: candidate.source)]
listing, pages = st.container(), math.ceil(len(by_source) / SOURCES_A_PAGE)
page = st.pagination(pages, key=f"sources {scope}") if pages > 1 else 1
for siblings in by_source[(page - 1) * SOURCES_A_PAGE : page * SOURCES_A_PAGE]:
    with listing.container(border=True):
        cards.source_card(project, siblings, task.names, save)

navigation.next_step("Train", "train the classifier")
