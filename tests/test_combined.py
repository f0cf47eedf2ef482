"""The default method: its arithmetic by hand, and its answers on the real models."""

import json

import numpy as np
import pytest
from pytest import approx

from causal_cola import Explanation, InputError, Reasoner, Settings
from causal_cola.evaluation import evaluate, metrics
from causal_cola.methods.base import Assessment
from causal_cola.methods.calibration import SHIPPED, Calibration, Signals, Weights, load_calibration
from causal_cola.methods.combined import Combined
from causal_cola.reader.model import CauseScores
from causal_cola.training.calibration import fit_weights

WEIGHTS = Weights(reader=1, reader_lead=0.5, effect=2, nearness=1, opening=0.25, baseline=-1)
KITCHEN = [
    "Omar put a pizza in the oven.",
    "His sister hung up her coat.",
    "He fell asleep on the sofa for two hours.",
    "A bus went past outside.",
    "The neighbours were mowing their lawn.",
    "The cat sat on the windowsill.",
    "The pizza was burnt black.",
]


def test_the_contributions_by_hand():
    signals = Signals.of(CauseScores(np.array([1.0, -3.0]), np.zeros(2)), [0.5, 0.0])
    found = Calibration(reader="r", fitted_on=[], weights=WEIGHTS).assess(signals)
    assert [dict(parts) for parts in found.contributions] == [
        {"reader": 1, "effect": 1, "distance": 0.75, "baseline": -1},
        {"reader": -5, "effect": 0, "distance": 1, "baseline": -1},
    ]
    assert (found.scores, found.count) == ([1.75, -5], 1)
    assert found.probabilities == approx([0.85195, 0.00669], abs=1e-5)


def test_the_fit_recovers_planted_weights_and_never_turns_the_effect_round():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.normal(size=(20_000, 5)), np.ones(20_000)])
    labels = rng.random(20_000) < 1 / (1 + np.exp(-table @ [1, 0.5, -0.2, -1, 0, -2]))
    assert fit_weights(table, labels) == approx([1, 0.5, 0, -1, 0, -2], abs=0.08)


def test_calibration_error_by_hand():
    # The top bin expects 1.9 causes and has 1; the 0.2 bin expects 0.45 and has 1.
    error = metrics.calibration_error([[0.9, 0.2], [1.0, 0.25]], [{0}, {1}], np.ones((1, 2)))
    assert error == approx([(0.9 + 0.55) / 4])


def test_twins_count_only_when_right_both_ways(write_rows):
    scores = {"a": [0, 2, 1], "b": [9, 1, 2], "c": [0, 2, 1], "d": [0, 2, 1], "e": [0, 1, 1], "f": [0, 1, 2]}

    class Listed:
        name = "listed"

        def assess(self, story, top_k):
            return Assessment(scores[story.events[0]])

    rows = [
        {"twin": at // 2, "story": [name, "X.", "Y.", "Z."], "cause_idx": [1 + at % 2]}
        for at, name in enumerate(scores)
    ]
    found = evaluate(write_rows(rows), Listed())
    assert (found["listed"].twins.pairs, found["listed"].twins.both_ways) == (3, approx(1 / 3))
    assert found["recency"].twins.both_ways == 0


@pytest.mark.parametrize(
    ("arguments", "method"),
    [
        ({}, "combined"),
        ({"settings": {"matching.epsilon": 0.1, "normalizations": "SQ"}}, "combined"),
        ({"settings": {"outcome.kind": "temporal", "normalizations": "E"}}, "cola"),
        ({"settings": {"decision.min_effect": 0.02}}, "cola"),
        ({"stages": {"temporal": object()}}, "cola"),
    ],
)
def test_what_only_cola_reads_still_selects_it(arguments, method):
    assert Reasoner(**arguments).method == method


def test_a_methods_own_defaults_yield_to_the_users(tmp_path):
    (tmp_path / "mine.toml").write_text("[matching]\nnearest = 10")
    reasoners = [Reasoner(), Reasoner("cola"), Reasoner(preset=tmp_path / "mine.toml"), Reasoner(preset=Settings())]
    assert [reasoner.settings.matching.nearest for reasoner in reasoners] == [4, 10, 10, 4]


@pytest.mark.parametrize(
    ("content", "message"), [("[", "JSON"), ("{}", "not a calibration"), ('{"version": 2, "weights": 1}', "upgrade")]
)
def test_a_bad_calibration_is_refused(tmp_path, content, message):
    (tmp_path / "c.json").write_text(content)
    with pytest.raises(InputError, match=message):
        load_calibration(str(tmp_path / "c.json"))


@pytest.mark.models
def test_the_default_weighs_its_shortlist_and_the_parts_add_up():
    reasoner = Reasoner()
    why = reasoner.explain(KITCHEN)
    assert (why.method, why.ranking[0].index, why.warnings) == ("combined", 2, [])
    assert 2 in why.causes and Explanation.from_json(why.to_json()) == why
    assert sum(candidate.evidence is not None for candidate in why.candidates) == 4
    assert "4 of the 6" in " ".join(str(why).split()) and "4 of the 6" in why.to_html()
    five = reasoner.explain(KITCHEN, top_k=5)
    assert all(five.candidates[index].evidence for index in five.causes)
    assert [item.score for item in five.candidates] == [item.score for item in why.candidates]
    weight = json.loads(SHIPPED.read_text())["weights"]["effect"]
    for candidate in why.candidates:
        assert sum(dict(candidate.contributions).values()) == approx(candidate.score)
        assert candidate.contributions.effect == approx(
            weight * (candidate.evidence.effect if candidate.evidence else 0)
        )
        assert (candidate.index in why.causes) == (candidate.probability > 0.5)
    idle = reasoner.explain([KITCHEN[1], KITCHEN[3], KITCHEN[5], "My tax refund arrived."])
    assert idle.causes == [] and "No clear cause." in str(idle)


@pytest.mark.models
def test_calibrating_uses_only_the_validation_rows(cola, write_rows, tmp_path, monkeypatch):
    seen = []

    def gather(self, story):
        seen.append(story.outcome)
        content = np.array([float("cause" in event) for event in story.candidates])
        return Signals.of(CauseScores(content, 0 * content), [0, 0]), [None, None]

    monkeypatch.setattr(Combined, "gather", gather)
    rows = [
        {"story": [*["A cause.", "Idle."][:: 1 - 2 * (n % 2)], f"End {n}."], "cause_idx": [n % 2]} for n in range(40)
    ]
    (tmp_path / "split.json").write_text(json.dumps({"valid": list(range(30)), "test": list(range(30, 40))}))
    run = cola("train", "calibration", write_rows(rows), "--split", "split.json")
    assert run.status == 0, run.err
    assert seen == [f"End {n}." for n in range(30)] and "cross-validated" in run.out
    fitted = load_calibration("calibration.json")[0]
    assert fitted.fitted_on == ["rows.jsonl (valid)"] and fitted.weights.reader > 1
    assert "exists" in cola("train", "calibration", write_rows(rows)).err

    (tmp_path / "other.json").write_text(fitted.model_copy(update={"reader": "another"}).model_dump_json())
    why = Reasoner(settings={"combined.calibration": "other.json"}).explain(rows[0]["story"])
    assert "another reader" in why.warnings[0]
