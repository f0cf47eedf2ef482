"""The routes."""

import asyncio
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from causal_cola import report
from causal_cola.errors import ColaError, InputError
from causal_cola.explanation import Explanation
from causal_cola.reading.text import split_events
from causal_cola.reasoner import Reasoner
from causal_cola.story import Story, check_events
from causal_cola.version import __version__
from causal_cola.web.guard import Guard
from causal_cola.web.jobs import BusyError, Job, Jobs
from causal_cola.web.schemas import Events, Problem, Question, Status, Text

_STATIC = Path(__file__).parent / "static"
_STYLE = Path(report.__file__).parent / "templates" / "page.css"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": Problem, "description": "The request is too large."},
    422: {"model": Problem, "description": "The story or an option cannot be used."},
    503: {"model": Problem, "description": "The queue is full."},
}


def create_app(reasoner: Reasoner, queue_limit: int = 32) -> FastAPI:
    # The usual documentation pages load their scripts from another site.
    app = FastAPI(title="causal-cola", version=__version__, docs_url=None, redoc_url=None, responses=_REFUSALS)
    app.add_middleware(Guard)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (ColaError, BusyError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    jobs = Jobs(queue_limit)

    def submit(question: Question) -> Job:
        story = Story.of(_events(question), question.target)
        story.check_top_k(question.top_k)
        what_ifs = [story.check_alternative(item.index, item.text) for item in question.what_ifs]
        return jobs.submit(
            lambda: reasoner.explain(story, top_k=question.top_k, check=question.check, what_ifs=what_ifs)
        )

    def find(job_id: str) -> Job:
        if job := jobs.find(job_id):
            return job
        raise HTTPException(404, "no such job; only the latest are kept")

    def status(job: Job) -> Status:
        known: dict[str, Any] = {"id": job.id, "ahead": jobs.ahead_of(job)}
        if not job.future.done():
            return Status(state="running" if job.future.running() else "waiting", progress=job.progress, **known)
        if error := job.future.exception():
            return Status(state="failed", error=str(error), **known)
        return Status(state="done", result=job.future.result(), **known)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/page.css", include_in_schema=False)
    def style() -> FileResponse:
        return FileResponse(_STYLE)

    @app.post("/api/split")
    def split(text: Text) -> Events:
        """Show how a text is read as events."""
        return Events(events=list(_events(text)))

    @app.post("/api/explain")
    async def explain(question: Question) -> Explanation:
        """Explain a story, and wait for the answer."""
        return await asyncio.wrap_future((await asyncio.to_thread(submit, question)).future)

    @app.post("/api/jobs", status_code=202)
    def start_job(question: Question) -> Status:
        """Queue a story, and return at once."""
        return status(submit(question))

    @app.get("/api/jobs/{job_id}")
    def read_job(job_id: str) -> Status:
        """A job's progress and, once done, its result."""
        return status(find(job_id))

    @app.get("/api/jobs/{job_id}/report", response_class=HTMLResponse)
    def read_report(job_id: str) -> str:
        """A finished job's report, as one self-contained page."""
        if result := status(find(job_id)).result:
            return result.to_html()
        raise HTTPException(409, "the job has no result")

    return app


def _events(text: Text) -> tuple[str, ...]:
    return check_events(split_events(text.story, text.split) if isinstance(text.story, str) else text.story)


def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, BusyError):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "5"})
    reason, status = str(error), 422 if isinstance(error, InputError | RequestValidationError) else 500
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        names = [part for part in problem["loc"][1:2] if isinstance(part, str)]
        reason = f"{names[0]}: {problem['msg']}" if names else "the body must be a JSON object, as application/json"
    return JSONResponse({"detail": reason.encode(errors="backslashreplace").decode()}, status)
