import json
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from causal_cola import ModelError, Reasoner, Story
from causal_cola.evaluation import evaluate
from causal_cola.methods.replies import named_events

STORY = Story.of(["Al woke late.", "He ran 3 miles.", "He tripped.", "A dog barked.", "His knee bled."])
KEY = "sk-not-a-real-key"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("3\nEvent 4 has nothing to do with it.", [2]),
        ("3, 2\n\nBecause event 1 is too early.", [2, 1]),
        ("**Answer:** Events 2 and 3. Event 4 is idle.", [1, 2]),
        ("The second and third events cause the last event.", [1, 2]),
        ("E3 causes E5.", [2]),
        ('The event "He tripped." directly causes the last event.', [2]),
        ("Event 5 is caused by event 3.", [2]),
        ("Event 2: He ran 3 miles.\nEvent 3: He tripped.", [1, 2]),
        ("These two:\n\n1. Event 3: he fell\n2. Event 2: he ran", [2, 1]),
        ("1. He tripped.\n2. A dog barked.", [2, 3]),
        ("Of the first 4 events, event 3 is likeliest.", [2]),
        ("<think>Event 1? No.</think>Event 3", [2]),
        ("Event 2\nEvent 1: not a cause.\nEvent 3: idle.", [1]),
        ("2\n1. Event 1 is irrelevant\n2. Event 3 is irrelevant", [1]),
        ("Event 2\nEvent 3\nBoth matter, unlike event 1.", [1, 2]),
        ("Event 1 is not the cause. Event 3 is.", [2]),
        ("Events 1-3", [0, 1, 2]),
        ("Events 2 through 4 did it.", [1, 2, 3]),
        ("1 2", [0, 1]),
        ("1; 2", [0, 1]),
        ("The cause is 2.", [1]),
        ("It happened because of event 4, which is not working well.", [3]),
        ("None of them.", []),
        ("Event 5: His knee bled.", None),
        ("\n".join(f"Event {number}: {event}" for number, event in enumerate(STORY.events, 1)), None),
        ("The 2 causes are events 3 and 4.", [2, 3]),
        ("Event 9", None),
        ("I am sorry, it is hard to say.", None),
        ("", None),
    ],
)
def test_reading_a_reply(reply, expected):
    assert named_events(reply, STORY) == expected


@pytest.fixture
def chat(serve, monkeypatch):
    """A reasoner whose server plays a script: a text is a reply, a number a status, None a hang."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    release = threading.Event()

    def start(*script, **settings):
        steps, requests = list(script), []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.append({**body, "key": self.headers["Authorization"]})
                step = steps.pop(0)
                if step is None:
                    release.wait(30)
                    return
                choice = {"message": {"role": "assistant", "content": step}, "finish_reason": "stop"}
                answer = {"choices": [choice]} if isinstance(step, str) else {"error": {"message": f"bad {KEY}"}}
                self.send_response(200 if isinstance(step, str) else step)
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        return Reasoner("chat", settings={"chat": {"server": serve(Handler), "model": "m", **settings}}), requests

    yield start
    release.set()


def test_a_server_is_retried_cached_and_its_reply_kept(chat, tmp_path):
    reasoner, requests = chat(429, "Event 3, since falls cut knees.")
    why = reasoner.explain(STORY, top_k=1)
    assert reasoner.explain(STORY, top_k=1) == why
    assert (why.causes, why.reply.text, len(requests)) == ([2], "Event 3, since falls cut knees.", 2)
    assert "which 1 event(s) in the first 4 events" in requests[0]["messages"][0]["content"]
    assert requests[0]["key"] == f"Bearer {KEY}"
    assert KEY not in why.to_json()


@pytest.mark.parametrize(("step", "message"), [(401, "answered 401"), (200, "did not send"), (None, "within 0.3 s")])
def test_a_failing_server_is_one_line_without_the_key(chat, step, message):
    reasoner, _ = chat(step, retries=0, timeout=0.3 if step is None else 30)
    with pytest.raises(ModelError, match=message) as failure:
        reasoner.explain(STORY)
    assert KEY not in str(failure.value) and failure.value.__context__ is None


def test_evaluation_asks_with_and_without_k_and_counts_the_unparsable(chat, write_rows):
    reasoner, requests = chat("", "Event 3")
    result = evaluate(write_rows([{"story": STORY.events, "cause_idx": [2]}]), [reasoner])["chat"]
    assert ["which event(s)" in request["messages"][0]["content"] for request in requests] == [True, False]
    assert (result.accuracy, result.unparsed) == (1, 0)
    assert (result.without_k.accuracy, result.without_k.unparsed) == (0.75, 1)
    assert [reply.text for reply in result.replies] == ["", "Event 3"]
