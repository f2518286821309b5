"""The process that does a project's jobs: `python -m fstc_core.project.worker FOLDER`."""

import os
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from fstc_core.errors import FstcError
from fstc_core.project.classifying import classify_upload
from fstc_core.project.jobs import Job, Jobs, Kind, Status, worker_lock
from fstc_core.project.reporter import CancelledError, Reporter
from fstc_core.project.store import Project
from fstc_core.project.training import train_run

# It stays a while after a job, so that the next finds torch imported and the model loaded.
IDLE_SECONDS = 600
_POLL_SECONDS = 0.2


def serve(folder: Path, idle_seconds: float = IDLE_SECONDS) -> None:
    with Project(folder) as project:
        jobs = Jobs(project)
        # Another worker may be busy, or about to leave. Wait until it takes the job or goes.
        while jobs.waiting():
            with suppress(Timeout), worker_lock(folder).acquire(timeout=_POLL_SECONDS):
                jobs.fail_interrupted()
                _work_until_idle(project, jobs, idle_seconds)


def _work_until_idle(project: Project, jobs: Jobs, idle_seconds: float) -> None:
    app, last_busy = os.getppid(), time.monotonic()
    while True:
        if waiting := jobs.waiting():
            if jobs.claim(waiting[0].id):
                _do(project, jobs, waiting[0])
            last_busy = time.monotonic()
        elif time.monotonic() - last_busy >= idle_seconds or os.getppid() != app:
            return
        else:
            time.sleep(_POLL_SECONDS)


def _do(project: Project, jobs: Jobs, job: Job) -> None:
    work = {Kind.TRAIN: train_run, Kind.CLASSIFY: classify_upload}[job.kind]
    try:
        work(project, job, Reporter(jobs, job.id))
    except CancelledError:
        pass
    except FstcError as error:
        jobs.report(job.id, status=Status.FAILED, error=str(error))
    except Exception as error:
        traceback.print_exc()
        message = f"Something went wrong ({error!r}). The project's worker.log has details."
        jobs.report(job.id, status=Status.FAILED, error=message)
    if not jobs.report(job.id, status=Status.DONE, fraction=1.0, seconds_left=None):
        jobs.discard_files(job)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    serve(Path(sys.argv[1]))
