"""The pages' side of the assistant: asking for its work, and hearing how far it is."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import Timeout

from fstc_core.project import jobs
from fstc_core.project.store import Project, digest

# A worker needs a moment to take its lock, and one that keeps dying must not be started in a loop.
_SECONDS_BETWEEN_STARTS = 10
_started: dict[Path, float] = {}


@dataclass(frozen=True)
class Wishes:
    """What is wanted beyond suggestions for labelling."""

    review: bool = False
    run: int | None = None  # whose predictions for every text


@dataclass(frozen=True)
class Activity:
    stage: str = "Starting"
    fraction: float = 0.0
    seconds_left: float | None = None
    error: str | None = None


def wishes(project: Project) -> Wishes | None:
    """None if no page has ever asked for the assistant."""
    stored = project.computed.get("wishes")
    return Wishes(**stored) if stored else None


def brief(project: Project) -> int:
    """Changes whenever the assistant has to think again."""
    return digest(project.stamp(), wishes(project), project.settings.paused)


def wake(project: Project, **wished: Any) -> None:
    before = wishes(project)
    if (now := replace(before or Wishes(), **wished)) != before:
        project.computed.set("wishes", asdict(now))
    if time.monotonic() < _started.get(project.folder, 0) or not activity(project):
        return
    with suppress(Timeout):
        with jobs.worker_lock(project.folder).acquire(timeout=0):
            pass  # no worker holds it
        _started[project.folder] = time.monotonic() + _SECONDS_BETWEEN_STARTS
        jobs.start_worker(project.folder)


def activity(project: Project) -> Activity | None:
    """None once it has caught up."""
    if project.computed.get("finished") == brief(project):
        return None
    if project.db.table("jobs").count_where("status in ('queued', 'running')"):
        return Activity("Waiting for a job to finish")
    return Activity(**project.computed.get("activity") or {"stage": "Updating"})
