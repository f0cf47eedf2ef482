"""Checking that an output holds the start of this very run, before adding to it."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from causal_cola.batch.answers import Answerer, Row
from causal_cola.errors import InputError
from causal_cola.explanation import FORMAT_VERSION
from causal_cola.reading.records import Record
from causal_cola.reading.stories import story_id, story_of

_LINE_OPENING = json.dumps({"version": FORMAT_VERSION, "id": ""}).encode()[:-2]


def finished_rows(file: BinaryIO, records: Iterator[Record], answerer: Answerer) -> Iterator[Row]:
    """The rows already in `file`. It consumes their records, and drops a last line that was cut short."""
    file.seek(0)
    whole = 0
    for number, line in enumerate(file, 1):
        is_open, row = not line.endswith(b"\n"), _parsed(line)
        if is_open and row is None and _LINE_OPENING.startswith(line[: len(_LINE_OPENING)]):
            file.truncate(whole)
            return
        if row is None or (problem := _mismatch(row, next(records, None), answerer)):
            reason = "is not a result" if row is None else problem
            raise InputError(f"cannot resume {file.name}: its line {number} {reason}; name a new output file")
        yield row
        whole += len(line)
        if is_open:
            file.write(b"\n")
            return


def _mismatch(row: Row, record: Record | None, answerer: Answerer) -> str | None:
    if record is None or row.get("id") != story_id(record):
        return "is about another story"
    if "error" in row:
        return None if "error" in answerer([record])[0] else "records an error that the story no longer has"
    try:
        story = story_of(record, answerer.split)
    except InputError:
        return "is about another story"
    if (row.get("events"), row.get("target")) != (list(story.events), story.target):
        return "is about another story"
    if row.get("method") != answerer.reasoner.method:
        return f"was made with other settings (--method {row.get('method')})"
    if row.get("settings") != {**answerer.reasoner.describe(), "top_k": answerer.top_k}:
        return "was made with other settings"
    return None


def _parsed(line: bytes) -> Row | None:
    try:
        row = json.loads(line)
    except ValueError:
        return None
    return row if isinstance(row, dict) and row.get("version") == FORMAT_VERSION else None
