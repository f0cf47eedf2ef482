"""Progress on standard error. Short work shows none; TQDM_DISABLE=1 hides all of it."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

_BAR_DELAY = 1.0
_LOG_INTERVAL = 15.0


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int | None


_watcher: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(report: Callable[[Progress], None]) -> Iterator[None]:
    """Within this, the outermost loop's progress goes to `report`, and none is printed."""
    token = _watcher.set(report)
    try:
        yield
    finally:
        _watcher.reset(token)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`. Once they have taken a while, show the time left: as a bar, or as lines in a log."""
    total = len(items) if isinstance(items, Sized) else total
    report = _watcher.get()
    return _reported(items, description, total, report) if report else _printed(items, description, total)


def _reported(items: Iterable[T], stage: str, total: int | None, report: Callable[[Progress], None]) -> Iterator[T]:
    _watcher.set(lambda _: None)
    for done, item in enumerate(items):
        report(Progress(stage, done, total))
        yield item
    _watcher.set(report)  # after an error it is `watching` that tidies up


def _printed(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    from tqdm import tqdm

    started = reported = time.monotonic()
    remaining = iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        now = time.monotonic()
        if done == total or os.environ.get("TQDM_DISABLE"):
            continue
        if now - started > _BAR_DELAY and sys.stderr.isatty():
            yield from tqdm(remaining, desc=description, total=total, initial=done, leave=False)
        elif now - reported > _LOG_INTERVAL:
            print(tqdm.format_meter(done, total or 0, now - started, ncols=0, prefix=description), file=sys.stderr)
            reported = now
