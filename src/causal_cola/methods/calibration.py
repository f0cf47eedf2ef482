"""The logistic regression that turns a candidate's signals into its probability of being a cause."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from causal_cola.backends.cache import digest
from causal_cola.causal.temporal import Floats, logistic
from causal_cola.errors import InputError
from causal_cola.explanation import Contributions
from causal_cola.methods.base import Assessment
from causal_cola.reader.model import CauseScores
from causal_cola.settings import SHIPPED_CALIBRATION, Frozen, validated

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights" / "calibration.json"

# Each signal, and the part of the answer that it is shown under.
SIGNALS = {
    "reader": "reader",
    "reader_lead": "reader",
    "effect": "effect",
    "nearness": "distance",
    "opening": "distance",
    "baseline": "baseline",
}


@dataclass(frozen=True)
class Signals:
    """One row a candidate, one column for each of `SIGNALS`."""

    table: Floats

    @classmethod
    def of(cls, scores: CauseScores, effects: Sequence[float]) -> Self:
        count = len(effects)
        columns = {
            "reader": scores.content,
            "reader_lead": scores.content - scores.content.max(),
            "effect": np.array(effects),
            "nearness": 1 / np.arange(count, 0, -1),
            "opening": np.arange(count) == 0,
            "baseline": np.ones(count),
        }
        return cls(np.column_stack([columns[name] for name in SIGNALS]))


class Weights(Frozen):
    reader: float
    reader_lead: float
    effect: float
    nearness: float
    opening: float
    baseline: float


class Calibration(Frozen):
    """`reader` is the revision of the reader that it was fitted for. A cause is above `threshold`."""

    version: int = FORMAT_VERSION
    reader: str
    fitted_on: list[str]
    weights: Weights
    threshold: float = Field(default=0.5, ge=0, le=1)

    def assess(self, signals: Signals) -> Assessment:
        terms = signals.table * [getattr(self.weights, name) for name in SIGNALS]
        parts = np.array(list(SIGNALS.values()))
        log_odds = terms.sum(axis=1)
        probabilities = logistic(log_odds)
        return Assessment(
            log_odds.tolist(),
            count=int((probabilities > self.threshold).sum()),
            probabilities=probabilities.tolist(),
            contributions=[
                Contributions(**{part: row[parts == part].sum() for part in Contributions.model_fields})
                for row in terms
            ],
        )


def load_calibration(name: str) -> tuple[Calibration, str]:
    """The calibration in a file, and a revision that changes with it."""
    try:
        stored: Any = json.loads((SHIPPED if name == SHIPPED_CALIBRATION else Path(name).expanduser()).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the calibration {name}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"the calibration {name} is not valid JSON") from error
    if not isinstance(stored, dict) or not {"version", "weights"} <= stored.keys():
        raise InputError(f"{name} is not a calibration: `cola train calibration` makes one")
    if stored["version"] != FORMAT_VERSION:
        raise InputError(f"{name} has format version {stored['version']!r}; upgrade causal-cola to read it")
    return validated(Calibration, stored, f"field of {name}:"), digest(stored)[:40]
