import json

import pytest
from filelock import FileLock

from causal_cola import Explanation
from causal_cola.batch.run import lock_path

ROWS = [
    {"id": 7, "story": ["Al ran.", "Bo fell.", "Cy hid."], "res_idx": 1},
    "{broken",
    {"story": ["Alone."]},
    {"story": "Di sat. Ed sang. Flo left."},
]


@pytest.fixture
def run(cola, write_rows):
    return lambda *extra, rows=ROWS: cola("batch", write_rows(rows), "-o", "out.jsonl", "-m", "random", *extra)


def test_bad_stories_become_records_and_the_rest_go_on(run, tmp_path):
    assert run().status == 1
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    first, last = Explanation.from_json(lines[0]), Explanation.from_json(lines[3])
    assert (first.id, first.target, last.id, last.target) == ("7", 1, "4", 2)
    assert [json.loads(line)["line"] for line in lines[1:3]] == [2, 3]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "rows.jsonl"]


def test_a_run_cut_anywhere_resumes_to_the_same_bytes(run, tmp_path):
    run()
    output = tmp_path / "out.jsonl"
    whole = output.read_bytes()
    first_end = whole.index(b"\n")
    for cut in [*range(0, len(whole), 37), 5, first_end, first_end + 1, len(whole) - 1, len(whole)]:
        output.write_bytes(whole[:cut])
        assert run().status == 1
        assert output.read_bytes() == whole


@pytest.mark.parametrize(
    ("extra", "rows", "message"),
    [
        (["--seed", 1], ROWS, "other settings"),
        (["--top-k", 1], ROWS, "other settings"),
        (["-m", "recency"], ROWS, "other settings"),
        ([], [*ROWS[:3], {"story": "Di sat. Ed wept."}], "line 4 is about another story"),
        ([], [ROWS[0], ROWS[3], *ROWS[2:]], "no longer has"),
        ([], ROWS[:2], "another story"),
    ],
)
def test_it_does_not_resume_onto_other_results(run, tmp_path, extra, rows, message):
    run()
    before = (tmp_path / "out.jsonl").read_bytes()
    again = run(*extra, rows=rows)
    assert again.status == 2 and message in again.err
    assert (tmp_path / "out.jsonl").read_bytes() == before


@pytest.mark.parametrize("content", ["my notes", "my notes\n", '{"version": 3, "name": "mine"}'])
def test_someone_elses_file_is_left_alone(run, tmp_path, content):
    (tmp_path / "out.jsonl").write_text(content)
    assert run().status == 2
    assert (tmp_path / "out.jsonl").read_text() == content


def test_two_runs_cannot_write_one_file(run, tmp_path):
    with FileLock(lock_path(tmp_path / "out.jsonl")):
        assert "another run" in run().err
