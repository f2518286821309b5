"""Long work is a row in the database, done by a worker process that outlives the page."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fstc_core.atomic import replacing
from fstc_core.errors import FstcError
from fstc_core.project.store import Project

_TIME_TO_START = timedelta(seconds=60)


class Kind(StrEnum):
    TRAIN = "train"
    CLASSIFY = "classify"


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Job:
    id: int
    kind: Kind
    request: dict[str, Any]
    status: Status
    stage: str
    fraction: float
    seconds_left: float | None
    outcome: dict[str, Any]
    error: str | None
    created_at: datetime

    @property
    def is_active(self) -> bool:
        return self.status in (Status.QUEUED, Status.RUNNING)


class Jobs:
    """A project's jobs run one at a time, oldest first."""

    def __init__(self, project: Project) -> None:
        self._project, self._db = project, project.db

    def submit(self, kind: Kind, request: dict[str, Any], upload: bytes | None = None) -> int:
        with self._project.transaction():
            sql = "insert into jobs (kind, request) values (?, ?) returning id"
            job_id: int = self._db.execute(sql, [kind, json.dumps(request)]).fetchone()[0]
            if upload is not None:
                with replacing(self.upload(kind, job_id)) as draft:
                    draft.write_bytes(upload)
        start_worker(self._project.folder)
        return job_id

    def folder(self, kind: Kind, job_id: int) -> Path:
        return self._project.folder / ("runs" if kind is Kind.TRAIN else "results") / str(job_id)

    def upload(self, kind: Kind, job_id: int) -> Path:
        return self.folder(kind, job_id) / "upload"

    def all(self, kind: Kind) -> list[Job]:
        """Newest first."""
        self._fail_abandoned()
        return self._where("kind = ? order by id desc", kind)

    def get(self, job_id: int) -> Job:
        self._fail_abandoned()
        if not (found := self._where("id = ?", job_id)):
            raise FstcError("That run has been deleted. Pick another.")
        return found[0]

    def cancel(self, job_id: int) -> None:
        """The worker finds out at its next report."""
        self._change(job_id, (Status.QUEUED, Status.RUNNING), status=Status.CANCELLED)

    def delete(self, job_id: int) -> None:
        job = self.get(job_id)
        with self._project.transaction():
            self._db.execute("delete from jobs where id = ?", [job_id])
            self._project.predictions.forget(job_id)
        self.discard_files(job)

    def discard_files(self, job: Job) -> None:
        shutil.rmtree(self.folder(job.kind, job.id), ignore_errors=True)

    def events(self, job_id: int, kind: str) -> list[dict[str, Any]]:
        sql = "select body from job_events where job_id = ? and kind = ? order by id"
        return [json.loads(body) for (body,) in self._db.execute(sql, [job_id, kind])]

    # The rest is the worker's side.

    def waiting(self) -> list[Job]:
        return self._where("status = ? order by id", Status.QUEUED)

    def claim(self, job_id: int) -> bool:
        return self._change(job_id, (Status.QUEUED,), status=Status.RUNNING)

    def report(self, job_id: int, **fields: Any) -> bool:
        """Update a running job. False means that it was cancelled or deleted."""
        return self._change(job_id, (Status.RUNNING,), **fields)

    def record(self, job_id: int, kind: str, body: dict[str, Any]) -> None:
        with self._project.transaction():
            self._db.execute(
                "insert into job_events (job_id, kind, body) "
                "select id, ?, ? from jobs where id = ?",
                [kind, json.dumps(body), job_id],
            )

    def fail_interrupted(self) -> None:
        """For whoever holds the worker's lock: no job can then be running."""
        for job in self._where("status = ?", Status.RUNNING):
            self._fail_stopped(job)

    def _fail_abandoned(self) -> None:
        """The worker's lock ends with its process, however that ends."""
        if not self._where("status in (?, ?)", Status.QUEUED, Status.RUNNING):
            return
        with suppress(Timeout), worker_lock(self._project.folder).acquire(timeout=0):
            self.fail_interrupted()
            for job in self.waiting():
                if datetime.now(UTC) - job.created_at > _TIME_TO_START:
                    self._fail_stopped(job)

    def _fail_stopped(self, job: Job) -> None:
        error = (
            "It stopped before it finished: the machine may have restarted or run out of "
            "memory. Nothing else was lost. Start it again."
        )
        if self._change(job.id, (job.status,), status=Status.FAILED, error=error):
            self.discard_files(job)

    def _change(self, job_id: int, only_if: tuple[Status, ...], **fields: Any) -> bool:
        with self._project.transaction():
            if not any(job.status in only_if for job in self._where("id = ?", job_id)):
                return False
            self._db.table("jobs").update(job_id, fields)
            return True

    def _where(self, condition: str, *values: Any) -> list[Job]:
        parsers: dict[str, Callable[[str], Any]] = {
            "kind": Kind,
            "status": Status,
            "request": json.loads,
            "outcome": json.loads,
            "created_at": datetime.fromisoformat,
        }
        return [
            Job(**row | {name: parse(row[name]) for name, parse in parsers.items()})
            for row in self._db.query(f"select * from jobs where {condition}", values)
        ]


def worker_lock(folder: Path) -> FileLock:
    return FileLock(folder / "worker.lock")


def start_worker(folder: Path) -> None:
    """Cheap when one is running already: the new one sees the job taken, and ends."""
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    with (folder / "worker.log").open("ab") as log:
        worker = subprocess.Popen(
            # -P: no Python file that lies in the working folder gets imported.
            [sys.executable, "-P", "-m", "fstc_core.project.worker", folder, str(os.getpid())],
            # A checkout run by `streamlit run app.py` may not be installed.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=worker.wait, daemon=True).start()
