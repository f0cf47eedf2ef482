"""Another system's answers: rows of `scores`, or the output of `cola batch`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError
from causal_cola.evaluation.predictions import Predictions
from causal_cola.reading.datasets import Example, cause_indices, row_number
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import cell_value, own_id, story_of

_LARGEST_SCORE = 1e100  # leaves room to add scores up


def read_predictions(path: str | Path, everything: Sequence[Example], examples: Sequence[Example]) -> Predictions:
    by_row = _by_row(path, list(read_records(path)), everything)
    predictions = Predictions(Path(path).stem, {"file": Path(path).name})
    for example in examples:
        if example.row not in by_row:
            raise InputError(f"{path} has no scores for row {example.row} ({example.place})")
        record = by_row[example.row]
        predictions.scores.append(_scores(record, example.story.target))
        named = cause_indices(record, "causes", example.story) if _decided_without_k(record) else None
        if predictions.named and (named is None) != (predictions.named[0] is None):
            raise record.error('give "causes" in every row or in none')
        predictions.named.append(named)
    return predictions


def _decided_without_k(record: Record) -> bool:
    settings = record.fields.get("settings")
    return record.fields.get("causes") is not None and not (isinstance(settings, dict) and settings.get("top_k"))


def _by_row(path: str | Path, records: list[Record], everything: Sequence[Example]) -> dict[int, Record]:
    """Where a story stands twice in the data, its records go to its rows in order, or one serves for both."""
    own: dict[int, Record] = {}
    shared: dict[int, Record] = {}
    for record, rows in zip(records, _rows_meant(path, records, everything), strict=True):
        free = next((row for row in rows if row not in own), None)
        if free is None:
            raise record.error(f"row {rows[0]} has scores already, on line {own[rows[0]].line}")
        own[free] = record
        shared.update(dict.fromkeys(rows, record))
    return shared | own


def _rows_meant(path: str | Path, records: list[Record], everything: Sequence[Example]) -> Iterator[list[int]]:
    """By a record's `row`, its story or its `id`; or by its place, if the file follows the data row for row."""
    rows_of: dict[object, list[int]] = {}
    for example in everything:
        for key in filter(None, (example.story, example.id)):
            rows_of.setdefault(key, []).append(example.row)
    ids = [own_id(record) for record in records]
    has_ids = any(example.id for example in everything)
    in_order = not any(ids) or any(ids == [str(row + first) for row in range(len(ids))] for first in (0, 1))
    for place, record in enumerate(records):
        if record.problem or "error" in record.fields:
            raise record.error(record.problem or "this story failed, so it has no scores")
        story = story_of(record) if {"events", "story"} & record.fields.keys() else None
        if "row" in record.fields:
            row = row_number(record.fields["row"], len(everything), record.place)
            if story and story != everything[row].story:
                raise record.error(f"its story is not the one in row {row} of the data set, counting from 0")
            yield [row]
        elif key := story or (ids[place] if has_ids else None):
            if key not in rows_of:
                raise record.error(f"the data set has no such {'story and target' if story else 'id'}")
            yield rows_of[key]
        elif len(records) == len(everything) and in_order:
            yield [place]
        else:
            raise InputError(f'{path} does not follow the {len(everything)} stories row for row; give each a "row"')


def _scores(record: Record, candidates: int) -> list[float]:
    scores: Any = cell_value(record.fields.get("scores"))
    listed = record.fields.get("candidates")
    if scores is None and isinstance(listed, list) and all(isinstance(item, dict) for item in listed):
        by_index = {str(item.get("index", place)): item.get("score") for place, item in enumerate(listed)}
        scores = [by_index.get(str(index)) for index in range(len(listed))]
    if not (isinstance(scores, list) and len(scores) == candidates and all(map(_is_score, scores))):
        raise record.error(f'"scores" must list {candidates} finite numbers, one for each event before the target')
    return [float(score) for score in scores]


def _is_score(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST_SCORE
