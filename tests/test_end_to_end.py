"""The paper's method on the demo story, with the real models."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from causal_cola import Explanation, Reasoner
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.sentence_encoder import SentenceEncoder

pytestmark = pytest.mark.models

DEMO = Path(__file__).parent.parent / "examples" / "garden.txt"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    command = [sys.executable, "-m", "causal_cola", "explain", DEMO, "--method", "cola", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "COLA_CACHE_DIR": str(cache)})
    assert done.returncode == 0, done.stderr
    return Explanation.from_json(done.stdout), cache


def test_the_drought_is_the_cause_and_the_evidence_adds_up(demo):
    why, _ = demo
    assert (why.causes, why.warnings) == ([2], [])
    for candidate in why.candidates:
        evidence = candidate.evidence
        assert 25 <= len(set(evidence.covariates)) <= 50
        assert 20 <= len({item.text for item in evidence.interventions} - {candidate.text}) <= 50
        assert {"negation", "resemantic", "lexical"} <= {item.kind for item in evidence.interventions}
        assert (
            evidence.matched == sorted(evidence.interventions, key=lambda item: item.distance)[: len(evidence.matched)]
        )
        assert candidate.score == evidence.effect
        assert evidence.effect == approx(evidence.outcome - np.mean([item.outcome for item in evidence.matched]))


def test_the_answer_is_the_same_with_no_cache_and_after_other_work(demo):
    reasoner = Reasoner("cola", cache=False)
    state = reasoner.explain(["Emma was hungry.", "She typed {0} [MASK] </s> <mask>."])
    assert "Emma was not hungry." in [item.text for item in state.candidates[0].evidence.interventions]
    assert json.loads(reasoner.explain(DEMO.read_text()).to_json()) == json.loads(demo[0].to_json())


def test_a_tighter_match_runs_no_model_and_needs_no_network(demo, monkeypatch):
    def fail(*_, **__):
        raise AssertionError("a model ran, or the network was used")

    for owner in (Int8Engine, SentenceEncoder):
        monkeypatch.setattr(owner, "_model", property(fail))
    monkeypatch.setattr("socket.socket.connect", fail)
    why = Reasoner("cola", cache=demo[1], settings={"matching.nearest": 2}).explain(DEMO.read_text())
    assert [len(candidate.evidence.matched) for candidate in why.candidates] == [2] * 4
