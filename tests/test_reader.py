"""The reader: its windows and lessons by hand, its training on a tiny encoder, and the shipped one."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from causal_cola import InputError, ModelError, Reasoner, Story
from causal_cola.reader.folder import SHIPPED
from causal_cola.reader.layout import WINDOW_CHARACTERS, WINDOW_EVENTS, windows
from causal_cola.stages.outcome_contextual import ContextualOutcome
from causal_cola.training.labelled import Labelled, Rewrite, read_labelled, story_key
from causal_cola.training.lessons import Teacher

PHONE = ["Ben ate an apple.", "He dropped his phone on the tiles.", "A neighbour waved at him.", "The screen cracked."]


@given(st.lists(st.sampled_from([5, 40, 300, 1500]), min_size=2, max_size=80))
def test_windows_score_every_candidate_once_and_stay_small(lengths):
    events = ["x" * length for length in lengths]
    found = windows(events)
    assert [index for window in found for index in window.scored] == list(range(len(events) - 1))
    for window in found:
        assert set(window.scored) <= set(window.shown) and window.shown[-1] == len(events) - 1
        assert len(window.shown) <= WINDOW_EVENTS
        assert sum(lengths[index] for index in window.shown) <= WINDOW_CHARACTERS or len(window.scored) == 1


def test_a_long_storys_windows_all_hold_its_opening_and_its_end():
    assert [window.shown for window in windows(["Short."] * 20)] == [(*range(9), 17, 18, 19), (0, *range(9, 20))]


@pytest.mark.parametrize(("keep", "read"), [(True, ("A.", "X.", "C.", "D.")), (False, ("A.", "X.", "D."))])
def test_the_outcome_model_sees_the_story_with_one_event_replaced(keep, read):
    class Model:
        def ending_log_odds(self, passages):
            assert passages == [read]
            return np.array([np.log(3)])

    story = Story.of(["A.", "B.", "C.", "D.", "Later."], 3)
    assert ContextualOutcome(Model(), keep).score(story, 1, ["X."]).forward == approx([0.75])


def test_every_kind_of_label_is_read(write_rows):
    rows = [
        {"story": PHONE, "cause_idx": [1], "twin": 0},
        {"story": PHONE, "res_idx": 2, "ratings": [0, 3]},
        {"story_sha256": story_key(PHONE), "ratings": [[1], [0, 3, 2]]},
        {"premise": "P.", "ask-for": "cause", "hypothesis1": "A.", "hypothesis2": "B.", "label": 1},
        {"premise": "P.", "ask-for": "effect", "hypothesis1": "A.", "hypothesis2": "B.", "label": 0},
    ]
    found = read_labelled(write_rows(rows), {story_key(PHONE): tuple(PHONE)})
    assert [(story.events[-1], story.strengths) for story in found] == [
        (PHONE[3], (0, 1, 0)),
        (PHONE[2], (0.02, 0.9)),
        (PHONE[1], (0.12,)),
        (PHONE[3], (0.02, 0.9, 0.45)),
        ("P.", (0, 1)),
        ("A.", (1,)),
        ("B.", (0,)),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"story": PHONE}, "no label"),
        ({"story": PHONE, "ratings": [0, 3]}, "do not fit"),
        ({"story": PHONE, "ratings": [0, 4, 0]}, "0 to 3"),
        ({"story_sha256": "ab", "ratings": [1]}, "--texts"),
        ({"premise": "P.", "hypothesis1": "A."}, "needs"),
    ],
)
def test_a_bad_label_names_its_line(write_rows, row, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read_labelled(write_rows([row]), {})


def test_only_undoing_the_cause_makes_the_ending_unlikely():
    story, reworded = Labelled(tuple(PHONE), (0, 1, 0)), "His phone hit the floor."
    # With no stories to borrow an idle event from, a lesson of four events has each in its own place.
    teacher = Teacher([], {PHONE[1]: Rewrite(reworded, "He caught his phone.")}, seed=0)
    lessons = [lesson for _ in range(300) for lesson in teacher.lessons(story) if lesson.strengths is None]
    whole = [lesson for lesson in lessons if len(lesson.events) == 4]
    assert {lesson.chance for lesson in whole if lesson.events[1] not in (PHONE[1], reworded)} == {0}
    assert {lesson.chance for lesson in whole if lesson.events[1] == reworded} == {1}
    assert {lesson.chance for lesson in whole if lesson.events[0] != PHONE[0] or lesson.events[2] != PHONE[2]} == {1}


def marked(word, count=24):
    """Stories whose cause is whichever event has `word`."""
    events = ["Someone saw a fox.", "Someone saw a boat.", "Someone saw a lamp."]
    orders = [events[turn % 3 :] + events[: turn % 3] for turn in range(count)]
    return [{"story": [*order, "It ended."], "cause_idx": [order.index(f"Someone saw a {word}.")]} for order in orders]


def best(folder):
    why = Reasoner("reader", settings={"reader.model": str(folder)}).explain(marked("fox")[1]["story"])
    return why.ranking[0].text


SCHEDULE = ["--epochs", 12, "--batch-tokens", 200, "--learning-rate", 0.005]


@pytest.mark.models
def test_a_reader_learns_and_can_be_trained_further(cola, write_rows, tiny_bert):
    run = cola("train", "reader", write_rows(marked("fox")), "-o", "first", "--model", tiny_bert, *SCHEDULE)
    assert run.status == 0, run.err
    assert "fox" in best("first")
    cola("train", "reader", write_rows(marked("lamp")), "-o", "second", "--model", "first", *SCHEDULE)
    assert "lamp" in best("second") and "fox" in best("first")
    assert "finished" in cola("train", "reader", write_rows(marked("fox")), "-o", "first").err


@pytest.mark.models
def test_an_interrupted_reader_resumes_to_the_same_weights(cola, write_rows, tiny_bert, tmp_path):
    train = ["train", "reader", write_rows(marked("fox")), "--model", tiny_bert, "--max-steps", 5, "--epochs", 6]
    cola(*train, "-o", "whole", "--checkpoint-every", 3)
    shutil.copytree("whole/checkpoints/checkpoint-3", "cut/checkpoints/checkpoint-3")
    begun = json.loads((tmp_path / "whole" / "training.json").read_text())
    del begun["results"]
    (tmp_path / "cut" / "training.json").write_text(json.dumps(begun))
    assert cola(*train, "-o", "cut", "--resume").status == 0
    cut, whole = ((tmp_path / name / "heads.safetensors").read_bytes() for name in ("cut", "whole"))
    assert cut == whole


@pytest.mark.models
def test_two_processes_train_one_reader(write_rows, tiny_bert, tmp_path, free_port, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    launch = ["torch.distributed.run", "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", free_port]
    train = ["causal_cola", "train", "reader", write_rows(marked("boat")), "-o", tmp_path / "m", "--model", tiny_bert]
    command = map(str, [sys.executable, "-m", *launch, "-m", *train, *SCHEDULE])
    done = subprocess.run(list(command), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "m" / "training.json").read_text())["processes"] == 2
    assert "boat" in best(tmp_path / "m")


@pytest.mark.models
def test_the_int8_reader_agrees_with_the_network_that_was_trained():
    import torch

    from causal_cola.backends.tokens import PlainTokenizer
    from causal_cola.reader.layout import passage
    from causal_cola.training.reader_network import ReaderNetwork

    model = Reasoner("reader").implementation.model
    with torch.no_grad():
        network = ReaderNetwork(model.files.base, model.files)
        causes, ending = network.read([passage(PHONE, PlainTokenizer(model.files.base.folder))])[0]
    assert model.cause_scores([Story.of(PHONE)])[0].content == approx(causes.numpy(), abs=0.5)
    assert model.ending_log_odds([tuple(PHONE)])[0] == approx(float(ending), abs=0.5)
    assert causes.argmax() == 1 and causes.max() - causes.min() > 3


@pytest.mark.models
def test_it_finds_a_cause_far_back_and_a_batch_changes_nothing():
    long = [*PHONE[:2], *(f"Song number {number} played on the radio." for number in range(40)), PHONE[3]]
    stories = [long, PHONE, [PHONE[2], PHONE[0], PHONE[1], PHONE[3]]]
    reasoner = Reasoner("reader", cache=False)
    together = reasoner.explain_many(stories)
    assert together == [reasoner.explain(story) for story in stories]
    assert [why.ranking[0].text for why in together] == [PHONE[1]] * 3
    assert len(together[0].candidates) == 42


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("reader.json", '{"version": 2}', "upgrade"), ("reader.json", "[", "damaged"), ("heads.safetensors", "", "heads")],
)
def test_a_damaged_reader_is_refused(tmp_path, name, content, message):
    shutil.copytree(SHIPPED, tmp_path / "reader")
    (tmp_path / "reader" / name).write_text(content)
    with pytest.raises(ModelError, match=message):
        Reasoner("reader", settings={"reader.model": str(tmp_path / "reader")}).explain(PHONE)
