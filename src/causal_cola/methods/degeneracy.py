"""Saying so when a stage of COLA gave nothing to work with."""

from collections.abc import Iterator, Sequence

from causal_cola.explanation import Evidence
from causal_cola.settings import Settings

_FEW = 5
_FLAT = 1e-6
_UNCONTROLLED = "so the effect is the bare chance of the outcome, which overstates it"


def degenerate_stages(
    evidence: Sequence[Evidence | None], settings: Settings, uncontrolled: str = _UNCONTROLLED
) -> list[str]:
    """One warning for each kind of trouble, naming its events, counted from 1.

    `uncontrolled` says what follows from having no match.
    """
    affected: dict[str, list[str]] = {}
    for number, item in enumerate(evidence, 1):
        for trouble in _troubles(item, settings, uncontrolled) if item else ():
            affected.setdefault(trouble, []).append(str(number))
    return [f"event{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {trouble}" for trouble, numbers in affected.items()]


def _troubles(evidence: Evidence, settings: Settings, uncontrolled: str) -> Iterator[str]:
    interventions, matched = evidence.interventions, evidence.matched
    if not interventions:
        yield f"no usable alternative was sampled, {uncontrolled}"
        return
    if len(interventions) < min(_FEW, settings.interventions.at_least, settings.interventions.at_most):
        yield f"fewer than {_FEW} usable alternatives were sampled, so the effect is rough"
    if not evidence.covariates:
        yield "no usable covariate was sampled, so the effect is not adjusted for confounding"
    elif len(evidence.covariates) < min(_FEW, settings.covariates.at_least, settings.covariates.at_most):
        yield f"fewer than {_FEW} usable covariates were sampled, so the matching is rough"
    if evidence.covariates and len(interventions) > 1 and _is_flat([item.distance for item in interventions]):
        yield "the temporal predictor gave constant scores, so matching could not tell the alternatives apart"
    if not matched:
        yield f"no alternative matched within epsilon, {uncontrolled}"
    elif _is_flat([evidence.outcome, *(item.outcome or 0.0 for item in matched)]):
        yield "the outcome model gave constant scores, so an effect of zero says nothing"


def _is_flat(values: Sequence[float]) -> bool:
    return max(values) - min(values) <= _FLAT * max(map(abs, values))
