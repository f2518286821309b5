"""What the last edit of the words did to the instant model."""

from typing import TYPE_CHECKING

import streamlit as st

from fstc_core.project.store import Project
from pages.parts import feedback

if TYPE_CHECKING:
    from fstc_core.evaluation.preview import Preview


def show(project: Project) -> None:
    now, before = _previews(project)
    scores, names = now.scores, now.scores.classes
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        for title, field in (("Instant model's accuracy", "accuracy"), ("Macro-F1", "macro_f1")):
            value = getattr(scores, field)
            change = before and value - getattr(before.scores, field)
            delta = f"{100 * change:+.1f} points" if change else None
            st.metric(title, f"{value:.1%}", delta, width="content")
        with st.container(gap="xsmall"):
            st.caption(f"Measured on {scores.texts:,} {now.basis}, again after every edit.")
            if before is None:
                return
            if not (changed := now.changed_since(before)):
                st.caption(f"Your last edit changed none of {len(now.predicted):,} texts' classes.")
                return
            title = f"Your last edit moved {len(changed)} of {len(now.predicted):,} texts"
            with st.popover(title):
                rows = [
                    {
                        "Was": names[before.predicted[text]],
                        "Now": names[now.predicted[text]],
                        "Your label": names[now.truth[text]] if text in now.truth else "",
                        "Text": text,
                    }
                    for text in changed
                ]
                st.dataframe(rows, width=700)


def _previews(project: Project) -> tuple[Preview, Preview | None]:
    """As things stand, and before the last edit if only the words have changed since."""
    from fstc_core.evaluation.preview import preview
    from fstc_core.instant.views import Networks

    task, test, state = project.task(), project.test_examples(), st.session_state
    reader = (project.folder, project.settings.backbone)
    texts = (reader, task.names, task.examples, task.pool, task.template, test)
    if state.get("instant reader") != reader:
        state["instant networks"] = Networks(reader[1], cache=project.cache_file)
        state["instant reader"] = reader
    if state.get("preview of") != (texts, task.classes):
        before = state["previews"][0] if state.get("preview of", [None])[0] == texts else None
        with feedback.progress_bar() as progress:
            state["instant networks"].progress = progress
            state["previews"] = preview(state["instant networks"], task, test, progress), before
        state["preview of"] = (texts, task.classes)
    previews: tuple[Preview, Preview | None] = state["previews"]
    return previews
