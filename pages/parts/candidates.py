"""Augmented candidates: how they are made, and each beside its source."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from fstc_core.errors import FstcError
from fstc_core.files.delimited import lines_of
from fstc_core.project.store import Project
from fstc_core.task import Augmentation, Review, Template
from pages.parts import feedback, markup
from pages.parts.markup import literal

if TYPE_CHECKING:
    from fstc_core.amlda.augmentation import Candidate
    from fstc_core.amlda.groundwork import Groundwork


type Save = Callable[[list[Review]], None]


def generate(ground: Groundwork) -> list[Candidate]:
    from fstc_core.amlda.augmentation import make_candidates

    with feedback.progress_bar() as progress:
        return make_candidates(ground, progress)


def saver(project: Project, ground: Groundwork, class_ids: list[int]) -> Save:
    from fstc_core.amlda.augmentation import templates_of

    return lambda reviews: project.reviews.save(reviews, class_ids, templates_of(ground))


def settings(project: Project, ground: Groundwork) -> None:
    from fstc_core.amlda.augmentation import SOURCES_PER_CLASS, templates_of

    saved, in_use = ground.task.augmentation, templates_of(ground)
    st.caption(
        f"LEG puts the words into each template, PGG joins it to each of a class's "
        f"first {SOURCES_PER_CLASS} texts, and LES keeps the candidates that the model gets "
        "right and is surest of."
    )
    with st.form(f"augmentation {project.folder} {saved} {in_use}", border=False):
        with st.container(horizontal=True):
            inserted = st.number_input("Label words to insert (m)", 1, 10, saved.words_inserted)
            kept = st.number_input(
                "Candidates to keep for each text (L)", 0, 20, saved.kept_per_example
            )
        written = st.text_area(
            "Templates, one a line, each with {words}, {text} and {mask}",
            "\n".join(template.pattern for template in in_use),
            height=140,
            help="Empty it to go back to the templates that come with fstc.",
        )
        if st.form_submit_button("Apply"):
            with feedback.errors_shown():
                lines = dict.fromkeys(line.strip() for line in lines_of(written) if line.strip())
                templates = tuple(map(Template, lines))
                # Left as they were, the built-in ones go on following the project's template.
                own = saved.templates if templates == in_use else templates
                project.settings.augmentation = Augmentation(inserted, kept, own)
                feedback.done()


def source_card(project: Project, siblings: list[Candidate], names: list[str], save: Save) -> None:
    source, generated = st.columns([2, 5], gap="medium")
    first = siblings[0]
    source.markdown(
        f"**{literal(names[first.source.label])}** · entropy {first.source_entropy:.2f}"
    )
    source.text(markup.shortened(first.source.text, 600))
    for candidate in siblings:
        identity = f"{project.folder} {hash((candidate.source, candidate.template))}"
        tick, wording, button = generated.columns([0.5, 10, 0.6])
        tick.checkbox(
            "Approved",
            candidate.approved,
            key=f"approved {identity} {candidate.approved}",
            on_change=save,
            args=([candidate.reviewed(approved=not candidate.approved)],),
            label_visibility="collapsed",
        )
        with wording.container(gap=None):
            markup.show_prompt(candidate.prompt)
            yours = (
                ""
                if candidate.review is None
                else f" · **You {'approved' if candidate.approved else 'rejected'} it**"
            )
            st.caption(
                f"Entropy {candidate.entropy:.2f} · "
                f"predicted {literal(names[candidate.predicted])} · "
                f"{candidate.verdict}{yours}"
            )
        if button.button(
            "", icon=":material/edit:", help="Edit", key=f"edit {identity}", type="tertiary"
        ):
            _edit(candidate, save)


@st.dialog("Edit candidate", width="medium")
def _edit(candidate: Candidate, save: Save) -> None:
    with st.form("edit candidate", border=False):
        pattern = st.text_input("Wording", candidate.prompt.template.pattern)
        st.caption(
            f"{{words}} stands for {literal(', '.join(candidate.prompt.words))}. "
            "You may write your own in its place."
        )
        text = st.text_area(
            "Text (the example itself stays as it is)", candidate.prompt.text, height=160
        )
        if st.form_submit_button("Save and approve", type="primary"):
            with feedback.errors_shown():
                if not text.strip():
                    raise FstcError("A candidate needs a text. To leave it out, untick it.")
                save([candidate.edited(Template(pattern), text.strip())])
                feedback.done()
