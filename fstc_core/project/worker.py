"""The process that does a project's jobs: `python -m fstc_core.project.worker FOLDER APP_PID`."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import Timeout

from fstc_core.errors import FstcError
from fstc_core.project import assistance
from fstc_core.project.classifying import classify_upload
from fstc_core.project.jobs import Job, Jobs, Kind, Status, worker_lock
from fstc_core.project.reporter import CancelledError, Meter, Reporter
from fstc_core.project.store import Project
from fstc_core.project.training import train_run

if TYPE_CHECKING:
    from fstc_core.project.assistant import Assistant

# It stays a while after its work, so that the next finds torch imported and the model loaded.
IDLE_SECONDS = 600
_POLL_SECONDS = 0.1
_SECONDS_TO_RETRY = 60


def serve(
    folder: Path, has_app_stopped: Callable[[], bool], idle_seconds: float = IDLE_SECONDS
) -> None:
    """A job outlives the app, and the assistant does not."""
    with Project(folder) as project:
        jobs = Jobs(project)
        # Another worker may be busy, or about to leave. Wait until it takes the job or goes.
        while True:
            with suppress(Timeout), worker_lock(folder).acquire(timeout=2 * _POLL_SECONDS):
                jobs.fail_interrupted()
                _work_until_idle(project, jobs, has_app_stopped, idle_seconds)
            if not jobs.waiting():
                return


def _work_until_idle(
    project: Project, jobs: Jobs, has_app_stopped: Callable[[], bool], idle_seconds: float
) -> None:
    last_busy, errands = time.monotonic(), _Errands(project, has_app_stopped)
    while True:
        if waiting := jobs.waiting():
            if jobs.claim(waiting[0].id):
                _do(project, jobs, waiting[0])
        elif has_app_stopped():
            return
        elif not errands.step():
            if time.monotonic() - last_busy >= idle_seconds:
                return
            time.sleep(_POLL_SECONDS)
            continue
        last_busy = time.monotonic()


def _do(project: Project, jobs: Jobs, job: Job) -> None:
    work = {Kind.TRAIN: train_run, Kind.CLASSIFY: classify_upload}[job.kind]
    try:
        work(project, job, Reporter(jobs, job.id))
    except CancelledError:
        pass
    except Exception as error:
        jobs.report(job.id, status=Status.FAILED, error=_message(error))
    if not jobs.report(job.id, status=Status.DONE, fraction=1.0, seconds_left=None):
        jobs.discard_files(job)


def _message(error: Exception) -> str:
    if isinstance(error, FstcError):
        return str(error)
    traceback.print_exception(error)
    return f"Something went wrong ({error!r}). The project's worker.log has details."


class _Errands:
    """The assistant's work, a short step at a time, so that a job or a new label comes first."""

    def __init__(self, project: Project, has_app_stopped: Callable[[], bool]) -> None:
        self._project, self._has_app_stopped = project, has_app_stopped
        self._assistant: Assistant | None = None
        self._steps: Iterator[None] | None = None
        self._brief = project.computed.get("finished")
        self._retry_at = float("inf")

    def step(self) -> bool:
        """Whether there was anything to do."""
        project = self._project
        if (wishes := assistance.wishes(project)) is None:
            return False
        if (brief := assistance.brief(project)) != self._brief or time.monotonic() > self._retry_at:
            self._brief, self._retry_at = brief, float("inf")
            self._steps = self._begin(wishes)
        if self._steps is None:
            return False
        try:
            next(self._steps)
        except StopIteration:
            self._steps = None
            project.computed.set("finished", self._brief)
            project.computed.set("activity", None)
        except CancelledError:
            self._steps = None
        except Exception as error:
            self._steps, self._retry_at = None, time.monotonic() + _SECONDS_TO_RETRY
            self._report(error=_message(error))
        return True

    def _begin(self, wishes: assistance.Wishes) -> Iterator[None]:
        self._project.computed.set("finished", None)
        if self._assistant is None:
            self._report(stage="Starting the language model")
            from fstc_core.project.assistant import Assistant

            self._assistant = Assistant(self._project, Meter(self._report))
        self._project.computed.set("activity", None)
        yield from self._assistant.work(wishes)

    def _report(self, **fields: Any) -> None:
        if self._has_app_stopped() and "error" not in fields:
            raise CancelledError
        self._project.computed.set("activity", fields)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    # Windows gives an orphan no new parent, so there the worker ends only by idling.
    serve(Path(sys.argv[1]), lambda: sys.platform != "win32" and os.getppid() != int(sys.argv[2]))
