"""The keyboard labeller. It holds its next texts in the browser, so no key waits for a redraw."""

from pathlib import Path

import streamlit as st

from fstc_core.project.store import Project
from pages.parts import session
from pages.parts.labeller import route

_HERE = Path(__file__).parent


def show(project: Project, *, is_check: bool) -> None:
    # Each Streamlit runtime has its own register, so this cannot be done once at import.
    component = st.components.v2.component(
        "labeller",
        **{kind: (_HERE / f"labeller.{kind}").read_text("utf-8") for kind in ("html", "css", "js")},  # type: ignore[arg-type]
    )
    handle = session.handle(project.folder)
    component(
        key=f"labeller {is_check} {handle.encode().hex()}",
        data={"path": route.PATH, "token": route.TOKEN, "project": handle, "isCheck": is_check},
    )
