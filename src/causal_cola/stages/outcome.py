"""Outcome models: how likely the target is after an event, or after an alternative to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from causal_cola.causal.temporal import Floats
from causal_cola.stages.temporal import TemporalPredictor, score_both_ways
from causal_cola.story import Story


@dataclass(frozen=True)
class Outcomes:
    """f(A, En) for each variant A, and f(En, A) if the model can say."""

    forward: Floats
    reverse: Floats | None = None


class OutcomeModel(Protocol):
    def score(self, story: Story, index: int, variants: Sequence[str]) -> Outcomes:
        """The chance of `story.outcome` with each variant standing in for event `index`."""
        ...


class TemporalOutcome:
    """The paper's outcome: the chance that the variant precedes the target."""

    def __init__(self, predictor: TemporalPredictor) -> None:
        self._predictor = predictor

    def score(self, story: Story, index: int, variants: Sequence[str]) -> Outcomes:
        scores = score_both_ways(self._predictor, variants, [story.outcome])
        return Outcomes(scores.forward[:, 0], scores.reverse[:, 0])
