"""Doing a story's events side by side, where the models can take it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cached_property
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 8  # they mostly wait for a model's process

# One for each `each` that this thread works for, set once it wants no more results.
_endings: ContextVar[tuple[threading.Event, ...]] = ContextVar("endings", default=())
_LOADING = threading.RLock()


def each(work: Callable[[Item], Result], items: Iterable[Item], in_parallel: bool) -> Iterator[Result]:
    """The results, in order. After an error or Ctrl-C, the others end at their next `stop_if_abandoned`."""
    if not in_parallel:
        yield from map(work, items)
        return
    ended = threading.Event()
    with ThreadPoolExecutor(_THREADS, initializer=_endings.set, initargs=((*_endings.get(), ended),)) as pool:
        try:
            yield from pool.map(work, items)
        finally:
            ended.set()


def stop_if_abandoned() -> None:
    if any(ended.is_set() for ended in _endings.get()):
        raise CancelledError


class loaded_once(cached_property[Result]):
    """From Python 3.12, `cached_property` would load a model once for each thread that asks."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with _LOADING:
            return super().__get__(instance, owner)
