"""The stages on an OpenAI-compatible server: a mock for its faults, and a real one."""

import json
import math
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from pytest import approx

from causal_cola import InputError, ModelError, Reasoner
from causal_cola.backends.hub import find_model
from causal_cola.backends.language_model import Draw, Sample
from causal_cola.backends.server import ServerEngine

KEY = "sk-not-a-real-key"


def reply(text, **chances):
    listed = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    logprobs = {"content": [{"token": text, "logprob": 0, "top_logprobs": listed}]} if chances else None
    return {"choices": [{"message": {"content": text}, "finish_reason": "stop", "logprobs": logprobs}]}


@pytest.fixture
def mock(serve, monkeypatch):
    """`answer` maps a request's body to a reply or a status."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                given = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                if given is None:
                    return
                self.send_response(given if isinstance(given, int) else 200)
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps({"error": KEY} if isinstance(given, int) else given).encode())

        return serve(Handler)

    return start


def engine(address, timeout=30, retries=0, concurrency=1):
    return ServerEngine(address, "m", timeout, retries, concurrency)


def test_requests_run_three_at_a_time_and_429s_are_retried(mock):
    together, running, peaks, refused = threading.Barrier(3, timeout=30), set(), [], set()

    def answer(body):
        if body["seed"] not in refused:
            refused.add(body["seed"])
            return 429
        running.add(body["seed"])
        together.wait()
        peaks.append(len(running))
        running.remove(body["seed"])
        return reply(f"Seed {body['seed']}.")

    samples = engine(mock(answer), retries=1, concurrency=3).sample(Draw("p", 9, 5, 1), seed=10)
    assert [sample.text for sample in samples] == [f"Seed {seed}." for seed in range(10, 19)] and max(peaks) == 3


def test_only_replies_that_keep_the_opening_are_used(mock):
    texts = ['"Ben did not fall."', "Sure! Here it is.", "", " ben did not run."]
    samples = engine(mock(lambda body: reply(texts[body["seed"]]))).sample(Draw("p", 4, 5, 1, "Ben did not"), seed=0)
    assert samples == [Sample("Ben did not fall.", True), Sample("Ben did not run.", True)]


def test_log_odds_by_hand(mock):
    replies = [reply("Yes", Yes=0.5, yes=0.1, No=0.2), reply("No", No=0.9, Well=0.01)]
    assert engine(mock(lambda _: replies.pop(0))).yes_log_odds(["a", "b"]) == approx([math.log(3), math.log(1 / 90)])


def test_faults_are_named(mock):
    release = threading.Event()
    for answer, message in [(reply(""), "only empty"), (429, "answered 429"), ({}, "did not send")]:
        with pytest.raises(ModelError, match=message):
            engine(mock(lambda _, answer=answer: answer)).sample(Draw("p", 2, 5, 1), seed=0)
    for answer, message in [(reply("Yes"), "no log-probabilities"), (reply("Hm", Hm=0.9), "yes or no")]:
        with pytest.raises(ModelError, match=message):
            engine(mock(lambda _, answer=answer: answer)).yes_log_odds(["p"])
    with pytest.raises(ModelError, match="did not answer within"):
        engine(mock(lambda _: release.wait(30) and None), timeout=0.2).sample(Draw("p", 50, 5, 1), seed=0)
    release.set()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariates.server": "http://127.0.0.1:1/v1"}, "name of its model"),
        ({"outcome": {"server": "http://me:pw@127.0.0.1:1", "model": "m"}}, "no password"),
        ({"outcome": {"server": "http://127.0.0.1:1", "model": "m", "likelihood_weight": 1}}, "must be 0"),
    ],
)
def test_settings_that_a_server_cannot_meet(settings, message):
    with pytest.raises(InputError, match=message):
        Reasoner("cola", settings=settings)


@pytest.mark.models
def test_every_stage_on_a_server_and_the_key_goes_nowhere(mock, tmp_path, caplog):
    def answer(body):
        prompt = body["messages"][0]["content"]
        if body.get("logprobs"):
            return (
                reply("Yes", Yes=0.8, No=0.2) if prompt.startswith("Ben dropped his") else reply("No", Yes=0.2, No=0.8)
            )
        opening = prompt.split('"')[-2] if "Begin with" in prompt else "Someone"
        return reply(f"{opening} paint {body['seed'] % 50} fences.")

    stage = {"server": mock(answer), "model": "m"}
    settings = {"covariates": stage, "interventions": {**stage, "codes": ["resemantic"]}, "outcome": stage}
    why = Reasoner("cola", settings=settings).explain("Ben dropped his phone. It cracked.")
    assert why.candidates[0].evidence.effect == approx(2 / (2 + math.e) - 0.5 / (0.5 + math.e))
    stored = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert stored and KEY.encode() not in stored and KEY not in why.to_json() + caplog.text


@pytest.mark.models
def test_a_real_server(free_port, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    model = str(find_model("HuggingFaceTB/SmolLM2-135M-Instruct").folder)
    program = Path(sys.executable).with_name("transformers")
    options = ["--host", "127.0.0.1", "--port", str(free_port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([program, "serve", model, *options]) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", free_port)):
                time.sleep(0.2)
            real = ServerEngine(f"http://127.0.0.1:{free_port}/v1", model, 300, 0, 2)
            samples = real.sample(Draw("What is the capital of France?", 2, 12, 0), seed=0)
            assert all("Paris" in sample.text for sample in samples) and len(samples) == 2
        finally:
            server.kill()
