"""One answer a line, appended as each is finished, so that the same call resumes an interrupted one."""

import itertools
import json
import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from causal_cola.backends.cache import digest
from causal_cola.errors import InputError
from causal_cola.explanation import FORMAT_VERSION, Explanation
from causal_cola.progress import track
from causal_cola.reading.files import STANDARD_INPUT
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import story_id, story_of
from causal_cola.reading.text import SplitMode
from causal_cola.reasoner import Reasoner

logger = logging.getLogger(__name__)

_STORIES_AT_ONCE = 64
_LINE_OPENING = json.dumps({"version": FORMAT_VERSION, "id": ""}).encode()[:-2]


@dataclass
class BatchSummary:
    """`answered` and `failed` cover the whole output; `resumed` of them were there already."""

    answered: int = 0
    failed: int = 0
    resumed: int = 0
    with_warnings: int = 0

    def add(self, row: dict[str, Any]) -> None:
        self.failed += "error" in row
        self.answered += "error" not in row
        self.with_warnings += bool(row.get("warnings"))


def run_batch(
    reasoner: Reasoner,
    stories: str | Path,
    output: str | Path,
    top_k: int | None = None,
    split: SplitMode = "auto",
) -> BatchSummary:
    """Explain every story into the JSON Lines file `output`. A bad story becomes an error record."""
    if top_k is not None and top_k < 1:
        raise InputError(f"top-k {top_k} is out of range: it must be at least 1")
    # Counting first gives the time left, and finds an unreadable file before any work is done.
    total = sum(1 for _ in read_records(stories)) if Path(stories).is_file() else None
    records = read_records(stories)
    first = next(records, None)
    if first is None:
        raise InputError(f"{stories} holds no story")
    output = Path(output)
    if str(output) == STANDARD_INPUT or (output.exists() and not output.is_file()):
        raise InputError(f"the output must be a file, so that a run can resume; {output} is not one")
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    job = _Job(reasoner, top_k, split)
    try:
        with FileLock(lock_path(output), blocking=False), output.open("a+b") as file:
            return job.run(itertools.chain([first], records), total, file)
    except Timeout:
        raise InputError(f"another run is writing {output}") from None


def lock_path(output: Path) -> Path:
    """Not beside the output, where a file of that name could be the user's."""
    return Path(tempfile.gettempdir()) / f"cola-{digest(str(output.resolve()))[:32]}.lock"


class _Job:
    def __init__(self, reasoner: Reasoner, top_k: int | None, split: SplitMode) -> None:
        self._reasoner, self._top_k, self._split = reasoner, top_k, split
        self._summary = BatchSummary()

    def run(self, records: Iterator[Record], total: int | None, file: BinaryIO) -> BatchSummary:
        self._skip_finished(records, file)
        size = _STORIES_AT_ONCE if self._reasoner.reads_in_batches else 1
        groups = iter(lambda: list(itertools.islice(records, size)), [])
        rows = (row for group in groups for row in self._answers(group))
        for row in track(rows, "Stories", total and total - self._summary.resumed):
            file.write(json.dumps(row).encode() + b"\n")
            file.flush()
            self._summary.add(row)
        return self._summary

    def _answers(self, records: list[Record]) -> list[dict[str, Any]]:
        try:
            explanations = self._explain(records)
        except InputError as error:
            if len(records) > 1:  # halving finds the bad story, and keeps the others in batches
                return self._answers(records[: len(records) // 2]) + self._answers(records[len(records) // 2 :])
            (record,) = records
            logger.warning("%s", error)
            message = str(error).removeprefix(f"{record.source}, ")
            return [{"version": FORMAT_VERSION, "id": story_id(record), "line": record.line, "error": message}]
        return [
            explanation.model_copy(update={"id": story_id(record)}).model_dump(mode="json")
            for record, explanation in zip(records, explanations, strict=True)
        ]

    def _explain(self, records: list[Record]) -> list[Explanation]:
        stories = [story_of(record, self._split) for record in records]
        try:
            return self._reasoner.explain_many(stories, self._top_k)
        except InputError as error:
            raise records[0].error(error) from error

    def _skip_finished(self, records: Iterator[Record], file: BinaryIO) -> None:
        """Consume the records that the output already answers, and drop a last line that was cut short."""
        file.seek(0)
        whole = 0
        for number, line in enumerate(file, 1):
            is_open = not line.endswith(b"\n")
            if is_open and _LINE_OPENING.startswith(line[: len(_LINE_OPENING)]) and not _is_json(line):
                file.truncate(whole)
                return
            problem = self._mismatch(line, next(records, None))
            if problem:
                raise InputError(f"cannot resume {file.name}: its line {number} {problem}; name a new output file")
            self._summary.add(json.loads(line))
            self._summary.resumed += 1
            whole += len(line)
            if is_open:
                file.write(b"\n")
                return

    def _mismatch(self, line: bytes, record: Record | None) -> str | None:
        row = json.loads(line) if _is_json(line) else None
        if not isinstance(row, dict) or row.get("version") != FORMAT_VERSION:
            return "is not a result"
        if record is None or row.get("id") != story_id(record):
            return "is about another story"
        if "error" in row:
            return None if "error" in self._answers([record])[0] else "records an error that the story no longer has"
        try:
            story = story_of(record, self._split)
        except InputError:
            return "is about another story"
        if (row.get("events"), row.get("target")) != (list(story.events), story.target):
            return "is about another story"
        settings = {**self._reasoner.describe(), "top_k": self._top_k}
        if (row.get("method"), row.get("settings")) != (self._reasoner.method, settings):
            return "was made with other settings"
        return None


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
