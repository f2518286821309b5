"""The keyboard labeller. It holds its next texts in the browser, so no key waits for a redraw."""

from pathlib import Path

from fstc_core.project.store import Project
from pages.parts import component, session
from pages.parts.labeller import route


def show(project: Project, *, is_check: bool) -> None:
    handle = session.handle(project.folder)
    component.mount(
        Path(__file__).with_name("labeller"),
        key=f"labeller {is_check} {handle.encode().hex()}",
        data={"path": route.PATH, "project": handle, "isCheck": is_check},
    )
