"""Progress on standard error. Short work shows none; TQDM_DISABLE=1 hides all of it."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar and the time left once they have taken a noticeable while."""
    from tqdm import tqdm

    # A log file keeps every redraw, so it gets few.
    delay, interval = (1.0, 0.2) if sys.stderr.isatty() else (15.0, 15.0)
    yield from tqdm(
        items, desc=description, total=total, delay=delay, mininterval=interval, leave=False, file=sys.stderr
    )
