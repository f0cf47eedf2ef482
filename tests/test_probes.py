"""--check, --what-if and the report's statistics, in a world whose true effects are known."""

import numpy as np
import pytest
from pytest import approx
from test_cola import STORY, WORLD, World

from causal_cola import Assessment, Explanation, InputError, Reasoner
from causal_cola.causal.effect import effect_interval
from causal_cola.causal.propensity import imbalance
from causal_cola.report import trust


class Open(dict):
    def __missing__(self, event):
        return (0.5, 0.0)


def reasoner(**settings):
    stages = dict.fromkeys(("covariates", "interventions", "temporal", "outcome"), World(world=Open(WORLD)))
    return Reasoner("cola", settings=settings, stages=stages)


def test_the_interval_by_hand():
    # Mean 0.3, standard deviation 0.1, and t(2) = 4.3027.
    assert effect_interval(0.9, [0.2, 0.3, 0.4]) == approx((0.6 - 0.24841, 0.6 + 0.24841), abs=1e-4)
    assert effect_interval(0.9, [0.1, 0.9]) == approx((-0.1, 0.9))
    assert effect_interval(0.9, [0.1]) is None


def test_balance_by_hand():
    propensities = np.array([[1, 1.2, 0.4], [1, 1.0, 2.0]])
    assert imbalance(propensities, [0, 1]) == approx([0.4, 0.5]) and imbalance(propensities, [0]) == approx([0.2, 0])
    (gap,) = reasoner(**{"matching.nearest": 2}).explain(STORY).candidates[0].evidence.balance
    assert (gap.before, gap.after) == approx(((0.01 + 0.8 + 0.75) / 4 / 0.9, 0.01 / 2 / 0.9))


def test_a_what_if_is_scored_and_changes_no_verdict():
    why = reasoner().explain(STORY, what_ifs=[(1, "Ana shut the hatch.")])
    assert (why.what_ifs[0].outcome, why.what_ifs[0].actual_outcome) == (0.3, 0.7)
    assert why.candidates == reasoner().explain(STORY).candidates
    assert "would be 30%, against 70%" in str(why) and "would be 30%, against 70%" in why.to_html()
    with pytest.raises(InputError, match="no outcome model"):
        Reasoner("recency").explain(STORY, what_ifs=[(0, "Other.")])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--what-if", "She ate."], "number and its replacement"),
        (["--what-if", "3: She ate."], "choose 1 to 2"),
        (["--what-if", "1:"], "no words"),
        (["--covariate", " "], "no words"),
        (["--covariate", "It rained.", "-m", "recency"], "no use for covariates"),
    ],
)
def test_a_bad_probe_is_one_line(cola, arguments, message):
    run = cola("explain", "-", *arguments, stdin=" ".join(STORY))
    assert run.status == 2 and message in run.err and run.err.count("\n") == 1


def test_an_answer_that_depends_on_the_threshold_does_not_hold():
    steady = reasoner(**{"matching.epsilon": 0.1}).explain(STORY, check=True)
    assert trust.holds(steady, steady.check) and "The answer holds." in str(steady)
    # Twice as wide, the threshold lets in the sunny alternatives, and the barometer gets the blame.
    shaky = reasoner(**{"matching.epsilon": 0.5}).explain(STORY, check=True)
    assert [run.causes for run in shaky.check.reruns] == [[1], [0, 1]]
    assert not trust.holds(shaky, shaky.check) and "With matching within 1: events 1 and 2." in shaky.to_html()
    assert Explanation.from_json(shaky.to_json()) == shaky


def test_the_placebo_catches_a_method_that_only_reads_position():
    why = Reasoner("recency").explain(STORY, check=True)
    assert (why.check.placebo.rank, why.check.placebo.is_cause) == (1, True)
    assert "does not hold" in str(why)

    class Hatch:
        name = "hatch"

        def assess(self, story, top_k):
            return Assessment([float("hatch" in event) for event in story.candidates])

    assert "passes the placebo" in str(Reasoner(Hatch()).explain(STORY, check=True))


@pytest.mark.models
def test_all_three_on_the_real_models(cola):
    extras = ["--check", "--what-if", "1: Ben held on to his phone.", "--covariate", "His hands were wet."]
    why = cola("explain", "-", *extras, "--format", "json", stdin="Ben dropped his phone. The screen cracked.").json
    assert {run["kind"] for run in why["check"]["reruns"]} == {"threshold", "subsample", "seed"}
    assert not why["check"]["placebo"]["is_cause"]
    assert why["what_ifs"][0]["outcome"] < why["what_ifs"][0]["actual_outcome"]
    assert why["candidates"][0]["evidence"]["covariates"][0] == "His hands were wet."
