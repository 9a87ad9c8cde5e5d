"""The routes behind the review page."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query
from fastapi.staticfiles import StaticFiles

from pii_trace.records import LABELS, Label
from pii_trace.review.choices import Action
from pii_trace.review.guard import Guard
from pii_trace.review.listing import Filter
from pii_trace.review.queue import Queue
from pii_trace.review.selection import Selection
from pii_trace.review.updates import ReleaseState, Updater
from pii_trace.review.view import RecordView
from pii_trace.settings import Settings


class DecisionRequest(Settings):
    action: Action
    version: str
    target: Selection | str | None = None
    label: Label | None = None


def create_app(queue: Queue, updater: Updater, guard: Guard) -> FastAPI:
    api = APIRouter(prefix=f"/{guard.token}/api")

    @api.get("/run")
    def describe_run() -> dict[str, Any]:
        return {"name": queue.run.root.name, "who": queue.who, "labels": LABELS}

    @api.get("/release")
    def release_state() -> ReleaseState:
        return updater.state(queue.version())

    @api.post("/release")
    def retry_update() -> None:
        updater.nudge()

    @api.get("/records")
    def list_records(
        wanted: Annotated[Filter, Depends()],
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=0)] = 100,
    ) -> dict[str, Any]:
        return queue.list(wanted, offset, limit).as_json()

    @api.get("/records/{id}")
    def show_record(id: str) -> RecordView:
        return queue.show(id)

    @api.post("/records/{id}")
    def decide(id: str, request: DecisionRequest) -> RecordView:
        try:
            return queue.decide(id, request.action, request.target, request.label, request.version)
        finally:
            updater.nudge()

    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    app.include_router(api)
    app.mount(f"/{guard.token}", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
