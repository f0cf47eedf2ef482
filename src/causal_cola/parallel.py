"""Doing a story's events side by side, where the models can take it."""

from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 8  # they mostly wait for a model's process


def each(work: Callable[[Item], Result], items: Iterable[Item], in_parallel: bool) -> Iterator[Result]:
    """The results, in order."""
    if not in_parallel:
        yield from map(work, items)
        return
    with ThreadPool(_THREADS) as pool:
        yield from pool.imap(work, items)
