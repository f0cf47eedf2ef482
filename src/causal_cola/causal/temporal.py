"""Section 5's temporal score f, from a predictor's four readings of a pair."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Stands in for a denominator of zero, so that no row turns into NaN and vanishes.
FLOOR = 1e-6


def logistic(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.maximum(denominator, FLOOR)


@dataclass(frozen=True)
class TemporalScores:
    """For pairs (a, b): f_b(a, b), f_a(a, b), f_b(b, a) and f_a(b, a), all of one shape."""

    before: Floats
    after: Floats
    reversed_before: Floats
    reversed_after: Floats

    @classmethod
    def of(cls, forward: Floats, reverse: Floats) -> Self:
        """From f(a, b) and f(b, a), which are all that the estimate reads."""
        return cls(forward, reverse, reverse, forward)

    @property
    def forward(self) -> Floats:
        """f(a, b): the chance that a precedes b."""
        return (self.before + self.reversed_after) / 2

    @property
    def reverse(self) -> Floats:
        """f(b, a)."""
        return (self.reversed_before + self.after) / 2

    @property
    def simplified(self) -> Floats:
        """Normalisation S: f(a, b) given that there is some temporal relation."""
        return ratio(self.forward, self.forward + self.reverse)
