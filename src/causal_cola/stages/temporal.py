"""The temporal predictor's protocol: does one event come before another, after it, or neither?"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from causal_cola.causal.temporal import Floats, TemporalScores

RELATIONS = ("before", "after", "none")

Pair = tuple[str, str]


class TemporalPredictor(Protocol):
    def predict(self, pairs: Sequence[Pair]) -> Floats:
        """One row a pair (a, b): the probabilities of "a before b", "a after b" and no relation."""
        ...


def score_both_ways(predictor: TemporalPredictor, rows: Sequence[str], columns: Sequence[str]) -> TemporalScores:
    """Every row event against every column event, read in both orders."""
    pairs = [(row, column) for row in rows for column in columns]
    scores = np.asarray(predictor.predict(pairs + [(column, row) for row, column in pairs]), dtype=float)
    forward, backward = scores.reshape(2, len(rows), len(columns), len(RELATIONS))
    return TemporalScores(
        before=forward[..., 0],
        after=forward[..., 1],
        reversed_before=backward[..., 0],
        reversed_after=backward[..., 1],
    )
