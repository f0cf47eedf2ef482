"""A real server on loopback, with a method that waits until it is let go."""

import http.client
import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn

from causal_cola import Assessment, Explanation, Reasoner
from causal_cola.progress import track
from causal_cola.web.app import create_app

STORY = "Al left the tap on. A bird sang. The bath overflowed."
QUEUE = 20


class Gated:
    name = "gated"

    def __init__(self):
        self.gate, self.started = threading.Event(), threading.Event()

    def assess(self, story, top_k):
        for _ in track(range(2), "Effects"):
            self.started.set()
            assert self.gate.wait(60)
        if "crash" in story.outcome:
            raise RuntimeError("/secret/path")
        chances = [0.9 if "tap" in event else 0.1 for event in story.candidates]
        return Assessment(chances, probabilities=chances)


class Server:
    def __init__(self, port, method):
        self.port, self.method = port, method

    def __call__(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            "GET" if body is None else "POST", path, data, {"Content-Type": "application/json", **headers}
        )
        with connection.getresponse() as response:
            text = response.read().decode()
        connection.close()
        return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text


@pytest.fixture
def ask():
    method = Gated()
    server = uvicorn.Server(uvicorn.Config(create_app(Reasoner(method), QUEUE), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield Server(listener.getsockname()[1], method)
        method.gate.set()
        server.should_exit = True
        thread.join()


def test_twenty_clients_at_once_each_get_their_own_answer(ask):
    ask.method.gate.set()
    stories = [[*["Idle."] * number, "The tap ran.", "It flooded."] for number in range(QUEUE)]
    with ThreadPoolExecutor(QUEUE) as pool:
        answers = list(pool.map(lambda story: ask("/api/explain", {"story": story}), stories))
    assert [(status, why["causes"]) for status, why in answers] == [(200, [number]) for number in range(QUEUE)]
    assert Explanation.from_json(json.dumps(answers[3][1])).events == stories[3]


def test_it_answers_while_it_computes_and_refuses_past_its_queue(ask):
    jobs = [ask("/api/jobs", {"story": STORY})[1]["id"] for _ in range(QUEUE)]
    assert ask.method.started.wait(60)
    assert ask("/api/jobs", {"story": STORY})[0] == ask("/api/explain", {"story": STORY})[0] == 503
    first, last = ask(f"/api/jobs/{jobs[0]}")[1], ask(f"/api/jobs/{jobs[-1]}")[1]
    assert (first["state"], first["progress"]) == ("running", {"stage": "Effects", "done": 0, "total": 2})
    assert (last["state"], last["ahead"]) == ("waiting", QUEUE - 1)
    assert ask(f"/api/jobs/{jobs[0]}/report")[0] == 409 and ask("/api/jobs/unknown")[0] == 404
    ask.method.gate.set()
    while ask(f"/api/jobs/{jobs[-1]}")[1]["state"] in ("waiting", "running"):
        time.sleep(0.01)
    assert "Likeliest cause: event 1." in ask(f"/api/jobs/{jobs[-1]}/report")[1]


def test_bad_requests_get_a_reason(ask):
    ask.method.gate.set()
    for body, headers, status, reason in [
        ({"story": STORY}, {"Host": "rebound.example"}, 400, "Host"),
        ({"story": STORY}, {"Origin": "http://127.0.0.1:1"}, 403, "other sites"),
        ({"story": STORY}, {"Origin": "null"}, 403, "other sites"),
        ({"story": "x" * 65_000}, {}, 413, "64,000"),
        (iter([b"x" * 65_000]), {}, 413, "64,000"),
        ({"story": STORY, "method": "chat"}, {}, 422, "method"),
        ({"story": STORY, "settings": {"reader.model": "elsewhere"}}, {}, 422, "settings"),
        ({"story": STORY, "target": 3}, {}, 422, "out of range"),
        ({"story": STORY, "target": True}, {}, 422, "target"),
        ({"story": "/etc/hostname"}, {}, 422, "one event"),
        ({"story": ["\ud800 a", "b"]}, {}, 422, ""),
        ({"story": STORY, "what_ifs": [{"index": 0, "text": "No."}]}, {}, 422, "no outcome model"),
        ("{broken", {}, 422, "JSON"),
        ({"story": "It ran. A crash."}, {}, 500, "log says why"),
    ]:
        found, answer = ask("/api/explain", body, **headers)
        assert found == status and reason in answer["detail"] and "secret" not in answer["detail"], answer
    assert ask("/api/explain", {"story": STORY}, Origin=f"http://127.0.0.1:{ask.port}")[0] == 200
    assert "/api/explain" in ask("/openapi.json")[1]["paths"]


def test_a_taken_port_is_one_line(cola):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cola("serve", "--port", taken.getsockname()[1]).err


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(ask):
    from playwright.sync_api import expect, sync_playwright

    hostile = "<img src=x onerror=document.title=1> sang."
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        page.goto(f"http://127.0.0.1:{ask.port}")
        page.fill("#story", "Just one event.")
        expect(page.get_by_role("alert")).to_contain_text("one event")
        page.fill("#story", f"- Al left the tap on.\n- {hostile}\n- The bath overflowed.\n- Al mopped up.")
        page.get_by_label("3. The bath overflowed.").check()
        page.get_by_role("button", name="Explain").click()
        expect(page.get_by_role("status")).to_contain_text("Trying each event")
        ask.method.gate.set()
        report = page.frame_locator("#report")
        expect(report.locator("h1")).to_have_text("The bath overflowed.")
        expect(report.locator(".event.cause")).to_contain_text("Al left the tap on.")
        expect(report.locator(".story")).to_contain_text(hostile)
        assert page.locator("img").count() == report.locator("img").count() == 0
