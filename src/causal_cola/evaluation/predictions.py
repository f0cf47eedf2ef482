"""A system's answers for labelled stories: from a reasoner, or from another system's file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError
from causal_cola.evaluation.results import KeptReply
from causal_cola.methods.base import Assessment, rank
from causal_cola.progress import track
from causal_cola.reading.datasets import Example, cause_indices
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import cell_value, story_of
from causal_cola.reasoner import Reasoner


@dataclass
class Predictions:
    """For each example: the scores, and the causes named without k, if the system names any."""

    name: str
    settings: dict[str, Any]
    scores: list[Sequence[float]] = field(default_factory=list)
    named: list[frozenset[int] | None] = field(default_factory=list)
    replies: list[KeptReply] = field(default_factory=list)
    stories_with_warnings: int = 0


def predict(reasoner: Reasoner, examples: Sequence[Example], *, use_probes: bool = True) -> Predictions:
    predictions = Predictions(reasoner.method, reasoner.describe())
    for example in track(examples, reasoner.method):
        try:
            assessments = _add(predictions, reasoner, example, use_probes)
        except InputError as error:
            raise InputError(f"{example.place}: {error}") from error
        predictions.stories_with_warnings += any(assessment.warnings for _, assessment in assessments)
        predictions.replies += [
            KeptReply(row=example.row, k=k, text=assessment.reply.text, parsed=assessment.reply.parsed)
            for k, assessment in assessments
            if assessment.reply
        ]
    return predictions


def _add(
    predictions: Predictions, reasoner: Reasoner, example: Example, use_probes: bool
) -> list[tuple[int | None, Assessment]]:
    """Record one example's answers, and return each assessment with the k that it was given."""
    if example.probes and use_probes:
        probed = [reasoner.assess(probe) for probe in example.probes]
        predictions.scores.append([assessment.scores[0] for assessment in probed])
        predictions.named.append(None)
        return [(None, assessment) for assessment in probed]
    free = reasoner.assess(example.story)
    assessments: list[tuple[int | None, Assessment]] = [(None, free)]
    if free.depends_on_k and example.causes:
        assessments.append((len(example.causes), reasoner.assess(example.story, len(example.causes))))
    predictions.scores.append(assessments[-1][1].scores)
    named = frozenset(rank(example.story, free.scores, reasoner.seed)[: free.count])
    predictions.named.append(None if example.probes else named)
    return assessments


def read_predictions(path: str | Path, everything: Sequence[Example], examples: Sequence[Example]) -> Predictions:
    """Rows of `scores`, or the output of `cola batch`.

    A row says which story it is about by `row`, or by the story itself; if none does, the file must
    follow the whole data set, row for row.
    """
    records = list(read_records(path))
    by_row: dict[int, Record] = {}
    for record, rows in zip(records, _rows_meant(path, records, everything), strict=True):
        # Where a story stands twice in the data set, its first record serves for both.
        free = [row for row in rows if row not in by_row]
        if len(rows) == 1 and not free:
            raise record.error(f"row {rows[0]} has scores already, on line {by_row[rows[0]].line}")
        by_row.update(dict.fromkeys(free, record))
    predictions = Predictions(Path(path).stem, {"file": Path(path).name})
    for example in examples:
        if example.row not in by_row:
            raise InputError(f"{path} has no scores for row {example.row} ({example.place})")
        record = by_row[example.row]
        predictions.scores.append(_scores(record, example.story.target))
        has_causes = record.fields.get("causes") is not None
        predictions.named.append(cause_indices(record, "causes", example.story) if has_causes else None)
    return predictions


def _rows_meant(path: str | Path, records: list[Record], everything: Sequence[Example]) -> list[list[int]]:
    rows_of_story: dict[object, list[int]] = {}
    for example in everything:
        rows_of_story.setdefault(example.story, []).append(example.row)
    meant = []
    for number, record in enumerate(records):
        if record.problem or "error" in record.fields:
            raise record.error(record.problem or "this story failed, so it has no scores")
        if "row" in record.fields:
            row = cell_value(record.fields["row"])
            if type(row) is not int or not 0 <= row < len(everything):
                raise record.error(f"row {row!r} is out of range, 0 to {len(everything) - 1}")
            meant.append([row])
        elif "events" in record.fields or "story" in record.fields:
            if (story := story_of(record)) not in rows_of_story:
                raise record.error("this story and target are not in the data set")
            meant.append(rows_of_story[story])
        elif len(records) == len(everything):
            meant.append([number])
        else:
            raise InputError(f'{path} has {len(records)} rows and the data set {len(everything)}; give each a "row"')
    return meant


def _scores(record: Record, candidates: int) -> list[float]:
    scores = cell_value(record.fields.get("scores"))
    listed = record.fields.get("candidates")
    if scores is None and isinstance(listed, list):
        scores = [candidate.get("score") if isinstance(candidate, dict) else None for candidate in listed]
    is_list = isinstance(scores, list) and len(scores) == candidates
    if not (is_list and all(type(score) in (int, float) and abs(score) < math.inf for score in scores)):
        raise record.error(f'"scores" must list {candidates} finite numbers, one for each event before the target')
    return [float(score) for score in scores]
