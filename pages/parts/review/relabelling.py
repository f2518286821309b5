"""Texts in a list, each to be relabelled in its place."""

import math
from collections.abc import Sequence

import streamlit as st

from fstc_core.evaluation.judged import Judged
from fstc_core.project.store import Project
from pages.parts import feedback, history, markup
from pages.parts.markup import literal

_PAGE_SIZE = 10
_SHOWN_CHARACTERS = 500


def page_of[T](items: Sequence[T], key: str) -> Sequence[T]:
    pages = math.ceil(len(items) / _PAGE_SIZE)
    page = st.pagination(pages, key=key) if pages > 1 else 1
    return items[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]


def shown_text(text: str) -> None:
    st.text(markup.shortened(text, _SHOWN_CHARACTERS))


def show(
    project: Project,
    judged: Sequence[Judged],
    key: str,
    *,
    is_test: bool = False,
    keeps: bool = False,
) -> None:
    """Widgets are keyed by text, so no click lands on another. `keeps` offers to leave a label."""
    names, rows = project.classes.names(), st.container(gap="xsmall")
    shown = page_of(list({each.text_id: each for each in judged}.values()), key)
    texts = project.examples.texts(each.text_id for each in shown)

    def relabel(each: Judged, widget: str, class_id: int | None = None) -> None:
        new: int = class_id or st.session_state[widget]
        with feedback.errors_shown():
            if is_test:
                action = project.examples.relabel_test(each.text_id, new)
            else:
                action = project.examples.label({each.text_id: new}, confirmed=True)
            history.remember(project, action)
            feedback.notify(f"Labelled it as {names[new]}.")

    for each in shown:
        name = f"{key} {project.folder} {each.text_id} {each.label}"
        with rows.container(border=True, gap="xsmall", key=f"text-{each.text_id}"):
            shown_text(texts[each.text_id])
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.selectbox(
                    "Label of this text",
                    names,
                    list(names).index(each.label),
                    names.__getitem__,
                    key=(widget := f"label {name}"),
                    on_change=relabel,
                    args=(each, widget),
                    label_visibility="collapsed",
                    width=160,
                )
                if keeps:
                    st.button(
                        "Keep",
                        key=f"keep {name}",
                        on_click=relabel,
                        args=(each, widget, each.label),
                    )
                if not each.is_right:
                    st.button(
                        "Agree",
                        key=f"agree {name}",
                        on_click=relabel,
                        args=(each, widget, each.predicted),
                        help="Give it the model's class.",
                    )
                guess, sure = literal(names[each.predicted]), min(each.confidence, 0.99)
                st.caption(f"The model says {guess}, {sure:.0%} sure.", width="content")
