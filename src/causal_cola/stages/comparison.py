"""How far each intervention's propensities are from the real event's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from causal_cola.causal.propensity import distances, propensity_vectors
from causal_cola.causal.temporal import Floats
from causal_cola.stages.temporal import TemporalPredictor, score_both_ways

_PAIRS_A_ROUND = 24  # fewer would leave a batch half empty


@dataclass(frozen=True)
class Comparison:
    """The distances of the `dropped` are lower bounds. `propensities` are there only if all were computed."""

    distances: Floats
    propensities: Floats | None = None
    dropped: frozenset[int] = frozenset()


def compare(
    predictor: TemporalPredictor, covariates: Sequence[str], variants: Sequence[str], normalizations: Collection[str]
) -> Comparison:
    """`variants` are the real event, then its interventions."""
    if len(variants) < 2 or not covariates:
        return Comparison(np.zeros(len(variants) - 1))
    propensities = propensity_vectors(score_both_ways(predictor, covariates, variants), normalizations)
    return Comparison(distances(propensities), propensities)


def compare_within(
    predictor: TemporalPredictor,
    covariates: Sequence[str],
    variants: Sequence[str],
    normalizations: Collection[str],
    epsilon: float,
) -> Comparison:
    """Each covariate can only add to a distance, so an intervention that has passed `epsilon` is scored no further."""
    found = np.zeros(len(variants) - 1)
    dropped: set[int] = set()
    done = 0
    while done < len(covariates) and (left := [number for number in range(len(found)) if number not in dropped]):
        some = covariates[done : done + max(1, _PAIRS_A_ROUND // len(left))]
        part = compare(predictor, some, [variants[0], *(variants[1 + number] for number in left)], normalizations)
        found[left] = np.hypot(found[left], part.distances * len(some) / len(covariates))
        done += len(some)
        if done < len(covariates):
            dropped.update(np.flatnonzero(found > epsilon).tolist())
    return Comparison(found, dropped=frozenset(dropped))
