"""The sample and score files of the authors' code. Each follows its data set row for row."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causal_cola.causal.temporal import Floats, TemporalScores
from causal_cola.errors import InputError
from causal_cola.experiments.scored import Scored
from causal_cola.reading.datasets import Example
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import cell_value
from causal_cola.stages.outcome import Outcomes
from causal_cola.stages.sentences import words_of
from causal_cola.story import check_event

logger = logging.getLogger(__name__)

_COPY = 1e-8


def read_samples(path: str | Path, everything: Sequence[Example]) -> list[list[list[str]]]:
    """For each row and candidate, the texts under "s0", "s1" and so on. Repeats stay, and weigh as they did there."""
    records = list(read_records(path))
    for record in records:
        if record.problem:
            raise record.error(record.problem)
    if len(records) != len(everything):
        raise InputError(f"{path} has {len(records)} rows, but the data set has {len(everything)} stories")
    rows, left_out = [], 0
    for record, example in zip(records, everything, strict=True):
        own = []
        for index, event in enumerate(example.story.candidates):
            given = _texts(record, f"s{index}")
            try:
                # A copy of the event would match at any threshold, and cancel its effect.
                own.append(
                    [check_event(text, "a sample") for text in given if words_of(text) not in ((), words_of(event))]
                )
            except InputError as error:
                raise record.error(error) from error
            left_out += len(given) - len(own[-1])
        rows.append(own)
    if left_out:
        logger.warning("%s: %d samples were left out, as they have no word or only copy their event", path, left_out)
    return rows


def _texts(record: Record, name: str) -> list[str]:
    texts = cell_value(record.fields.get(name))
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise record.error(f'"{name}" must be a list of texts')
    return texts


def read_scores(propensity: str | Path, outcome: str | Path, everything: Sequence[Example]) -> list[list[Scored]]:
    """For each row, its candidates. Copies of the real event are left out, as the authors' matching does."""
    counts = [example.story.target for example in everything]
    tables, outcomes = _array(propensity, sum(counts)), _array(outcome, sum(counts))
    if outcomes.shape[1:3] != (tables.shape[2], 1):
        raise InputError(
            f"{outcome} has shape {outcomes.shape}, but beside {propensity} it must be "
            f"{(len(tables), tables.shape[2], 1, 2)}; the covariates' scores come first"
        )
    candidates = iter(zip(tables, outcomes[:, :, 0], strict=True))
    return [[_candidate(*next(candidates)) for _ in range(count)] for count in counts]


def _candidate(table: Floats, outcomes: Floats) -> Scored:
    kept = np.abs(table - table[:, :1]).max(axis=(0, 2)) > _COPY
    kept[0] = True
    return Scored(TemporalScores.of(table[:, kept, 0], table[:, kept, 1]), Outcomes(*outcomes[kept].T))


def _array(path: str | Path, candidates: int) -> Floats:
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a whole .npy array of numbers") from error
    if stored.ndim != 4 or (len(stored), stored.shape[3]) != (candidates, 2) or not stored.size:
        raise InputError(f"{path} has shape {stored.shape}, but the data set needs ({candidates}, ..., ..., 2)")
    if stored.dtype.kind not in "fiu" or not ((stored >= 0) & (stored <= 1 + 1e-6)).all():
        raise InputError(f"{path} holds a value that is no probability")
    return np.array(stored, dtype=float)
