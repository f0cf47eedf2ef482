"""Every score that Equation 7 can ask for, so that thresholds and normalisations cost no model pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from causal_cola.causal.effect import normalized_outcomes, treatment_effect
from causal_cola.causal.matching import match_within
from causal_cola.causal.propensity import distances, propensity_vectors
from causal_cola.causal.temporal import Floats, TemporalScores
from causal_cola.errors import ModelError
from causal_cola.stages.assembly import Stages
from causal_cola.stages.outcome import Outcomes
from causal_cola.stages.temporal import score_both_ways
from causal_cola.story import Story


@dataclass(frozen=True)
class Scored:
    """One candidate. `temporal` is covariates by variants, and variant 0 is the real event."""

    temporal: TemporalScores
    outcomes: Outcomes
    covariates: Sequence[str] = ()

    @property
    def covariate_count(self) -> int:
        return len(self.temporal.before)

    @property
    def intervention_count(self) -> int:
        return len(self.outcomes.forward) - 1

    def with_covariates(self, count: int, seed: int = 0) -> Self:
        """A random `count`, which holds any smaller choice. The first few might all be from one timestamp."""
        kept = np.random.default_rng(seed).permutation(self.covariate_count)[:count]
        return replace(self, temporal=TemporalScores.of(self.temporal.forward[kept], self.temporal.reverse[kept]))

    def distances(self, normalizations: str) -> Floats:
        return distances(propensity_vectors(self.temporal, normalizations))

    def effects(self, normalizations: str, thresholds: Sequence[float]) -> Floats:
        """Equation 7 at each threshold."""
        outcomes = normalized_outcomes(self.outcomes.forward, self.outcomes.reverse, normalizations)
        gaps = self.distances(normalizations)
        return np.array([treatment_effect(outcomes[0], outcomes[1:][match_within(gaps, at)]) for at in thresholds])


def score_story(
    stages: Stages,
    story: Story,
    covariates: Sequence[Sequence[str]] | None = None,
    interventions: Sequence[Sequence[str]] | None = None,
) -> list[Scored]:
    """Samples that are not given are drawn."""
    covariates = stages.covariates.sample(story) if covariates is None else covariates
    found = []
    for index, event in enumerate(story.candidates):
        given = None if interventions is None else interventions[index]
        variants = [event, *([item.text for item in stages.interventions.generate(event)] if given is None else given)]
        temporal = TemporalScores.of(*np.empty((2, 0, len(variants))))
        if covariates[index]:
            temporal = score_both_ways(stages.temporal, covariates[index], variants)
        outcomes = stages.outcome.score(story, index, variants)
        if not (np.isfinite(temporal.forward).all() and np.isfinite(outcomes.forward).all()):
            raise ModelError(f"a model gave a score that is not a number for event {index + 1}")
        found.append(Scored(temporal, outcomes, covariates[index]))
    return found
