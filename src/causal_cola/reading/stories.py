"""Stories from files: one from a text, or many from rows."""

import ast
import io
import itertools
import json
import re
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError
from causal_cola.reading.files import display_name, open_text
from causal_cola.reading.records import EVENT_COLUMN, Record, parse_records
from causal_cola.reading.text import SplitMode, split_events
from causal_cola.story import MAX_STORY_CHARACTERS, Story

_ROW_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*")')


def read_story(path: str | Path, split: SplitMode = "auto") -> Story:
    """The one story in a text file, or in a file of rows that has a single row."""
    source = display_name(path)
    with open_text(path) as file:
        text = file.read(MAX_STORY_CHARACTERS + 1)
    if len(text) > MAX_STORY_CHARACTERS:
        raise InputError(f"{source} is past one story's limit of {MAX_STORY_CHARACTERS:,} characters")
    if not (Path(path).suffix.lower() in _ROW_SUFFIXES or _JSON_OPENING.match(text[:1000])):
        return Story.of(split_events(text, split))
    records = list(itertools.islice(parse_records(source, io.StringIO(text)), 2))
    if not records:
        raise InputError(f"{source} holds no story")
    if len(records) > 1:
        raise InputError(f"{source} has several rows, each a story; use `cola batch`, or save one story as plain text")
    return story_of(records[0], split)


def story_of(record: Record, split: SplitMode = "auto") -> Story:
    """The story in a row. Errors name the row's line."""
    if record.problem:
        raise record.error(record.problem)
    try:
        target = _first_given(record, "res_idx", "target")
        return Story.of(_events(record.fields, split), cell_value(target))
    except InputError as error:
        raise record.error(error) from error


def own_id(record: Record) -> str | None:
    given = _first_given(record, "id", "storyid", "story_id")
    return None if given is None else str(given)


def story_id(record: Record) -> str:
    """The row's own id, or else its number in the file, from 1."""
    return own_id(record) or str(record.number)


def _first_given(record: Record, *names: str) -> Any:
    return next((record.fields[name] for name in names if record.fields.get(name) not in (None, "")), None)


def cell_value(value: Any) -> Any:
    """A number or a list, also where a table's cell spells it as text; 4.0 is the whole number 4."""
    if isinstance(value, str):
        try:
            value = json.loads(value or "null")
        except (ValueError, RecursionError):
            return value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _events(fields: dict[str, Any], split: SplitMode) -> list[str]:
    columns = sorted((int(found[1]), name) for name in fields if (found := EVENT_COLUMN.fullmatch(name)))
    cells = [fields[name] for _, name in columns]
    while cells and cells[-1] in ("", None):  # a story shorter than the table is wide
        cells.pop()
    if "" in cells:
        raise InputError(f"{columns[cells.index('')][1]} is empty, but a later sentence is not")
    if cells:
        return cells
    story = next((fields[name] for name in ("story", "events", "text") if name in fields), None)
    if isinstance(story, str) and re.match(r"""\[\s*["']""", story):
        story = _listed(story)
    if isinstance(story, list):
        return story
    if isinstance(story, str):
        return split_events(story, split)
    raise InputError('no "story": give a text or a list of events')


def _listed(cell: str) -> Any:
    """A list in a cell, as JSON or as pandas writes one."""
    if isinstance(events := cell_value(cell), list):
        return events
    if re.search(r"""["']\s+["']""", cell):  # Python would join these into one event
        raise InputError("the list of events lacks commas")
    try:
        return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise InputError("the story opens like a list of events, but is not a valid one") from error
