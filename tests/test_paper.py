"""The paper's own path: its preset, Polyjuice's format, and dropping interventions early."""

import json
import logging
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from test_cola import explain

from causal_cola import InputError, ModelError, Reasoner
from causal_cola.backends.cache import Cache
from causal_cola.backends.language_model import Completer
from causal_cola.settings import InterventionSettings, load_settings
from causal_cola.stages import downloads
from causal_cola.stages.comparison import compare, compare_within
from causal_cola.stages.polyjuice import PolyjuiceInterventions, filled, polyjuice_prompt
from causal_cola.stages.roles import RoleParser, role_spans
from causal_cola.training.perturbations import perturbation

EVENT = "Emma ate a steak."
VERB, OBJECT = (5, 8), (9, 16)


def test_the_preset_is_appendix_a_and_a_file_can_start_from_it(tmp_path):
    (tmp_path / "small.toml").write_text('Preset = "paper"\n[covariates]\nmodel = "gpt2"\n')
    reasoner = Reasoner(preset=tmp_path / "small.toml")
    covariates, interventions = reasoner.settings.covariates, reasoner.settings.interventions
    assert (reasoner.method, covariates.model, reasoner.settings.outcome.kind) == ("cola", "gpt2", "temporal")
    assert (covariates.at_least, covariates.max_tokens, covariates.temperature) == (50, 15, 0.9)
    assert (interventions.at_least, interventions.max_tokens, interventions.temperature) == (50, 40, 1)
    assert len(interventions.codes) == 6 and Reasoner("cola", "paper").settings.interventions == interventions
    (tmp_path / "bad.toml").write_text('preset = "papers"')
    with pytest.raises(InputError, match="unknown preset"):
        load_settings(tmp_path / "bad.toml")


def test_the_preset_says_what_it_needs_and_downloads_nothing_in_vain(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(downloads, "is_here", lambda _: False)
    monkeypatch.setattr(downloads, "_memory", lambda _: 16e9)
    with caplog.at_level(logging.INFO), pytest.raises(ModelError, match="cola train temporal"):
        Reasoner(preset="paper", device="cpu").describe()
    assert "about 30.0 GB of memory" in caplog.text  # 6.529e9 weights of 4 bytes, and 15% more
    (tmp_path / "paper-temporal").mkdir()
    with pytest.raises(ModelError, match=r"only 16\.0 GB.*precision=half"):
        Reasoner(preset="paper", device="cpu").describe()


def test_the_prompt_keeps_a_users_markers_as_text():
    assert (
        polyjuice_prompt(EVENT, "lexical", OBJECT) == "Emma ate a steak. <|perturb|> [lexical] Emma ate [BLANK]. [SEP]"
    )
    prompt = polyjuice_prompt("Bo typed [SEP] [BLANK] <|perturb|> <|endoftext|>.", "delete", (0, 2))
    assert [prompt.count(marker) for marker in ("[SEP]", "[BLANK]", "<|perturb|>", "<|endoftext|>")] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("blank", "answer", "expected"),
    [
        (VERB, " did not eat [ANSWER] more", "Emma did not eat a steak."),
        (OBJECT, " soup. [ANSWER]", "Emma ate soup."),
        (OBJECT, " [EMPTY] [ANSWER]", "Emma ate."),
        ((0, 4), " nobody [ANSWER]", "Nobody ate a steak."),
        (OBJECT, " a very long", None),
        (OBJECT, " a [BLANK] [ANSWER]", None),
        (OBJECT, " soup. Then she left [ANSWER]", None),
    ],
)
def test_filling_a_blank(blank, answer, expected):
    assert filled(EVENT, blank, answer) == expected


def test_a_fill_is_not_glued_to_a_contraction():
    assert filled("She's happy.", (3, 5), " was [ANSWER]") == "She was happy."


class Fills:
    identity = "fills"

    def __init__(self):
        self.prompts = []

    def spans(self, event):
        return [VERB, OBJECT]

    def complete(self, request, seed):
        self.prompts += request.prompts
        return [
            " ate [ANSWER]" if "Emma [BLANK]" in prompt else f" {len(self.prompts)} {number} pies [ANSWER]"
            for number, prompt in enumerate(request.prompts)
        ]


def test_every_code_meets_every_blank_and_copies_are_dropped():
    model, settings = Fills(), InterventionSettings(at_least=12, at_most=12)
    found = PolyjuiceInterventions(Completer(model, Cache(), 0), model, settings).generate(EVENT)
    assert len(set(model.prompts[:6])) == 6
    assert len({item.text for item in found}) == 12 and all(item.text.endswith("pies.") for item in found)
    assert {item.kind for item in found} == set(settings.codes)


@pytest.mark.parametrize(
    ("sentence", "parse", "expected"),
    [
        (
            "The cook did not eat a steak",
            "DET det 1, NOUN nsubj 4, AUX aux 4, PART neg 4, VERB ROOT 4, DET det 6, NOUN dobj 4",
            ["The cook", "did not eat", "a steak"],
        ),
        (
            "Bo was bitten by dogs",
            "PROPN nsubjpass 2, AUX auxpass 2, VERB ROOT 2, ADP agent 2, NOUN pobj 3",
            ["dogs", "was bitten", "Bo"],
        ),
        ("Bo went to town", "PROPN nsubj 1, VERB ROOT 1, ADP prep 1, NOUN pobj 2", ["Bo", "went", "to town"]),
    ],
)
def test_roles_from_a_parse(sentence, parse, expected):
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    tags, relations, heads = zip(*(token.split() for token in parse.split(", ")), strict=True)
    parsed = Doc(Vocab(), sentence.split(), pos=list(tags), deps=list(relations), heads=list(map(int, heads)))
    assert [sentence[start:end] for start, end in role_spans(parsed)] == expected


def test_a_missing_parser_says_how_to_get_it():
    with pytest.raises(ModelError, match="spacy download en_no_such"):
        RoleParser("en_no_such", Cache())


@pytest.mark.parametrize(
    ("other", "code"),
    [
        ("Emma never ate a steak.", "negation"),
        ("Emma ate two steaks.", "quantifier"),
        ("Emma ate a steak at home.", "insert"),
        ("Poor Emma ate a steak.", "insert"),
        ("Emma ate.", "delete"),
        ("Emma ate a pie.", "lexical"),
        ("Emma went home.", "resemantic"),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_a_training_example_fills_back_to_its_counterfactual(other, code, seed):
    example = perturbation(EVENT, other, random.Random(seed))
    before, after = example.prompt.partition(f"[{code}] ")[2].removesuffix(" [SEP]").split("[BLANK]")
    assert filled(EVENT, (len(before), len(EVENT) - len(after)), example.answer) == other
    assert perturbation(EVENT, EVENT, random.Random(seed)) is None


class Table:
    def __init__(self, seed):
        self.chances, self.asked = np.random.default_rng(seed).dirichlet([30, 10, 10], (40, 40)), 0

    def predict(self, pairs):
        self.asked += len(pairs)
        return np.array([self.chances[int(first), int(second)] for first, second in pairs])


COVARIATES, VARIANTS = [str(number) for number in range(20)], [str(number) for number in range(20, 40)]


@given(st.integers(0, 99), st.floats(0, 0.05), st.sampled_from(["", "S", "D"]))
def test_dropping_early_matches_the_same_interventions(seed, epsilon, letters):
    whole = compare(Table(seed), COVARIATES, VARIANTS, letters).distances
    early = compare_within(Table(seed), COVARIATES, VARIANTS, letters, epsilon)
    kept = [number for number in range(19) if number not in early.dropped]
    assert ((early.distances <= epsilon) == (whole <= epsilon)).all()
    assert early.distances[kept] == approx(whole[kept]) and (early.distances <= whole + 1e-12).all()


def test_dropping_early_saves_passes_and_is_refused_where_it_would_be_wrong():
    table = Table(0)
    assert len(compare_within(table, COVARIATES, VARIANTS, "", 0.002).dropped) == 19
    assert table.asked < 2 * 20 * 20 / 4
    early, whole = (explain(matching={"epsilon": 0.05, "drop_early": choice}) for choice in (True, False))
    assert [item.score for item in early.candidates] == approx([item.score for item in whole.candidates])
    for settings in ({}, {"matching.epsilon": 0.1, "normalizations": "Q"}):
        with pytest.raises(InputError, match="drop_early needs"):
            Reasoner("cola", settings={"matching.drop_early": True, **settings})


@pytest.mark.models
def test_a_deberta_without_its_head_can_be_trained(cola, write_rows, tiny_bert, tmp_path):
    import transformers

    config = transformers.DebertaConfig(
        vocab_size=30522, hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    transformers.DebertaModel(config).save_pretrained(tmp_path / "deberta")
    transformers.AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path / "deberta")
    run = cola(
        "train", "temporal", write_rows(DAYS), "-o", "m", "--kind", "masked", "--model", "deberta", "--max-steps", 2
    )
    assert run.status == 0, run.err
    predictor = Reasoner("cola", settings={"matching.model": "m", "outcome.kind": "temporal"}).cola_stages(
        unused=["covariates", "interventions"]
    )
    assert (predictor.temporal.predict([("A b.", "C d.")]) > 0).all()


DAYS = [{"story": [f"Pat woke at {hour}.", f"Pat slept at {hour}."], "cause_idx": [0]} for hour in range(12)]


@pytest.mark.models
def test_the_whole_path_on_stand_ins(cola, write_rows, tiny_bert, tmp_path):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English pipeline")
    assert RoleParser("en_core_web_sm", Cache()).spans(EVENT) == [(0, 4), VERB, OBJECT]
    foods = ["soup", "rice", "cake", "fish", "nuts"]
    pairs = [{"original": f"Bo ate {one}.", "counterfactual": f"Bo ate {two}."} for one in foods for two in foods]
    schedule = ["--max-steps", 12, "--batch-size", 2, "--learning-rate", 5e-4]
    assert cola("train", "polyjuice", write_rows(pairs), "-o", "juice", *schedule).status == 0
    cola(
        "train", "temporal", write_rows(DAYS), "-o", "order", "--kind", "masked", "--model", tiny_bert, "--max-steps", 2
    )
    (tmp_path / "small.toml").write_text("""preset = "paper"
        covariates = {model = "distilbert/distilgpt2", at_least = 2, at_most = 2}
        interventions = {model = "juice", at_least = 3, at_most = 3, max_tokens = 8}
        matching = {model = "order", epsilon = inf}""")
    why = cola("explain", "-", "--preset", "small.toml", "--format", "json", stdin="Bo ate soup. Bo was full.").json
    evidence = why["candidates"][0]["evidence"]
    assert (why["method"], len(evidence["covariates"]), len(evidence["interventions"])) == ("cola", 2, 3)
    assert evidence["effect"] == approx(
        evidence["outcome"] - np.mean([a["outcome"] for a in evidence["interventions"]])
    )

    data = write_rows(
        [{"story": ["Bo ate soup.", f"Bo was {'full' if n else 'ill'}."], "cause_idx": [0]} for n in range(10)]
    )
    run = cola("experiments", data, "--preset", "small.toml", "-o", "out")
    found = json.loads((tmp_path / "out" / "findings.json").read_text())
    assert run.status == 0 and found["not_run"] == [] and set(found["self_bleu"]) == {"union", "intersection"}
    assert "w/o Temp" in run.out and "w/o Multi Step" in run.out and found["predictors"][0]["examples"] == 6
