"""Progress on standard error. Short work shows none; TQDM_DISABLE=1 hides all of it."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

_BAR_DELAY = 1.0
_LOG_INTERVAL = 15.0


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`. Once they have taken a while, show the time left: as a bar, or as lines in a log."""
    from tqdm import tqdm

    total = len(items) if isinstance(items, Sized) else total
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
