"""Choosing the interventions that are comparable to the real event: the set A' of Equation 7."""

import numpy as np
from numpy.typing import NDArray

from causal_cola.causal.temporal import Floats


def match_within(distances: Floats, epsilon: float) -> NDArray[np.bool_]:
    return distances <= epsilon


def match_nearest(distances: Floats, count: int) -> NDArray[np.bool_]:
    """The nearest `count`, and any that tie with the last of them."""
    threshold = np.sort(distances)[:count].max(initial=0)
    return match_within(distances, threshold)
