"""The disk cache of samples and scores."""

import hashlib
import json
import logging
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from causal_cola.errors import InputError, first_line

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
SIZE_LIMIT = 2**30

Item = TypeVar("Item", bound=Hashable)


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("COLA_CACHE_DIR") or user_cache_path("causal-cola", appauthor=False))


def size_limit() -> int:
    """In bytes."""
    given = os.environ.get("COLA_CACHE_MB", "").strip()
    if given and not (given.isdecimal() and 0 < int(given) < 10**9):
        raise InputError(f"COLA_CACHE_MB must be a whole number of megabytes above 0, not {given!r}")
    return int(given) * 10**6 if given else SIZE_LIMIT


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Cache:
    """JSON values under hashed keys; with no folder it keeps nothing. Processes can share one.

    A cache only saves time, so trouble with it is a warning, and a damaged entry is computed again.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._store: Any = None
        self._size_limit = size_limit()

    def one(self, key: object, compute: Callable[[], Any]) -> Any:
        return self.each(key, [None], lambda _: [compute()])[0]

    def each(self, scope: object, items: Sequence[Item], compute: Callable[[list[Item]], Sequence[Any]]) -> list[Any]:
        """A value for each item. `compute` gets the distinct items not yet known, all at once."""
        keys = {item: digest(scope, item) for item in items}
        known: dict[Item, Any] = {}
        with self._opened() as store:
            if store is not None:
                entries = {item: _unpack(store.get(key, retry=True)) for item, key in keys.items()}
                known = {item: value for item, value in entries.items() if value is not None}
        missing = [item for item in keys if item not in known]
        if missing:
            known.update(zip(missing, compute(missing), strict=True))
            with self._opened() as store:
                if store is not None:
                    with store.transact(retry=True):
                        for item in missing:
                            store.set(keys[item], _pack(known[item]))
        return [known[item] for item in items]

    def usage(self) -> tuple[int, int]:
        """The number of entries, and the bytes that they take."""
        if self._folder and self._folder.is_dir():
            with self._opened() as store:
                if store is not None:
                    return len(store), store.volume()
        return 0, 0

    def clear(self) -> None:
        """Safe while other processes use it. A database that no longer opens is deleted."""
        if not (self._folder and (own := self._folder / f"v{FORMAT_VERSION}" / "cache.db").is_file()):
            return
        import diskcache

        try:
            with diskcache.Cache(str(own.parent)) as store:
                store.clear(retry=True)
        except sqlite3.DatabaseError:
            shutil.rmtree(own.parent)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_store": None}

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            if self._store is None and self._folder is not None:
                import diskcache

                self._store = diskcache.Cache(str(self._folder / f"v{FORMAT_VERSION}"), size_limit=self._size_limit)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        try:
            yield self._store
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        logger.warning("Going on without the cache in %s: %s", self._folder, first_line(error))
        self._folder = self._store = None


def _pack(value: object) -> bytes:
    # Bytes are stored as they are, never pickled, and zlib's checksum exposes damage.
    return zlib.compress(json.dumps(value).encode())


def _unpack(entry: Any) -> Any:
    try:
        return json.loads(zlib.decompress(entry))
    except (zlib.error, TypeError, ValueError):
        return None
