"""A running job's line to the database, which is also how it learns of a cancellation."""

import time
from collections.abc import Callable
from typing import Any

from fstc_core.progress import seconds_left
from fstc_core.project.jobs import Jobs

_SECONDS_BETWEEN_REPORTS = 0.2


class CancelledError(Exception):
    """Unwinds a job whose owner no longer wants it."""


class Meter:
    """Progress that reports its `stage`, `fraction` and `seconds_left`, though not too often."""

    def __init__(self, report: Callable[..., None]) -> None:
        self._report = report
        self._stage, self._stage_began, self._done_at_start, self._reported = "", 0.0, 0, 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done < self._done_at_start:
            self._stage, self._stage_began, self._done_at_start = stage, now, done
        elif now - self._reported < _SECONDS_BETWEEN_REPORTS:
            return
        self._reported = now
        start = self._done_at_start
        left = seconds_left(now - self._stage_began, done - start, total - start)
        self._report(stage=stage, fraction=done / total, seconds_left=left)


class Reporter:
    def __init__(self, jobs: Jobs, job_id: int) -> None:
        self._jobs, self._job_id = jobs, job_id
        self._outcome: dict[str, Any] = {}
        self.progress = Meter(self.report)

    def stay(self, stage: str, done: int, total: int) -> None:
        """Progress that leaves the bar where it is, and still heeds a cancellation."""
        self.report()

    def note(self, **facts: Any) -> None:
        """Add to what is kept about the job."""
        self._outcome |= facts
        self.report(outcome=self._outcome)

    def record(self, kind: str, body: dict[str, Any]) -> None:
        self._jobs.record(self._job_id, kind, body)

    def report(self, **fields: Any) -> None:
        if not self._jobs.report(self._job_id, **fields):
            raise CancelledError
