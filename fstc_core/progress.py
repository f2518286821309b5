"""How long work reports itself, without knowing who is watching."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

type Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the units done and the units in all. It may raise to cancel."""

_QUIET_SECONDS = 0.5


def silent(stage: str, done: int, total: int) -> None:
    """Ignore progress."""


def seconds_left(elapsed: float, done: int, total: int) -> float | None:
    """Time left at the pace so far, or None while there is no pace to go by."""
    return elapsed * (total - done) / done if done else None


@contextmanager
def terminal_bars(*, enabled: bool = True) -> Iterator[Progress]:
    """One bar a stage on standard error. Work that ends at once shows nothing."""
    if not enabled:
        yield silent
        return

    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    )
    stages: dict[str, rich.TaskID] = {}
    started = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage, total=total)
        bars.update(stages[stage], completed=done, total=total)
        if time.monotonic() - started > _QUIET_SECONDS:
            bars.start()

    try:
        yield report
    finally:
        if bars.live.is_started:
            bars.stop()
