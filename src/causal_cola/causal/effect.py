"""The average treatment effect of Equation 7, and the normalisations of its outcomes."""

from collections.abc import Collection

from causal_cola.causal.temporal import Floats, ratio
from causal_cola.errors import InputError


def require_reverse(normalizations: Collection[str], has_reverse: bool) -> None:
    if not has_reverse and ("C" in normalizations or "E" in normalizations):
        raise InputError(
            "normalisations C and E need the outcome scored in reverse, which this outcome model cannot do; "
            "set outcome.kind=temporal"
        )


def normalized_outcomes(forward: Floats, reverse: Floats | None, normalizations: Collection[str] = ()) -> Floats:
    """From f(A, En) and f(En, A). C overrides E, since E after C would give one half for everything."""
    require_reverse(normalizations, reverse is not None)
    if reverse is not None and "C" in normalizations:
        return (forward + reverse) / 2
    if reverse is not None and "E" in normalizations:
        return ratio(forward, forward + reverse)
    return forward


def treatment_effect(outcome: float, matched_outcomes: Floats) -> float:
    """With nothing matched the control term is 0, which is the paper's "w/o Inter" ablation."""
    return float(outcome - (matched_outcomes.mean() if len(matched_outcomes) else 0.0))
