import hashlib
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from pytest import approx

from causal_cola import Assessment
from causal_cola.evaluation import copes, evaluate
from causal_cola.methods.position import Position
from causal_cola.reading.datasets import read_examples, read_split

# In the first three stories the cause comes first; in the others, last.
ROWS = [
    {
        "story": [f"Tale {number} began.", "Al ran.", "Bo fell.", "Cy hid."],
        "cause_idx": [0 if number < 3 else 2],
        "res_idx": 3,
    }
    for number in range(6)
]
SPLIT = {"valid": [0, 1, 2], "test": [3, 4, 5]}


def by_method(run):
    return {result["method"]: result for result in run.json["results"]}


@pytest.fixture
def run(cola, write_rows):
    def run(*extra, rows=ROWS, split=SPLIT):
        files = [write_rows(rows), *(["--split", write_rows([split], "split.json")] if split else [])]
        return cola("evaluate", *files, "-m", "recency", "--format", "json", *extra)

    return run


def test_position_is_fitted_on_validation_only(run):
    valid, test = by_method(run()), by_method(run("--on", "test"))
    assert list(test) == ["random", "recency", "position"]
    assert (valid["position"]["accuracy"], test["position"]["accuracy"]) == approx((1, 1 / 3))
    assert test["recency"]["vs_position"] == {
        "accuracy": approx(2 / 3),
        "interval": approx([2 / 3] * 2),
        "p_value": 0.25,
    }


@pytest.mark.parametrize(
    ("rows", "split", "message"),
    [
        ([ROWS[0], "", "{oops"], None, "line 3: not valid JSON"),
        ([ROWS[0], {**ROWS[0], "cause_idx": [3]}], None, "line 2: cause_idx 3 is out of range"),
        ([{**ROWS[0], "cause_idx": [-1]}], None, "out of range"),
        ([{**ROWS[0], "cause_idx": [True]}], None, "out of range"),
        ([{**ROWS[0], "res_idx": 4}], None, "line 1: target 4 is out of range"),
        ([{**ROWS[0], "cause_idx": ""}], None, 'no "cause_idx"'),
        ([{"story": ROWS[0]["story"]}], None, 'no "cause_idx"'),
        (ROWS, {"valid": [0, 1], "test": [1]}, "must not overlap"),
        (ROWS, {"valid": [0, 0], "test": [1]}, "twice"),
        (ROWS, {"valid": [0], "test": [6]}, "out of range"),
        (ROWS, {"valid": [0]}, "no rows for 'test'"),
    ],
)
def test_bad_data_is_refused(run, rows, split, message):
    refused = run(rows=rows, split=split)
    assert refused.status == 2 and message in refused.err and refused.err.count("\n") == 1


def test_a_story_in_both_splits_is_warned_of(run):
    found = run(rows=[*ROWS[:5], {**ROWS[0], "cause_idx": []}])
    assert "0=5" in found.err and "0=5" in found.json["warnings"][0]


def test_labels_from_a_spreadsheet(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Story;Cause idx\nAl ran. Bo fell. Cy hid.;0, 1\nAl ran. Bo fell.;[]\nAl ran. Bo sat.;0.0\n"
    )
    assert [example.causes for example in read_examples(tmp_path / "a.csv")] == [{0, 1}, set(), {0}]


def test_another_systems_scores(run, write_rows):
    perfect = [{"scores": [int(index in row["cause_idx"]) for index in range(3)]} for row in ROWS]
    named = [{**row, "row": number, "causes": []} for number, row in enumerate(perfect)][:2:-1]
    files = ["--scores", write_rows(perfect, "whole.jsonl"), "--scores", write_rows(named, "position.jsonl")]
    results = by_method(run("--on", "test", *files))
    assert (results["whole"]["accuracy"], results["whole"]["without_k"]) == (1, None)
    assert (results["position (2)"]["f1"], results["position (2)"]["without_k"]["f1"]) == (1, 0)
    assert 'give each a "row"' in run("--scores", write_rows(perfect[:3], "few.jsonl")).err
    assert "3 finite numbers" in run("--scores", write_rows([{"scores": [1, 2, float("nan")]}] * 6, "nan.jsonl")).err


def test_scores_reach_the_right_story_and_event_or_are_refused(run, write_rows):
    def scored(records, rows=ROWS):
        return run("--scores", write_rows(records, "mine.jsonl"), rows=rows, split=None)

    best_first = [
        {"id": number, "candidates": [{"index": index % 3, "score": -index} for index in range(cause, cause + 3)]}
        for number, (cause,) in enumerate(row["cause_idx"] for row in ROWS)
    ]
    with_ids = [{**row, "id": number} for number, row in enumerate(ROWS)]
    assert by_method(scored(best_first[::-1], with_ids))["mine"]["accuracy"] == 1
    assert "row for row" in scored(best_first[::-1]).err
    assert "not the one in row 1" in scored([{**ROWS[0], "row": 1, "scores": [1, 0, 0]}]).err
    twins = [{**ROWS[0], "scores": [1, 0, 0]}, {**ROWS[0], "cause_idx": [1], "scores": [0, 1, 0]}]
    assert by_method(scored(twins, twins))["mine"]["accuracy"] == 1
    told_k = [{**row, "causes": [0], "settings": {"top_k": 1}} for row in twins]
    assert by_method(scored(told_k, twins))["mine"]["without_k"] is None


def test_a_method_named_like_a_baseline_is_kept(write_rows):
    assert evaluate(write_rows(ROWS[:3]), Position((0, 0, 1)))["position (2)"].accuracy == 1


def test_batch_output_scores_as_the_method_itself_does(run, cola, write_rows):
    cola("batch", write_rows(ROWS[::-1], "reversed.jsonl"), "-o", "mine.jsonl", "-m", "random")
    results = by_method(run("--on", "all", "--scores", "mine.jsonl"))
    for field in ("accuracy", "content_auc", "intervals", "without_k"):
        assert results["mine"][field] == results["random"][field]


@pytest.mark.parametrize(
    ("form", "expected"), [("markdown", r"| a\_b\|c\&d |"), ("latex", r"a\_b\textbar{}c\&d &"), ("table", "a_b|c&d")]
)
def test_tables_keep_names_as_text(run, write_rows, form, expected):
    table = run("--scores", write_rows([{"scores": [0, 0, 1]}] * 6, "a_b|c&d.jsonl"), "--format", form).out
    assert expected in table and "100.00 (100.0, 100.0)" in table


class Rain:
    name = "rain"

    def assess(self, story, top_k):
        return Assessment([float(story.events == ("It rained.", "The road was wet."))])


def test_copa_scores_each_answer_in_its_own_story(tmp_path):
    (tmp_path / "copa.xml").write_text(
        '<copa-corpus><item id="1" asks-for="cause" most-plausible-alternative="2">'
        "<p>The road was wet.</p><a1>A bird sang.</a1><a2>It rained.</a2></item>"
        '<item id="2" asks-for="effect" most-plausible-alternative="1">'
        "<p>It rained.</p><a1>The road was wet.</a1><a2>A bird sang.</a2></item></copa-corpus>"
    )
    found = evaluate(tmp_path / "copa.xml", [Rain()])
    assert (found["rain"].accuracy, found["rain"].content_auc, found["recency"].accuracy) == (1, 1, 0.5)


def test_copes_by_name_is_downloaded_checked_and_kept(cola, serve, write_rows, tmp_path, monkeypatch):
    files = [write_rows(ROWS, "COPES.json"), write_rows([SPLIT], "split_idx_42.json")]
    monkeypatch.setenv("COLA_COPES_URL", serve(partial(SimpleHTTPRequestHandler, directory=tmp_path)))
    arguments = ["evaluate", "copes", "-m", "recency", "--format", "json"]
    assert "checksum" in cola(*arguments).err
    assert not list(tmp_path.glob("cache/**/COPES.json"))

    monkeypatch.setattr(
        copes, "CHECKSUMS", {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    )
    assert cola(*arguments).json["data"]["stories"] == 3
    files[0].unlink()
    assert cola(*arguments).json["data"]["split"] == "valid"
    next(tmp_path.glob("cache/**/COPES.json")).write_text("damaged")
    assert "404" in cola(*arguments).err


def test_the_real_copes(cola, serve, shared_data, monkeypatch):
    monkeypatch.setenv("COLA_COPES_URL", serve(partial(SimpleHTTPRequestHandler, directory=shared_data / "copes")))
    results = by_method(cola("evaluate", "copes", "--on", "test", "-m", "recency", "--format", "json"))
    figures = [results["recency"][name] for name in ("accuracy", "f1", "macro_f1")]
    assert figures == approx([0.7588, 0.6540, 0.7345], abs=5e-5)
    assert results["recency"]["without_k"]["accuracy"] == approx(0.7485, abs=5e-5)
    assert results["position"]["accuracy"] == approx(0.7676, abs=5e-5)
    data = json.loads(evaluate("copes", on="all").to_json())["data"]
    assert list(data["stories_by_cause_count"].values()) == [12, 192, 124, 12]
    assert list(data["causes_by_position"].values()) == [79, 40, 127, 230]


def test_the_shipped_prior_is_the_one_fitted_on_copes_validation(shared_data):
    examples = read_examples(shared_data / "copes" / "COPES.json")
    valid = read_split(shared_data / "copes" / "split_idx_42.json", examples)["valid"]
    assert Position.fit((example.story, example.causes) for example in valid) == Position()


@pytest.mark.parametrize(("file", "stories"), [("copa/copa-dev.xml", 500), ("narratives/dev.jsonl", 120)])
def test_the_other_real_data_sets_load(shared_data, file, stories):
    found = evaluate(shared_data / file)
    assert (found.data.stories, found["recency"].content_auc) == (stories, approx(0.5))
