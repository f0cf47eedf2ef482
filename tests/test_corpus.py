"""Batches beyond one plain file on one core: folders, Parquet, a killed process, a full disk and Ray."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from causal_cola import Assessment, Explanation, Reasoner
from causal_cola.batch import run_batch
from causal_cola.batch.parquet import write_parquet

STORIES = [{"story": [f"Al lost {number} keys.", "A bird sang.", "He was locked out."]} for number in range(3000)]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_a_folder_is_one_story_a_file_in_natural_order(cola, tmp_path):
    (tmp_path / "in" / "more").mkdir(parents=True)
    for name, content in {
        "10.TXT": b"\xef\xbb\xbfAl ran.\r\nHe fell.\r\n",
        "2.md": b"# Title\n- Bo sat.\n- She slept.",
        "more/old.txt": "Caf\u00e9 shut. We left.".encode("cp1252"),
        ".DS_Store": b"\0",
        "scan.pdf": b"%PDF",
    }.items():
        (tmp_path / "in" / name).write_bytes(content)
    run = cola("batch", "in", "-o", "out.jsonl", "-m", "recency")
    first, second, third = lines("out.jsonl")
    assert (first["id"], first["events"], second["events"]) == (
        "2.md",
        ["Bo sat.", "She slept."],
        ["Al ran.", "He fell."],
    )
    assert third["error"].startswith("more/old.txt: it is not UTF-8")
    assert run.status == 1 and "scan.pdf" in run.err


def test_parquet_in_and_out(cola, tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist([*STORIES[:2], {"story": ["Alone."]}]), tmp_path / "in.parquet")
    for output in ("out.jsonl", "out.parquet"):
        assert cola("batch", "in.parquet", "-o", output, "-m", "random").status == 1
    rows, expected = parquet.read_table("out.parquet").to_pylist(), lines("out.jsonl")
    assert rows[2]["error"] == expected[2]["error"] and expected[2]["error"].startswith("row 3: ")
    assert [row["causes"] for row in rows[:2]] == [row["causes"] for row in expected[:2]]
    assert "exists" in cola("batch", "in.parquet", "-o", "out.parquet", "-m", "random").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.parquet", "out.jsonl", "out.parquet"]


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT", "full disk"])
def test_a_stopped_process_resumes_to_the_same_answers(write_rows, tmp_path, stop):
    import resource

    stories, output = write_rows(STORIES), tmp_path / "out.jsonl"
    run_batch(Reasoner("random"), stories, tmp_path / "whole.jsonl")

    def limit():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if stop == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # The input is a pipe that stays open, so the run cannot finish before it is stopped.
    command = [sys.executable, "-B", "-m", "causal_cola", "batch", "-", "-o", output, "-m", "random"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=limit) as process:
        process.stdin.write(b"".join(stories.read_bytes().splitlines(keepends=True)[:500]))
        process.stdin.flush()
        while process.poll() is None and (stop == "full disk" or not (output.exists() and output.stat().st_size)):
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop, signal.SIGKILL))
        assert process.wait() != 0 and b"Traceback" not in process.stderr.read()
    assert run_batch(Reasoner("random"), stories, output).resumed > 0
    assert output.read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_a_bad_story_in_a_group_fails_alone(write_rows, tmp_path):
    class Batching:
        name, sizes = "batching", []

        def assess_many(self, stories):
            self.sizes.append(len(stories))
            return [Assessment([1, 0]) for _ in stories]

    summary = run_batch(Reasoner(Batching()), write_rows([*STORIES[:70], "{", *STORIES[70:75]]), tmp_path / "o")
    assert (summary.answered, summary.failed, Batching.sizes[0]) == (75, 1, 64)
    assert [row["id"] for row in lines(tmp_path / "o") if "error" in row] == ["71"]


def test_ray_gives_the_local_answers_though_a_worker_is_killed(write_rows, tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    driver, mark = os.getpid(), tmp_path / "killed"

    class Mortal:
        name = "mortal"

        def assess(self, story, top_k):
            if "17" in story.events[0] and os.getpid() != driver and not mark.exists():
                mark.write_text(str(Path.home()))
                os.kill(os.getpid(), signal.SIGKILL)
            return Assessment([len(event) for event in story.candidates])

    stories = write_rows([*STORIES[:30], "{broken"])
    run_batch(Reasoner(Mortal()), stories, tmp_path / "local.jsonl")
    run_batch(Reasoner(Mortal()), stories, tmp_path / "ray.jsonl", engine="ray", workers=2)
    assert mark.read_text() == str(Path.home())
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()


@pytest.mark.models
def test_parquet_keeps_every_field_of_the_default(tmp_path):
    why = Reasoner().explain("Ben dropped his phone. The screen cracked.")
    (tmp_path / "rows").write_text(why.to_json() + "\n")
    write_parquet(tmp_path / "rows", tmp_path / "out.parquet")
    (row,) = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert Explanation.model_validate({**row, "settings": json.loads(row["settings"])}) == why
