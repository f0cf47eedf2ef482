import json
from collections import Counter

import numpy as np
import pytest
from pytest import approx

from causal_cola import InputError
from causal_cola.backends.cache import Cache
from causal_cola.backends.runtime import Runtime
from causal_cola.stages.assembly import temporal_predictor
from causal_cola.training.pairs import AFTER, BEFORE, NONE, build_pairs, read_pairs
from causal_cola.training.temporal import TemporalTraining, train_temporal

STORIES = [[f"Pat{number} woke up.", f"Pat{number} ate lunch.", f"Pat{number} fell asleep."] for number in range(300)]


def test_pairs_follow_section_5_and_no_story_crosses_a_split():
    data = build_pairs([*STORIES, [event.lower() for event in STORIES[0]]], seed=0, epochs=2)
    place = {event.lower(): (number, at) for number, story in enumerate(STORIES) for at, event in enumerate(story)}
    stories = {}
    for name, rows in data.splits.items():
        assert len(set(Counter(rows[:, 2]).values())) == 1
        for first, second, label in rows:
            (story, at), (other, other_at) = (place[data.sentences[index].lower()] for index in (first, second))
            assert label == (NONE if story != other else {1: BEFORE, -1: AFTER}[other_at - at])
            stories.setdefault(name, set()).update([story, other])
    assert [len(part) for part in stories.values()] == [294, 3, 3]
    assert len(set.union(*stories.values())) == 300


def test_the_official_csv_and_json_lines_give_the_same_pairs(write_rows):
    table = ["storyid,storytitle,sentence1,sentence2,sentence3", *(f"id,A day,{','.join(story)}" for story in STORIES)]
    lines = [{"story": story} for story in STORIES]
    assert read_pairs(write_rows(table, "roc.csv"), 0).fingerprint() == read_pairs(write_rows(lines), 0).fingerprint()


def test_the_authors_pair_format_keeps_mirror_images_together(write_rows):
    rows = [{"e0": a, "e1": b, "label": "before"} for a, b, _ in STORIES]
    rows += [{"e0": row["e1"], "e1": row["e0"], "label": "After"} for row in rows]
    data = read_pairs(write_rows(rows), 0)
    assert all(set(split[:, 0]) == set(split[:, 1]) for split in data.splits.values())
    with pytest.raises(InputError, match="line 2: the label"):
        read_pairs(
            write_rows([{"e0": "A.", "e1": "B.", "label": "[none]"}, {"e0": "A.", "e1": "B.", "label": "during"}]), 0
        )


def test_a_folder_with_anything_in_it_is_left_alone(cola, write_rows, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("keep")
    for extra in ([], ["--resume"]):
        assert "not empty" in cola("train", "temporal", write_rows(STORIES), "-o", "mine", *extra).err
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes.txt"]


def load(folder):
    return temporal_predictor(str(folder), Runtime(Cache(), device="cpu"))


PAIRS = [("Pat150 woke up.", "Pat150 ate lunch."), ("Pat150 ate lunch.", "Pat150 woke up.")]


@pytest.mark.models
@pytest.mark.parametrize("kind", [["--kind", "fast"], ["--tune-encoder"], ["--kind", "masked"]])
def test_each_kind_learns_the_order_and_loads_as_a_predictor(cola, write_rows, tiny_bert, kind):
    schedule = ["--epochs", 5, "--batch-size", 32, "--learning-rate", 0.003]
    run = cola("train", "temporal", write_rows(STORIES), "-o", "model", "--model", tiny_bert, *schedule, *kind)
    assert run.status == 0, run.err
    assert run.out.startswith("valid: ")
    before, after = load("model").predict(PAIRS)
    assert before[BEFORE] > before[AFTER] and after[AFTER] > after[BEFORE]
    assert before.sum() == approx(1, abs=0.05)
    assert "finished" in cola("train", "temporal", write_rows(STORIES), "-o", "model", "--resume").err


@pytest.mark.models
@pytest.mark.parametrize("kind", ["fast", "masked"])
def test_an_interrupted_run_resumes_to_the_same_model(write_rows, tiny_bert, tmp_path, monkeypatch, kind):
    from transformers import Trainer

    stories = write_rows(STORIES)
    options = TemporalTraining(kind=kind, model=str(tiny_bert), batch_size=16, max_steps=12, learning_rate=0.003)
    train_temporal(stories, tmp_path / "whole", options, checkpoint_every=5)

    step, steps = Trainer.training_step, []

    def fail_once(self, *arguments, **named):
        steps.append(self.state.global_step)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return step(self, *arguments, **named)

    monkeypatch.setattr(Trainer, "training_step", fail_once)
    with pytest.raises(KeyboardInterrupt):
        train_temporal(stories, tmp_path / "cut", options, checkpoint_every=5)
    with pytest.raises(InputError, match="--resume"):
        train_temporal(stories, tmp_path / "cut", options)
    with pytest.raises(InputError, match="another data"):
        train_temporal(write_rows(STORIES[1:], "other.jsonl"), tmp_path / "cut", options, resume=True)
    train_temporal(stories, tmp_path / "cut", options, resume=True, checkpoint_every=5)
    assert steps[8:] == list(range(5, 12))
    assert load(tmp_path / "cut").predict(PAIRS) == approx(load(tmp_path / "whole").predict(PAIRS), abs=1e-5)
    assert json.loads((tmp_path / "cut" / "training.json").read_text())["results"]["steps"] == 12


@pytest.mark.models
def test_the_numpy_head_agrees_with_the_one_that_is_trained():
    import torch
    from safetensors.torch import load_file

    from causal_cola.stages.temporal_fast import HEAD_FILE, SHIPPED
    from causal_cola.training.fast import PairHead

    predictor = load("temporal-fast")
    tokens = [predictor.encoder.tokenizer.ids(text) for text in ("Bo saw the dog and the cat.", "The dog bit Bo.")]
    vectors = predictor.encoder.encode(tokens)
    head = PairHead(30522, 384).eval()
    head.load_state_dict(load_file(SHIPPED / HEAD_FILE))
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in tokens], batch_first=True)[None]
    expected = head(ids, ids > 0, torch.from_numpy(vectors)[None]).detach().numpy()
    assert predictor.logits(tokens, vectors, np.array([[0, 1]])) == approx(expected, abs=1e-3)
