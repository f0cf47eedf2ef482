"""One answer a line, appended as each is finished, so that the same call resumes an interrupted one."""

import itertools
import json
import logging
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from filelock import FileLock, Timeout

from causal_cola.backends.cache import digest
from causal_cola.batch.answers import Answerer, Row
from causal_cola.batch.resume import finished_rows
from causal_cola.errors import InputError, require_extra
from causal_cola.progress import track
from causal_cola.reading.files import STANDARD_INPUT, display_name
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.text import SplitMode
from causal_cola.reasoner import Reasoner

logger = logging.getLogger(__name__)

Engine = Literal["local", "ray"]


@dataclass
class BatchSummary:
    """`answered` and `failed` cover the whole output; `resumed` of them were there already."""

    answered: int = 0
    failed: int = 0
    resumed: int = 0
    with_warnings: int = 0

    def add(self, row: Row) -> None:
        self.failed += "error" in row
        self.answered += "error" not in row
        self.with_warnings += bool(row.get("warnings"))


def run_batch(
    reasoner: Reasoner,
    stories: str | Path,
    output: str | Path,
    top_k: int | None = None,
    split: SplitMode = "auto",
    *,
    engine: Engine = "local",
    workers: int | None = None,
) -> BatchSummary:
    """Explain every story into `output`: JSON Lines, or Parquet by its suffix. A bad story becomes an error record."""
    _check_options(top_k, engine, workers)
    # Counting first gives the time left, and finds an unreadable file before any work is done.
    total = sum(1 for _ in read_records(stories)) if Path(stories).is_file() or Path(stories).is_dir() else None
    records = read_records(stories)
    first = next(records, None)
    if first is None:
        raise InputError(f"{stories} holds no story")
    output = Path(output)
    lines = _lines_file(output)
    job = _Job(Answerer(reasoner, top_k, split), display_name(stories), engine, workers)
    try:
        with FileLock(lock_path(output), blocking=False):
            with lines.open("a+b") as file:
                summary = job.run(itertools.chain([first], records), total, file)
            if lines != output:
                from causal_cola.batch.parquet import write_parquet

                write_parquet(lines, output)
                lines.unlink()
    except Timeout:
        raise InputError(f"another run is writing {output}") from None
    return summary


def _check_options(top_k: int | None, engine: str, workers: int | None) -> None:
    if top_k is not None and top_k < 1:
        raise InputError(f"top-k {top_k} is out of range: it must be at least 1")
    if engine not in ("local", "ray"):
        raise InputError(f"unknown engine {engine!r}: choose local or ray")
    if workers is not None and (engine != "ray" or workers < 1):
        raise InputError("workers are for --engine ray, and there must be at least one")
    if engine == "ray":
        require_extra("ray", "ray", "--engine ray")


def _lines_file(output: Path) -> Path:
    """Parquet cannot be appended to, so its rows wait in a file of lines beside it."""
    if str(output) == STANDARD_INPUT or (output.exists() and not output.is_file()):
        raise InputError(f"the output must be a file, so that a run can resume; {output} is not one")
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if output.suffix.lower() != ".parquet":
        return output
    require_extra("pyarrow", "parquet", "Parquet")
    if output.exists():
        raise InputError(f"{output} exists, and a Parquet file is only ever written whole; name a new one")
    return output.with_name(f"{output.name}.partial.jsonl")


def lock_path(output: Path) -> Path:
    """Not beside the output, where a file of that name could be the user's."""
    return Path(tempfile.gettempdir()) / f"cola-{digest(str(output.resolve()))[:32]}.lock"


@dataclass
class _Job:
    answerer: Answerer
    source: str
    engine: Engine
    workers: int | None

    def run(self, records: Iterator[Record], total: int | None, file: BinaryIO) -> BatchSummary:
        summary = BatchSummary()
        for row in finished_rows(file, records, self.answerer):
            summary.add(row)
            summary.resumed += 1
        with closing(self._rows(records)) as rows:
            for row in track(rows, "Stories", total and total - summary.resumed):
                if "error" in row:
                    logger.warning("%s, %s", self.source, row["error"])
                file.write(json.dumps(row).encode() + b"\n")
                file.flush()
                summary.add(row)
        return summary

    def _rows(self, records: Iterator[Record]) -> Generator[Row, None, None]:
        size = self.answerer.group_size
        groups = iter(lambda: list(itertools.islice(records, size)), [])
        if self.engine == "ray":
            from causal_cola.batch.on_ray import answer_on_ray

            yield from answer_on_ray(self.answerer, groups, self.workers)
        else:
            yield from itertools.chain.from_iterable(map(self.answerer, groups))
