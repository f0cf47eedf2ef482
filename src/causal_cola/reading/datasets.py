"""Labelled data sets: files in the shape of COPES, their splits, and COPA."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from causal_cola.errors import InputError
from causal_cola.reading.files import open_text
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import cell_value, own_id, story_of
from causal_cola.story import Story


@dataclass(frozen=True)
class Example:
    """A story and its true causes. `row` counts from 0, as in a split file; `place` is for messages.

    A COPA question's two answers never happen together, so each is scored in a two-event story of its
    own, a probe; `story` only lines them up.
    """

    story: Story
    causes: frozenset[int]
    row: int
    place: str
    probes: tuple[Story, ...] = ()
    id: str | None = None
    twin: str | None = None


def read_examples(path: str | Path) -> list[Example]:
    if Path(path).suffix.lower() == ".xml":
        examples = _read_copa(Path(path))
    else:
        examples = [_example(record, row) for row, record in enumerate(read_records(path))]
    if not examples:
        raise InputError(f"{path} holds no story")
    return examples


def _example(record: Record, row: int) -> Example:
    story = story_of(record)
    if record.fields.get("cause_idx") in (None, ""):
        raise record.error('no "cause_idx": list the causes, counting from 0, or [] for none')
    causes = cause_indices(record, "cause_idx", story)
    return Example(story, causes, row, record.place, id=own_id(record), twin=twin_of(record))


def twin_of(record: Record) -> str | None:
    """What a story shares with its twin."""
    given = record.fields.get("twin")
    return None if given in (None, "") else str(given)


def cause_indices(record: Record, name: str, story: Story) -> frozenset[int]:
    given = record.fields[name]
    labels = re.findall(r"[^\s,;\[\]]+", given) if isinstance(given, str) else given
    causes = [cell_value(label) for label in (labels if isinstance(labels, list) else [labels])]
    for cause in causes:
        if type(cause) is not int or not 0 <= cause < story.target:
            raise record.error(
                f"{name} {cause!r} is out of range: a cause comes before the target, so 0 to {story.target - 1}"
            )
    return frozenset(causes)


def _read_copa(path: Path) -> list[Example]:
    try:
        items = ElementTree.parse(path).getroot().findall("item")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not valid XML: {error}") from error
    examples = []
    for row, item in enumerate(items):
        place = f"{path}, item {item.get('id', row + 1)}"
        premise, *answers = (
            "".join(text for part in item.findall(tag) for text in part.itertext()) for tag in ("p", "a1", "a2")
        )
        asked, best = (
            item.get("asks-for", "").strip().lower(),
            item.get("most-plausible-alternative", "").strip(),
        )
        if asked not in ("cause", "effect") or best not in ("1", "2"):
            raise InputError(f"{place}: it must ask for a cause or an effect, and its answer must be 1 or 2")
        try:
            probes = tuple(Story.of([answer, premise] if asked == "cause" else [premise, answer]) for answer in answers)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        examples.append(Example(Story.of([*answers, premise]), frozenset({int(best) - 1}), row, place, probes))
    return examples


def read_split(path: str | Path, examples: list[Example]) -> dict[str, list[Example]]:
    """The "valid" and "test" parts that a JSON file lists by row number."""
    with open_text(path) as file:
        text = file.read()
    try:
        parts = json.loads(text, object_pairs_hook=tuple)
        listed = [(name.lower(), rows) for name, rows in parts if isinstance(rows, list)]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f'{path} is not a split: expected {{"valid": [rows], "test": [rows]}}') from error
    for name in ("valid", "test"):
        if not dict(listed).get(name):
            raise InputError(f"{path} lists no rows for {name!r}")
    owner: dict[int, str] = {}
    for name, rows in listed:
        for row in (row_number(given, len(examples), f"{path}, {name!r}") for given in rows):
            if row in owner:
                where = f"twice in {name!r}" if owner[row] == name else f"in both {owner[row]!r} and {name!r}"
                raise InputError(f"{path}: row {row} is {where}; splits must not overlap")
            owner[row] = name
    return {name: [example for example in examples if owner.get(example.row) == name] for name in ("valid", "test")}


def row_number(given: object, rows: int, place: str) -> int:
    row = cell_value(given)
    if type(row) is not int:
        raise InputError(f"{place}: row {given!r} is not a whole number")
    if not 0 <= row < rows:
        raise InputError(f"{place}: row {row} is out of range, 0 to {rows - 1}")
    return row


def stories_in_both(parts: dict[str, list[Example]]) -> list[tuple[int, int]]:
    """The rows of each story that stands in "valid" and again in "test"."""

    def wording(example: Example) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", " ".join(example.story.events).lower()))

    in_valid = {wording(example): example.row for example in parts["valid"]}
    return [(in_valid[wording(example)], example.row) for example in parts["test"] if wording(example) in in_valid]
