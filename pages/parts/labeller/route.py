"""The labeller's line to its project: keystrokes in, the next texts out."""

from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fstc_core.charts import class_colour
from fstc_core.errors import FstcError
from fstc_core.project import assistance
from fstc_core.project.queue import Keystroke, Queue, skipped_ids
from fstc_core.project.spot_check import spot_check
from fstc_core.project.store import Project, projects_home
from pages.parts import feedback

PATH = "/api/labeller"
_TRAIL_LENGTH = 100


async def _exchange(request: Request) -> Response:
    # Any website can make a browser post here, but the browser says which one did.
    if request.headers.get("origin") != f"{request.url.scheme}://{request.url.netloc}":
        return Response(status_code=403)
    try:
        return JSONResponse(await run_in_threadpool(_answer, await request.json()))
    except FstcError as error:
        return JSONResponse({"error": str(error)}, status_code=503)


def _answer(sent: dict[str, Any]) -> dict[str, Any]:
    with Project(projects_home() / sent["project"]) as project:
        queue, refused = Queue(project, is_check=sent["isCheck"]), {}
        for stroke in sent["strokes"]:
            try:
                queue.apply(Keystroke(**stroke))
            except FstcError as error:
                refused[stroke["key"]] = str(error)
        assistance.wake(project)
        with project.snapshot():
            counts, activity = project.examples.counts(), assistance.activity(project)
            return {
                "refused": refused,
                "held": queue.cards(sent["held"]),
                "cards": queue.cards(queue.upcoming(sent["held"])),
                "trail": queue.trail(_TRAIL_LENGTH) if sent["isFirst"] else None,
                "classes": [
                    {"id": id_, "name": name, "count": counts[id_], "colour": class_colour(place)}
                    for place, (id_, name) in enumerate(project.classes.names().items())
                ],
                "checked": len(spot_check(project).rows) if sent["isCheck"] else None,
                "skipped": 0 if sent["isCheck"] else len(skipped_ids(project)),
                "activity": activity and asdict(activity) | {"text": feedback.worded(activity)},
            }


ROUTE = Route(PATH, _exchange, methods=["POST"])
