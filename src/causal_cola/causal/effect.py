"""The average treatment effect of Equation 7, and the normalisations of its outcomes."""

import statistics
from collections.abc import Collection, Sequence

from causal_cola.causal.temporal import Floats, ratio
from causal_cola.errors import InputError


def require_reverse(normalizations: Collection[str], has_reverse: bool) -> None:
    if not has_reverse and ("C" in normalizations or "E" in normalizations):
        raise InputError(
            "normalisations C and E need the outcome scored in reverse, which this outcome model cannot do; "
            "use the method cola with outcome.kind=temporal"
        )


def normalized_outcomes(forward: Floats, reverse: Floats | None, normalizations: Collection[str] = ()) -> Floats:
    """From f(A, En) and f(En, A). C overrides E, since E after C would give one half for everything."""
    require_reverse(normalizations, reverse is not None)
    if reverse is not None and "C" in normalizations:
        return (forward + reverse) / 2
    if reverse is not None and "E" in normalizations:
        return ratio(forward, forward + reverse)
    return forward


def effect_interval(outcome: float, matched_outcomes: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval, within the effects that chances from 0 to 1 allow."""
    count = len(matched_outcomes)
    if count < 2:
        return None
    from scipy.special import stdtrit

    margin = float(stdtrit(count - 1, 0.975)) * statistics.stdev(matched_outcomes) / count**0.5
    mean = statistics.fmean(matched_outcomes)
    return outcome - min(mean + margin, 1), outcome - max(mean - margin, 0)


def treatment_effect(outcome: float, matched_outcomes: Floats) -> float:
    """With nothing matched the control term is 0, which is the paper's "w/o Inter" ablation."""
    return float(outcome - (matched_outcomes.mean() if len(matched_outcomes) else 0.0))
