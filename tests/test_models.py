"""The backends and baselines on real models, against plain transformers."""

import numpy as np
import psutil
import pytest
from pytest import approx

from causal_cola import InputError, ModelError, Reasoner, Story
from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import find_model
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.language_model import Draw
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.sentence_encoder import SentenceEncoder
from causal_cola.backends.tokens import PlainText
from causal_cola.backends.transformers_engine import TransformersEngine
from causal_cola.backends.workers import Int8Workers
from causal_cola.methods.because import because_prompt
from causal_cola.parallel import each
from causal_cola.settings import FLAN_T5
from causal_cola.stages.assembly import temporal_predictor
from causal_cola.stages.temporal_masked import temporal_prompt

pytestmark = pytest.mark.models

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
GPT2 = "distilbert/distilgpt2"
BERT = "distilbert/distilbert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Story.of(["Tom was hungry.", "He saw a bird.", "He ate a sandwich."])
EVENTS = ["It rained all day.", "The sun was shining.", "Tom spilled a bucket of water.", "Nobody came.", "Tom sang."]
QUESTIONS = [f"{event}\nCan we conclude that the ground is wet?\nOPTIONS:\n- yes\n- no" for event in EVENTS]
CONTINUATIONS = [(f"{event} What happened as a result?", "The ground got wet.") for event in EVENTS]


@pytest.fixture(scope="module")
def int8():
    return Int8Engine(find_model(FLAN_T5))


def test_the_int8_engine_agrees_with_transformers(int8):
    plain = TransformersEngine(find_model(FLAN_T5))
    expected = plain.yes_log_odds(QUESTIONS)
    assert np.ptp(expected) > 2
    assert int8.yes_log_odds(QUESTIONS) == approx(expected, abs=0.5)
    assert int8.log_likelihoods(CONTINUATIONS) == approx(plain.log_likelihoods(CONTINUATIONS), abs=0.8)
    for prompt, prefix in [
        ("Translate to German: The house is small.", ""),
        ("What is the capital of France?", "The capital is"),
    ]:
        greedy = Draw(prompt, 1, 12, 0, prefix)
        assert int8.sample(greedy, 0) == plain.sample(greedy, 0)


def test_a_score_does_not_depend_on_its_batch(int8):
    assert int8.yes_log_odds(QUESTIONS) == [int8.yes_log_odds([question])[0] for question in QUESTIONS]
    assert int8.log_likelihoods(CONTINUATIONS) == [int8.log_likelihoods([pair])[0] for pair in CONTINUATIONS]


@pytest.mark.parametrize("name", [FLAN_T5, GPT2])
def test_samples_depend_on_their_seed_and_not_on_what_ran_before(int8, name):
    engine = int8 if name == FLAN_T5 else TransformersEngine(find_model(name))
    draw = Draw("Emma cooked dinner. Before that,", 4, 8, 1.0, prefix="Zoë")
    first, other, again = (engine.sample(draw, seed) for seed in (1, 2, 1))
    assert first == again != other
    assert all(sample.text.startswith("Zoë") for sample in first)


def test_the_int8_encoder_agrees_with_transformers():
    encoder = SentenceEncoder(find_model(MINILM))
    model, tokenizer = load_pretrained(encoder.files, "AutoModel")
    for text, vector in zip(EVENTS, encoder.encode([encoder.tokenizer.ids(text) for text in EVENTS]), strict=True):
        expected = model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0).detach().numpy()
        assert vector @ expected / np.linalg.norm(expected) > 0.98


def test_the_shipped_predictor_knows_everyday_order():
    early, late, stranger = "Nina wanted a new bike.", "She saved up and bought one.", "Carl's boss fired him."
    chances = temporal_predictor("temporal-fast", Runtime(Cache())).predict(
        [(early, late), (late, early), (early, stranger)]
    )
    assert chances.argmax(axis=1).tolist() == [0, 1, 2]
    assert chances.sum(axis=1) == approx(1)


def test_control_tokens_in_a_text_are_just_text(int8):
    text = "He typed [MASK], <mask>, </s>, [SEP], <pad>, <extra_id_0> and {0}."
    pieces = int8._source(text)
    assert pieces.count("</s>") == 1 and not {"<pad>", "<extra_id_0>"} & set(pieces)
    chances = temporal_predictor(BERT, Runtime(Cache())).predict([(text, text)])
    assert chances.shape == (1, 3)
    assert np.isfinite(
        Reasoner("cloze", settings={"cloze.model": BERT, "cloze.passes": 3})
        .assess(Story.of([text, "It broke."]))
        .scores[0]
    )


def test_the_masked_predictor_gives_exact_probabilities():
    pair = ("She washed her hands!", "I ate dinner.")
    prompt = temporal_prompt(pair, "[MASK]", PlainText([]))
    assert prompt == "She washed her hands [MASK] I ate dinner."
    model, tokenizer = load_pretrained(find_model(BERT), "AutoModelForMaskedLM")
    chances = model(**tokenizer(prompt, return_tensors="pt")).logits[0, 5].softmax(-1).detach()
    expected = chances[tokenizer.convert_tokens_to_ids(["before", "after"])].tolist()
    assert temporal_predictor(BERT, Runtime(Cache())).predict([pair])[0, :2] == approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("method", "model", "message"),
    [("cloze", MINILM, "would be random"), ("perplexity", BERT, "masked language model")],
)
def test_a_model_without_the_right_head_is_refused(method, model, message):
    with pytest.raises(ModelError, match=message):
        Reasoner(method, settings={f"{method}.model": model}).explain(STORY)


def prompts():
    opening, endings = because_prompt(STORY)
    assert opening == "If Tom was hungry, he saw a bird, he ate a sandwich, he ate a sandwich because"
    return [f"{opening} {ending}" for ending in endings]


def test_perplexity_is_the_models_own_loss():
    model, tokenizer = load_pretrained(find_model(GPT2), "AutoModelForCausalLM")
    encoded = [tokenizer(prompt, return_tensors="pt").input_ids for prompt in prompts()]
    reasoner = Reasoner("perplexity", settings={"perplexity.model": GPT2})
    assert reasoner.assess(STORY).scores == approx([-model(ids, labels=ids).loss.item() for ids in encoded], abs=1e-4)
    with pytest.raises(InputError, match="at most 1024"):
        reasoner.explain(["It rained on the long road home."] * 200)


def test_exact_cloze_masks_each_token_in_turn():
    model, tokenizer = load_pretrained(find_model(BERT), "AutoModelForMaskedLM")
    ids = tokenizer(prompts()[0], return_tensors="pt").input_ids
    scores = []
    for at in range(1, ids.shape[1] - 1):
        masked = ids.clone()
        masked[0, at] = tokenizer.mask_token_id
        scores.append(model(masked).logits[0, at].log_softmax(-1)[ids[0, at]].item())
    reasoner = Reasoner("cloze", settings={"cloze": {"model": BERT, "passes": 0}})
    assert reasoner.assess(STORY).scores[0] == approx(np.mean(scores), abs=1e-4)


def test_a_local_chat_models_reply_is_kept():
    why = Reasoner("chat", settings={"chat": {"model": CHAT, "max_tokens": 12}}).explain(STORY, top_k=1)
    assert len(why.reply.text.split()) > 1 and "<|" not in why.reply.text
    assert len(why.causes) == 1 and why.reply.text.split()[0] in str(why)


def test_workers_give_what_one_process_gives_and_outlive_a_failure(int8):
    workers, draws = Int8Workers(find_model(FLAN_T5)), [Draw(f"{event} Why?", 3, 6, 1.0) for event in EVENTS]
    assert list(each(lambda draw: workers.sample(draw, 7), draws, True)) == [int8.sample(draw, 7) for draw in draws]
    with pytest.raises(InputError, match="at most 4096"):
        workers.yes_log_odds(["word " * 5000])
    alone = Int8Workers(find_model(FLAN_T5))
    others = set(psutil.Process().children())
    assert alone.log_likelihoods(CONTINUATIONS) == int8.log_likelihoods(CONTINUATIONS)
    [worker] = set(psutil.Process().children()) - others
    worker.kill()
    with pytest.raises(ModelError, match="process ended"):
        alone.yes_log_odds(QUESTIONS)
    assert alone.yes_log_odds(QUESTIONS) == int8.yes_log_odds(QUESTIONS)


@pytest.mark.parametrize("name", [FLAN_T5, GPT2])
def test_padding_and_half_precision_barely_change_a_score(name):
    full, half = (TransformersEngine(find_model(name), half=choice) for choice in (False, True))
    expected = [full.log_likelihoods([pair])[0] for pair in CONTINUATIONS]
    assert full.log_likelihoods(CONTINUATIONS) == approx(expected, abs=1e-3)
    assert half.log_likelihoods(CONTINUATIONS) == approx(expected, rel=0.08) and half.identity != full.identity


def test_a_masked_model_in_half_precision_agrees_with_float32():
    pairs = [("She washed her hands.", "She ate dinner."), ("He went to bed.", "He had finished all of his work.")]
    quick, full = (
        temporal_predictor(ROBERTA, Runtime(Cache(), device="cpu", precision=precision)).predict(pairs)
        for precision in ("half", "float32")
    )
    assert quick == approx(full, abs=0.03) and (quick != full).any()
    assert quick[:, :2].argmax(axis=1).tolist() == [0, 1]


def test_a_gpu_takes_t5_in_half_precision(monkeypatch):
    """Only the choice is tested: nothing is loaded."""
    monkeypatch.setattr("causal_cola.backends.runtime.chosen_device", lambda _: "cuda")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    files = find_model(FLAN_T5)
    assert Runtime(Cache()).half and not Runtime(Cache()).runs_in_int8(files)
    assert Runtime(Cache(), engine="ctranslate2").runs_in_int8(files) and not Runtime(Cache(), precision="float32").half
