"""COLA (Sections 4 and 5): no causal labels, and no prior on position."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from causal_cola.backends.runtime import Runtime
from causal_cola.causal.effect import normalized_outcomes, treatment_effect
from causal_cola.causal.matching import match_nearest, match_within
from causal_cola.causal.propensity import imbalance
from causal_cola.causal.temporal import Floats
from causal_cola.errors import ModelError
from causal_cola.explanation import Balance, Evidence, Intervention
from causal_cola.methods.base import Assessment
from causal_cola.methods.degeneracy import degenerate_stages
from causal_cola.parallel import each
from causal_cola.progress import track
from causal_cola.settings import Settings
from causal_cola.stages.assembly import Stages, assemble
from causal_cola.stages.comparison import compare, compare_within
from causal_cola.stages.interventions import Alternative
from causal_cola.story import Story


@dataclass
class Cola:
    stages: Stages
    settings: Settings = field(default_factory=Settings)
    name: str = "cola"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        evidence = self.weigh(story, range(story.target))
        effects = [item.effect for item in evidence]
        return Assessment(effects, self._count_causes(effects), evidence, degenerate_stages(evidence, self.settings))

    def weigh(self, story: Story, indices: Sequence[int]) -> list[Evidence]:
        """The evidence for these candidates, which stand in story order. No other is sampled for."""
        events = [story.events[index] for index in indices]
        narrowed = story if len(events) == story.target else Story((*events, story.outcome), len(events))
        covariates = self.stages.covariates.sample(narrowed)
        generate = cache(self.stages.interventions.generate)
        evidence = each(
            lambda number: self._weigh(story, indices[number], covariates[number], generate(events[number])),
            range(len(events)),
            self.stages.in_parallel,
        )
        return list(track(evidence, "Effects", len(events)))

    def _weigh(self, story: Story, index: int, covariates: list[str], alternatives: list[Alternative]) -> Evidence:
        """Equation 7 for one candidate."""
        event, matching = story.events[index], self.settings.matching
        texts = [alternative.text for alternative in alternatives]
        question = (self.stages.temporal, covariates, [event, *texts], self.settings.normalizations)
        if matching.drop_early and matching.epsilon is not None:
            comparison = compare_within(*question, matching.epsilon)
        else:
            comparison = compare(*question)
        gaps, propensities = comparison.distances, comparison.propensities
        if matching.epsilon is None:
            is_matched = match_nearest(gaps, matching.nearest)
        else:
            is_matched = match_within(gaps, matching.epsilon)
        matched = np.flatnonzero(is_matched).tolist()

        outcomes = self.outcomes(story, index, [event, *(texts[number] for number in matched)])
        _require_numbers(gaps, index)
        outcome_of = dict(zip(matched, outcomes[1:].tolist(), strict=True))
        return Evidence(
            effect=treatment_effect(outcomes[0], outcomes[1:]),
            outcome=outcomes[0],
            covariates=covariates,
            balance=_balance(propensities, matched) if propensities is not None and matched else None,
            interventions=[
                Intervention(
                    text=texts[number],
                    kind=alternatives[number].kind,
                    distance=gaps[number],
                    matched=number in outcome_of,
                    outcome=outcome_of.get(number),
                    dropped_early=number in comparison.dropped,
                )
                for number in np.argsort(gaps, kind="stable").tolist()
            ],
        )

    def outcomes(self, story: Story, index: int, variants: Sequence[str]) -> Floats:
        raw = self.stages.outcome.score(story, index, variants)
        outcomes = normalized_outcomes(np.asarray(raw.forward), raw.reverse, self.settings.normalizations)
        _require_numbers(outcomes, index)
        return outcomes

    def _count_causes(self, effects: list[float]) -> int:
        rule = self.settings.decision
        return sum(effect > rule.min_effect and effect >= rule.min_share * max(effects) for effect in effects)


def _require_numbers(scores: Floats, index: int) -> None:
    if not np.isfinite(scores).all():
        raise ModelError(f"a model gave a score that is not a number for event {index + 1}")


def _balance(propensities: Floats, matched: list[int]) -> list[Balance]:
    everything = range(propensities.shape[1] - 1)
    gaps = zip(imbalance(propensities, everything), imbalance(propensities, matched), strict=True)
    return [Balance(before=before, after=after) for before, after in gaps]


def build(settings: Settings, runtime: Runtime) -> Cola:
    return Cola(assemble(settings, runtime), settings)
