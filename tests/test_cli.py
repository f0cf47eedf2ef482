import subprocess
import sys

import pytest

STORY = "Al ran. Bo fell. Cy hid. Di sat."


@pytest.fixture
def no_models(monkeypatch):
    def fail(*_):
        raise AssertionError("a model was looked for")

    monkeypatch.setattr("causal_cola.backends.runtime.find_model", fail)


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (" \n", [], "no text"),
        ("Al ran.", [], "one event"),
        (STORY, ["--target", 1], "choose 2 to 4"),
        (STORY, ["--target", 5], "choose 2 to 4"),
        (STORY, ["--target", "last"], "--target"),
        (STORY, ["--top-k", 0], "choose 1 to 3"),
        (STORY, ["--target", 2, "--top-k", 2], "choose 1 to 1"),
        (STORY, ["--method", "magic"], "unknown method"),
        (STORY, ["--preset", "huge"], "unknown preset"),
        (STORY, ["--preset", "absent.toml"], "cannot read"),
        (STORY, ["--device", "abacus"], "unknown device"),
        (STORY, ["--seed", -1], "seed"),
        (STORY, ["--set", "matching.epsilon=-1"], "matching.epsilon"),
        (STORY, ["--set", "matching.epsilon=nan"], "matching.epsilon"),
        (STORY, ["--set", "matching.near=1"], "unknown setting"),
        (STORY, ["--set", "normalizations=E"], "reverse"),
        (STORY, ["--set", "chat.server=http://me:secret@127.0.0.1"], "no password"),
        (STORY, ["-o", "absent/out.json"], "no folder"),
        (STORY, ["--format", "pdf"], "--format"),
        ("Al ran.\n" * 501, [], "the limit is 500"),
        ("Al ran.\n" + "Go " * 151 + ".", [], "the limit is 150"),
        ("x" * 800_000, [], "limit of 750,000"),
        ('{"story": "Al ran. Bo fell."}\n' * 2, [], "cola batch"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_one_line_before_any_model(cola, no_models, text, arguments, message):
    run = cola("explain", "-", *arguments, stdin=text)
    assert (run.status, run.out) == (2, "")
    assert message in run.err and run.err.startswith("error: ") and run.err.count("\n") == 1
    assert "secret" not in run.err


@pytest.mark.parametrize("model", ["./absent", "not a name", "."])
def test_an_unknown_model(cola, model):
    run = cola("explain", "-", "-m", "perplexity", "--set", f"perplexity.model={model}", stdin=STORY)
    assert run.status == 2 and model in run.err and run.err.count("\n") == 1


def test_people_count_from_one_and_json_from_zero(cola):
    arguments = ["explain", "-", "--method", "Recency", "--target", 3]
    assert "Likeliest cause: event 2." in cola(*arguments, stdin=STORY).out
    result = cola(*arguments, "--format", "json", stdin=STORY).json
    assert (result["target"], result["causes"], result["candidates"][0]["evidence"]) == (2, [1], None)


def test_the_suffix_chooses_the_format_and_the_input_is_safe(cola, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    assert cola("explain", "story.txt", "-m", "position", "-o", "why.html").out == ""
    assert (tmp_path / "why.html").read_text().startswith("<!doctype html>")
    assert cola("explain", "story.txt", "-m", "position", "-o", "./story.txt").status == 2
    assert (tmp_path / "story.txt").read_text() == STORY


def test_set_goes_on_top_of_a_preset_file(tmp_path):
    from causal_cola.cli.options import make_reasoner

    (tmp_path / "mine.toml").write_text('normalizations = "sq"\n[matching]\nnearest = 3\nepsilon = 0.5\n')
    changes = ["matching.epsilon=inf", "interventions.codes=negation, lexical"]
    settings = make_reasoner("cola", str(tmp_path / "mine.toml"), changes, 0, "cpu", True).settings
    assert (settings.matching.nearest, settings.matching.epsilon) == (3, float("inf"))
    assert (settings.normalizations, settings.interventions.codes) == (("Q", "S"), ("negation", "lexical"))


@pytest.mark.parametrize("arguments", [["--help"], ["explain", "-"], ["train", "temporal", "absent.csv"]])
def test_help_and_refusals_import_nothing_heavy(arguments, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "causal_cola", *arguments]
    imports = subprocess.run(command, input="Al ran.", capture_output=True, text=True, cwd=tmp_path).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "transformers", "ctranslate2", "scipy"}
