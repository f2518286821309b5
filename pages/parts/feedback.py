"""How a page tells a person what went wrong, what was done and what is under way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from fstc_core.errors import FstcError
from fstc_core.progress import Progress
from fstc_core.project.assistance import Activity
from fstc_core.project.jobs import Job, Jobs, Status
from pages.parts.markup import literal


@contextmanager
def errors_shown() -> Iterator[None]:
    """A mistake is shown where it was made, and the page goes on."""
    try:
        yield
    except FstcError as error:
        st.error(literal(error))


def done(notice: object = "", *, clear: str = "") -> None:
    """Redraw the page after a change, emptying the inputs keyed with `fresh(clear)`."""
    notify(notice)
    st.session_state[f"cleared {clear}"] = st.session_state.get(f"cleared {clear}", 0) + 1
    st.rerun()


def notify(notice: object) -> None:
    """Shown with the next drawing of the page."""
    st.session_state["notice"] = str(notice)


def fresh(name: str) -> str:
    """A key for inputs that keep what was typed after a mistake, and empty on success."""
    return f"{name} {st.session_state.get('project')} {st.session_state.get(f'cleared {name}', 0)}"


def show_notice() -> None:
    if notice := st.session_state.pop("notice", ""):
        st.toast(literal(notice))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def report(stage: str, finished: int, total: int) -> None:
        place.progress(finished / total, literal(stage))

    try:
        yield report
    finally:
        place.empty()


def job_status(jobs: Jobs, job: Job) -> None:
    """A bar with the time left while a job runs, and its fate if it did not finish."""
    if job.is_active:
        stage = "Waiting for its turn" if job.status is Status.QUEUED else job.stage
        left = "" if job.seconds_left is None else f" · about {duration(job.seconds_left)} left"
        bar, button = st.columns([6, 1], vertical_alignment="bottom")
        bar.progress(job.fraction, literal(stage + left))
        button.button(
            "Cancel", on_click=jobs.cancel, args=(job.id,), key=f"cancel {job.id}", width="stretch"
        )
    elif job.status is Status.FAILED:
        st.error(literal(job.error))
    elif job.status is Status.CANCELLED:
        st.info("This was cancelled.")


def worded(activity: Activity) -> str:
    done = f": {activity.fraction:.0%}" if activity.fraction else "…"
    left = f", about {duration(activity.seconds_left)} left" if activity.seconds_left else ""
    return "" if activity.error else f"{activity.stage}{done}{left}"


def duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def chart(figure: Any, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displaylogo": False})
