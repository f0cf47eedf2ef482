"""Stories from files: one from a text, or many from rows."""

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
        raise InputError(f"{source} holds more than one story; use `cola batch`")
    return story_of(records[0], split)


def story_of(record: Record, split: SplitMode = "auto") -> Story:
    """The story in a row. Errors name the row's line."""
    if record.problem:
        raise record.error(record.problem)
    try:
        target = record.fields.get("res_idx", record.fields.get("target"))
        return Story.of(_events(record.fields, split), cell_value(target))
    except InputError as error:
        raise record.error(error) from error


def story_id(record: Record) -> str:
    """The row's own id, or else its line number."""
    given = (record.fields.get(name) for name in ("id", "storyid", "story_id"))
    return str(next((value for value in given if value not in (None, "")), record.line))


def cell_value(value: Any) -> Any:
    """A number or a list, also where a table's cell spells it as text; 4.0 is the whole number 4."""
    if isinstance(value, str):
        try:
            value = json.loads(value or "null")
        except (ValueError, RecursionError):
            return value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _events(fields: dict[str, Any], split: SplitMode) -> list[str]:
    numbered = {
        int(found[1]): value
        for name, value in fields.items()
        if (found := EVENT_COLUMN.fullmatch(name)) and value != ""
    }
    if numbered:
        gaps = [number for number in range(min(1, *numbered), max(numbered)) if number not in numbered]
        if gaps:
            raise InputError(f"sentence {gaps[0]} is empty, but a later one is not")
        return [numbered[number] for number in sorted(numbered)]
    story = next((fields[name] for name in ("story", "events", "text") if name in fields), None)
    if isinstance(story, str) and story.startswith("["):
        story = cell_value(story)
    if isinstance(story, list):
        return story
    if isinstance(story, str):
        return split_events(story, split)
    raise InputError('no "story": give a text or a list of events')
