"""The method's wiring, in a small world whose true effects are known."""

import numpy as np
import pytest
from pytest import approx

from causal_cola import Explanation, InputError, ModelError, Reasoner
from causal_cola.stages.interventions import Alternative
from causal_cola.stages.outcome import Outcomes

# A storm both drops the barometer and floods the cellar. The barometer causes nothing; the open hatch does.
STORY = ["The barometer dropped.", "Ana left the hatch open.", "The cellar flooded."]
STORM = "A storm was coming."
# Each event's chance of following the storm, and the flood's chance after it.
WORLD = {
    "The barometer dropped.": (0.9, 0.8),
    "The wind picked up.": (0.9, 0.8),
    "The sky turned black.": (0.89, 0.8),
    "The sun came out.": (0.1, 0.1),
    "The air was still.": (0.15, 0.1),
    "Ana left the hatch open.": (0.5, 0.7),
    "Ana shut the hatch.": (0.5, 0.3),
    "Ana bolted the hatch.": (0.49, 0.3),
    "Ana sunbathed.": (0.05, 0.6),
}
ALTERNATIVES = {STORY[0]: list(WORLD)[1:5], STORY[1]: list(WORLD)[6:]}


class World:
    def __init__(self, covariates=(STORM,), alternatives=ALTERNATIVES, world=WORLD):
        self.covariates, self.alternatives, self.world = list(covariates), alternatives, world
        self.scored = []

    def sample(self, story):
        return [self.covariates] * story.target

    def generate(self, event):
        return [Alternative(text) for text in self.alternatives.get(event, [])]

    def predict(self, pairs):
        def before(first, second):
            if first == STORM:
                return self.world[second][0]
            return self.world[first][1] if second == STORY[2] else 0.0

        return np.array([(before(a, b), before(b, a), 1 - before(a, b) - before(b, a)) for a, b in pairs])

    def score(self, story, index, variants):
        self.scored += variants
        return Outcomes(np.array([self.world[variant][1] for variant in variants]))


def explain(world=None, stages=("covariates", "interventions", "temporal", "outcome"), method="cola", **settings):
    reasoner = Reasoner(method, settings=settings, stages=dict.fromkeys(stages, world or World()))
    return reasoner.explain(STORY)


def scores(why):
    return [candidate.score for candidate in why.candidates]


@pytest.mark.parametrize("matching", [{"epsilon": 0.05}, {"nearest": 2}])
def test_matching_removes_a_planted_confounder(matching):
    why = explain(matching=matching)
    assert scores(why) == approx([0.0, 0.4])
    assert why.causes == [1]


def test_the_unadjusted_score_blames_the_confounded_event():
    why = explain(matching={"epsilon": "inf"})
    assert scores(why) == approx([0.8 - 0.45, 0.7 - 0.4])
    assert why.ranking[0].index == 0
    assert Explanation.from_json(why.to_json()) == why


def test_the_temporal_predictor_can_be_the_outcome_model():
    options = {"stages": ("covariates", "interventions", "temporal"), "matching": {"nearest": 2}}
    assert scores(explain(**options, outcome={"kind": "temporal"})) == approx([0.0, 0.4])
    halved = explain(**options, method="rock", normalizations="C")
    assert scores(halved) == approx([0.0, 0.2])
    assert halved.settings["covariates"]["sampler"] == "single"


def test_outcomes_are_computed_for_the_matched_only():
    world = World()
    evidence = explain(world, matching={"nearest": 2}).candidates[0].evidence
    assert "The sun came out." not in world.scored
    assert [(item.matched, item.outcome) for item in evidence.interventions] == [(True, 0.8)] * 2 + [(False, None)] * 2


def test_it_may_name_no_cause():
    why = explain(matching={"nearest": 2}, decision={"min_effect": 0.5})
    assert why.causes == []
    assert "No clear cause" in str(why)


@pytest.mark.parametrize(
    ("world", "settings", "warning"),
    [
        (World(covariates=[]), {}, "events 1, 2: no usable covariate"),
        (World(alternatives={}), {}, "events 1, 2: no usable alternative"),
        (
            World(alternatives={STORY[0]: ["The sun came out."]}),
            {"matching": {"epsilon": 0}},
            "event 1: no alternative matched",
        ),
        (World(world=dict.fromkeys(WORLD, (0.5, 0.5))), {}, "the temporal predictor gave constant scores"),
        (World(world=dict.fromkeys(WORLD, (0.5, 0.5))), {}, "the outcome model gave constant scores"),
    ],
)
def test_a_degenerate_stage_is_reported(world, settings, warning):
    why = explain(world, **settings)
    assert warning in " ".join(why.warnings)
    assert warning in why.to_html()


def test_scores_that_are_not_numbers_are_refused():
    with pytest.raises(ModelError, match="not a number"):
        explain(World(world=dict.fromkeys(WORLD, (0.5, float("nan")))))


def test_c_is_refused_for_an_outcome_model_with_no_reverse():
    with pytest.raises(InputError, match="reverse"):
        Reasoner(settings={"normalizations": "E"})
    with pytest.raises(InputError, match="reverse"):
        explain(normalizations="C")
