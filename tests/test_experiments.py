"""The experiments, on the authors' file formats and in a world where only matching finds the cause."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from test_cola import STORY, World, explain

from causal_cola import Reasoner, Story
from causal_cola.causal.temporal import TemporalScores
from causal_cola.evaluation.metrics import confusion
from causal_cola.experiments.authors import read_samples
from causal_cola.experiments.choosing import Grid, Stories, combinations
from causal_cola.experiments.findings import Findings
from causal_cola.experiments.measures import predictor_accuracy, self_bleu
from causal_cola.experiments.run import run_experiments
from causal_cola.experiments.scored import Scored, score_story
from causal_cola.experiments.systems import Systems
from causal_cola.methods.base import rank
from causal_cola.reading.datasets import Example, read_examples
from causal_cola.stages.assembly import Stages
from causal_cola.stages.outcome import Outcomes, TemporalOutcome

COUNT = 40


def rows(count=COUNT):
    return [
        {"story": [*(f"Event {at} came." for at in range(4)), f"End {row}."], "cause_idx": [row % 4]}
        for row in range(count)
    ]


def confounded():
    """Variant 1 is comparable, 2 is not, and 3 is a copy. Bystanders have the higher outcome and raw effect."""
    propensity = np.zeros((4 * COUNT, 4, 4, 2))
    propensity[..., 0], propensity[..., 1] = [0.5, 0.501, 0.05, 0.5], 0.2
    propensity[:, ::2, 2, 0] = 0.9
    outcome = np.zeros((COUNT, 4, 4, 1, 2))
    outcome[..., 0, 0], outcome[..., 0, 1] = [0.9, 0.9, 0.0, 0.0], 0.1
    for row in range(COUNT):
        outcome[row, row % 4, :, 0, 0] = [0.6, 0.2, 0.6, 0.6]
    return propensity, outcome.reshape(-1, 4, 1, 2)


@pytest.fixture
def study(cola, write_rows, tmp_path):
    def run(propensity, outcome, *arguments):
        np.save(tmp_path / "x.npy", propensity)
        np.save(tmp_path / "y.npy", outcome)
        return cola("experiments", write_rows(rows()), "--scores", "x.npy", "y.npy", "-o", "out", *arguments)

    return run


def findings(tmp_path):
    return Findings.model_validate_json((tmp_path / "out" / "findings.json").read_text())


def test_the_authors_scores_show_a_planted_confounder(study, tmp_path):
    run = study(*confounded())
    assert run.status == 0, run.err
    found = findings(tmp_path)
    table = {row.name: row for row in found.tables["ablations"].rows}
    assert [table[name].accuracy for name in ("COLA", "w/o Inter", "w/o Cov", "recency")] == [1, 0.5, 0.5, 0.625]
    # The comparable variant is 0.002 off on each of four covariates, and sqrt(4) * 0.002 / 4 is 0.001.
    assert table["COLA"].normalizations == "" and table["COLA"].epsilon in (0.001, 0.002)
    assert (table["w/o Cov"].vs_full.accuracy, table["w/o Cov"].epsilon) == (-0.5, math.inf)
    assert found.samples.interventions == (2, 2, 2) and len(found.tables["combinations"].rows) == 4 + 15
    assert [reason.partition(":")[0] for reason in found.not_run] == ["multistep", "untuned", "samplers", "predictor"]
    curve = found.curves["epsilon"].lines["COLA"]
    assert (curve[3], curve[-1]) == (1, 0) and found.curves["covariates"].x == [1, 2, 3, 4]
    assert (tmp_path / "out" / "epsilon.png").read_bytes().startswith(b"\x89PNG")
    assert '"-Infinity"' in (tmp_path / "out" / "findings.json").read_text() and "no split" in run.out
    assert "holds results already" in study(*confounded()).err


def test_the_best_of_many_random_scorers_is_exposed_by_cross_validation(study, tmp_path):
    chance = np.random.default_rng(0)
    study(chance.uniform(0.4, 0.5, (4 * COUNT, 5, 6, 2)), chance.random((4 * COUNT, 6, 1, 2)), "--only", "ablations")
    row = findings(tmp_path).tables["ablations"].rows[3]
    assert row.validation > 0.625 + 0.04 > row.accuracy  # chance is 0.625


def test_test_stories_have_no_part_in_the_choice(study, tmp_path):
    propensity, outcome = confounded()
    outcome[40:] = outcome[40:, [0, 2, 1, 3]]  # in the larger, test part, only the incomparable variant helps
    outcome[40:, 1, 0, 0], outcome[40:, 2, 0, 0] = 0.3, np.where(outcome[40:, 0, 0, 0] == 0.6, 0, 1)
    (tmp_path / "split.json").write_text(json.dumps({"valid": list(range(10)), "test": list(range(10, COUNT))}))
    study(propensity, outcome, "--split", "split.json", "--test", "--only", "Ablations")
    table = {row.name: row for row in findings(tmp_path).tables["ablations"].rows}
    assert (table["COLA"].validation, table["COLA"].accuracy, table["w/o Cov"].accuracy) == (1, 0.5, 1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x, y: (y, x), "come first"),
        (lambda x, y: (x[4:], y), "needs (160,"),
        (lambda x, y: (x * np.nan, y), "no probability"),
        (lambda x, y: (np.array([{}]), y), "not a whole .npy"),
    ],
)
def test_unfit_score_files_are_refused(study, spoil, message):
    run = study(*spoil(*confounded()))
    assert run.status == 2 and message in run.err


def test_the_authors_samples_are_scored_with_our_stages(write_rows):
    world = World()
    data = write_rows([{"story": STORY, "cause_idx": [1]}] * 10)
    covariates = write_rows([{"s0": world.covariates, "s1": world.covariates}] * 10, "x.jsonl")
    interventions = write_rows([dict(zip(("s0", "s1"), world.alternatives.values(), strict=True))] * 10, "a.jsonl")
    reasoner = Reasoner("cola", stages={"temporal": world, "outcome": world})
    found = run_experiments(data, reasoner, ["multistep"], covariates=covariates, interventions=interventions)
    assert found.tables["ablations"].rows[3].validation == 1 and found.samples.interventions == (3, 3.5, 4)
    assert found.not_run == ["multistep: the covariates came from a file"] and found.settings["revisions"] == {}
    with pytest.raises(ValueError, match="has 1 rows"):
        run_experiments(data, reasoner, [], covariates=write_rows([{"s0": []}], "short.jsonl"))
    with pytest.raises(ValueError, match='"s1" must be a list'):
        run_experiments(data, reasoner, [], covariates=write_rows([{"s0": []}] * 10, "part.jsonl"))


def test_a_variant_that_cannot_differ_from_your_own_stages_is_not_reported(write_rows):
    data = write_rows([{"story": STORY, "cause_idx": [1]}] * 10)
    reasoner = Reasoner("cola", stages=dict.fromkeys(("covariates", "interventions", "temporal", "outcome"), World()))
    found = run_experiments(data, reasoner, ["multistep", "untuned", "samplers"], untuned="any/model")
    assert [reason.partition(":")[0] for reason in found.not_run] == ["multistep", "untuned", "samplers"]
    assert found.tables["ablations"].rows[-1].name == "COLA"


def test_the_fast_predictor_without_training_is_seeded_and_cached_apart():
    def systems(seed):
        own = dict.fromkeys(("covariates", "interventions"), World())
        reasoner = Reasoner("cola", seed=seed, settings={"outcome.kind": "temporal"}, stages=own)
        return Systems(reasoner, [], [], (None, None), None)

    pairs = [("Mia bought flour.", "Then she baked a cake."), ("Mia bought flour.", "The referee sent Joe off.")]
    shared = systems(0)
    trained = shared.stages({}).temporal.predict(pairs)
    untuned = shared.untuned_stages(None)
    chances = untuned.temporal.predict(pairs)
    assert trained.argmax(axis=1).tolist() == [0, 2] and chances.max() < 0.5 < trained.max(axis=1).min()
    assert untuned.outcome.score(Story(pairs[0], 1), 0, pairs[0][:1]).forward[0] == approx(chances[0, 0], abs=0.02)
    # In another order, so that the cache does not answer.
    again, other, still = (
        stages.temporal.predict(pairs[::-1])[::-1]
        for stages in (systems(0).untuned_stages(None), systems(1).untuned_stages(None), shared.stages({}))
    )
    assert again == approx(chances, abs=0.005) and other != approx(chances, abs=0.005)
    assert still == approx(trained, abs=0.02)


@pytest.mark.parametrize("letters", combinations(has_reverse=True))
@pytest.mark.parametrize("epsilon", [0.001, 0.05, math.inf])
def test_the_grid_gives_what_the_method_gives(letters, epsilon):
    world = World()
    scored = score_story(Stages(world, world, world, TemporalOutcome(world)), Story.of(STORY))
    settings = {"normalizations": letters, "matching.epsilon": epsilon, "outcome.kind": "temporal"}
    why = explain(world, ("covariates", "interventions", "temporal"), **settings)
    assert [item.effects(letters, [epsilon])[0] for item in scored] == approx([item.score for item in why.candidates])


@pytest.mark.parametrize(
    ("gaps", "threshold"), [([0.0, 0.5], 0.001), ([0.005, 0.09, 0.2], 0.1), ([0.12, 0.13, 0.6, 0.7], 0.15)]
)
def test_the_threshold_that_half_the_validation_interventions_meet(gaps, threshold):
    def candidate(gaps):
        before = 0.1 + np.array([[0, *gaps]])
        return Scored(TemporalScores.of(before, before), Outcomes(np.ones(before.size)))

    example = Example(Story(("It rained.", "The road was wet."), 1), frozenset({0}), 0, "")
    grid = Grid(Stories([example] * 2, 1, 0), [[candidate(gaps)], [candidate([0.8] * 9)]])
    assert grid.halving_threshold("D") == threshold


def test_fewer_covariates_are_a_random_choice():
    forward = np.array([[0.5, 0.25], [0.5, 0.5]])
    scored = Scored(TemporalScores.of(forward, forward), Outcomes(np.array([0.7, 0.2])))
    assert scored.distances("")[0] == 0.25
    assert {scored.with_covariates(1, seed).distances("")[0] for seed in range(9)} == {0, 0.5}


def test_samples_with_no_word_and_copies_of_the_event_are_left_out_aloud(write_rows, caplog):
    everything = read_examples(write_rows([{"story": ["Bo ran.", "Bo fell."], "cause_idx": [0]}]))
    file = write_rows([{"S0": ["", ".", "bo ran", "Bo sat.", "Bo sat."]}], "samples.jsonl")
    assert read_samples(file, everything) == [[["Bo sat.", "Bo sat."]]] and "3 samples" in caplog.text


@given(st.lists(st.integers(0, 2), min_size=4, max_size=4), st.frozensets(st.integers(0, 3)), st.integers(0, 9))
def test_the_grid_ranks_as_evaluate_does(scores, causes, seed):
    story = Story.of(rows()[0]["story"])
    stories = Stories([Example(story=story, causes=causes, row=0, place="")], 1, seed)
    expected = confusion(rank(story, scores, seed)[: len(causes)], causes, 4)
    assert tuple(stories.confusions(0, np.array(scores))) == expected


def test_self_bleu():
    assert self_bleu([["a b c d", "A b c d"], ["alone"]]) == approx(1)
    assert self_bleu([["a b c d", "e f g h"]]) == 0
    assert self_bleu([["a b c d e", "a b c d f"]]) == approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_a_predictor_that_never_says_none_gets_two_thirds():
    class Counting:
        def predict(self, pairs):
            return np.array([[a < b, a >= b, 0] for a, b in pairs], dtype=float)

    stories = [Story.of([f"Step {step} of {name}." for step in range(3)]) for name in "abc"]
    found = predictor_accuracy("counting", Counting(), stories, 0)
    assert (found.examples, found.accuracy) == (18, approx(2 / 3))
