"""A bounded queue of stories, answered one at a time away from the event loop."""

import logging
import queue
import secrets
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from causal_cola.errors import ColaError, ModelError
from causal_cola.explanation import Explanation
from causal_cola.progress import Progress, watching

logger = logging.getLogger(__name__)

_FINISHED_KEPT = 100


class BusyError(Exception):
    pass


@dataclass
class Job:
    work: Callable[[], Explanation]
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    future: Future[Explanation] = field(default_factory=Future)
    progress: Progress | None = None


class Jobs:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._lock = threading.Lock()
        self._open: list[Job] = []
        self._finished: deque[Job] = deque(maxlen=_FINISHED_KEPT)
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        # A daemon, unlike an executor's thread, lets Ctrl-C end the server in the middle of a story.
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, work: Callable[[], Explanation]) -> Job:
        job = Job(work)
        with self._lock:
            if len(self._open) >= self._limit:
                raise BusyError(f"the queue is full ({self._limit} stories); try again shortly")
            self._open.append(job)
            self._waiting.put(job)
        return job

    def find(self, job_id: str) -> Job | None:
        with self._lock:
            return next((job for job in (*self._open, *self._finished) if job.id == job_id), None)

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            return self._open.index(job) if job in self._open else 0

    def _work(self) -> None:
        while True:
            job = self._waiting.get()
            outcome = _run(job) if job.future.set_running_or_notify_cancel() else None
            with self._lock:  # first, so that a client that has its answer finds room for its next story
                self._open.remove(job)
                if outcome is not None:
                    self._finished.append(job)
            if isinstance(outcome, ColaError):
                job.future.set_exception(outcome)
            elif outcome is not None:
                job.future.set_result(outcome)


def _run(job: Job) -> Explanation | ColaError:
    try:
        with watching(lambda progress: setattr(job, "progress", progress)):
            return job.work()
    except ColaError as error:
        return error
    except Exception as error:  # one story must not take the worker from all the others
        logger.error("a story failed: %r", error)
        return ModelError("the story could not be answered; the server's log says why")
