"""Any causal or encoder-decoder language model, on transformers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from causal_cola.backends.devices import batch_tokens, torch_device
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.language_model import TOP_K, Completions, Draw, Sample
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.tokens import PlainText, padded, require_fit, sorted_batches
from causal_cola.errors import ModelError

_UNBOUNDED_WINDOW = 4096
_SEED_LOCK = threading.Lock()


class TransformersEngine:
    def __init__(self, files: ModelFiles, device: str = "cpu", half: bool = False) -> None:
        self._files, self._device, self._half = files, device, half
        config = files.config()
        self._is_seq2seq = bool(config.get("is_encoder_decoder"))
        self._window = int(config.get("max_position_embeddings") or _UNBOUNDED_WINDOW)
        if not self._is_seq2seq:
            self._window = int(config.get("n_positions") or self._window)
            _refuse_masked_model(files)

    @property
    def identity(self) -> str:
        return f"{self._files.revision}/{'half' if self._half else 'float32'}"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        auto_class = "AutoModelForSeq2SeqLM" if self._is_seq2seq else "AutoModelForCausalLM"
        return load_pretrained(self._files, auto_class, torch_device(self._device), half=self._half)

    @cached_property
    def _plain(self) -> PlainText:
        return PlainText(self._loaded[1].get_added_vocab())

    def _ids(self, text: str) -> list[int]:
        return list(self._loaded[1].encode(self._plain(text), add_special_tokens=False))

    def _frame(self, prompt: str, answer: str) -> tuple[list[int], list[int]]:
        """The prompt as the model expects it, and the tokens of an answer that follows."""
        tokenizer = self._loaded[1]
        if self._is_seq2seq:
            return tokenizer.encode(self._plain(prompt)), self._ids(answer)
        if tokenizer.chat_template:
            turn = [{"role": "user", "content": self._plain(prompt)}]
            ids = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_dict=False)
            return list(ids), self._ids(answer)
        return tokenizer.encode(self._plain(prompt)), self._ids(f" {answer}") if answer else []

    def _tensor(self, ids: list[int]) -> Any:
        import torch

        return torch.tensor([ids], device=self._loaded[0].device)

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        import torch

        model, tokenizer = self._loaded
        prompt, prefix = self._frame(draw.prompt, draw.prefix)
        require_fit(len(prompt) + len(prefix) + draw.max_tokens, self._window, self._files.name)
        start = [model.config.decoder_start_token_id, *prefix] if self._is_seq2seq else prompt + prefix
        inputs = {"input_ids": self._tensor(prompt if self._is_seq2seq else start)}
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        if self._is_seq2seq:
            inputs["decoder_input_ids"] = self._tensor(start)
        sampling = {
            "temperature": draw.temperature,
            "top_k": TOP_K,
            "top_p": 1,
            "num_return_sequences": draw.count,
        }
        with _seeded(seed):
            rows = model.generate(
                **inputs,
                **(sampling if draw.temperature else {}),
                do_sample=bool(draw.temperature),
                num_beams=1,
                max_new_tokens=draw.max_tokens,
                pad_token_id=tokenizer.eos_token_id,
            )
        opening = len(tokenizer.decode(prefix, skip_special_tokens=True))
        return [
            Sample(
                draw.prefix + tokenizer.decode(prefix + added, skip_special_tokens=True)[opening:],
                finished=tokenizer.eos_token_id in added,
            )
            for added in rows[:, len(start) :].tolist()
        ]

    def complete(self, request: Completions, seed: int) -> list[str]:
        """For a causal model. The prompts are read as they stand, control tokens and all."""
        import torch

        model, tokenizer = self._loaded
        prompts = [tokenizer.encode(prompt) for prompt in request.prompts]
        require_fit(max(map(len, prompts)) + request.max_tokens, self._window, self._files.name)
        inputs = padded(prompts, model.device, tokenizer.eos_token_id, side="left")
        start = inputs["input_ids"].shape[1]

        def written(rows: Any) -> list[str]:
            texts = tokenizer.batch_decode(rows[:, start:], clean_up_tokenization_spaces=False)
            return [text.partition(tokenizer.eos_token)[0] for text in texts]

        def has_stopped(rows: Any, *_: Any, **__: Any) -> Any:
            return torch.tensor([request.stop in text for text in written(rows)], device=rows.device)

        with _seeded(seed):
            rows = model.generate(
                **inputs,
                do_sample=True,
                temperature=request.temperature,
                top_k=TOP_K,
                top_p=1,
                num_beams=1,
                max_new_tokens=request.max_tokens,
                stopping_criteria=[has_stopped],
                pad_token_id=tokenizer.eos_token_id,
            )
        return written(rows)

    def _scored(
        self, framed: Sequence[tuple[list[int], list[int]]], read: Callable[[Any, list[int]], float]
    ) -> list[float]:
        """`read` gets an answer, and the log-probabilities for its first token, its second, and so on."""
        import torch

        model = self._loaded[0]
        lengths = [len(prompt) + len(answer) for prompt, answer in framed]
        require_fit(max(lengths, default=0), self._window, self._files.name)
        scores = [0.0] * len(framed)
        for batch in sorted_batches(lengths, batch_tokens(model.device.type)):
            prompts, answers = zip(*(framed[index] for index in batch), strict=True)
            if self._is_seq2seq:
                decoded = padded([[model.config.decoder_start_token_id, *answer] for answer in answers], model.device)
                inputs = {**padded(prompts, model.device), "decoder_input_ids": decoded["input_ids"]}
            else:
                inputs = padded([[*framed[index][0], *framed[index][1]] for index in batch], model.device)
            with torch.inference_mode():
                logits = model(**inputs, use_cache=False).logits
            for index, prompt, answer, rows in zip(batch, prompts, answers, logits, strict=True):
                first = 0 if self._is_seq2seq else len(prompt) - 1
                scores[index] = read(rows[first : first + len(answer) + 1].float().log_softmax(-1), answer)
        return scores

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        yes, no = (
            sorted({self._frame(".", spelling)[1][0] for spelling in (word, word.title())[: 2 - self._is_seq2seq]})
            for word in ("yes", "no")
        )
        framed = [self._frame(prompt, "") for prompt in prompts]
        return self._scored(framed, lambda rows, _: float(rows[0, yes].logsumexp(0) - rows[0, no].logsumexp(0)))

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        return self._scored([self._frame(prompt, answer) for prompt, answer in prompts_and_answers], _total)

    def mean_log_likelihoods(self, opening: str, endings: Sequence[str]) -> list[float]:
        """For a causal model: the mean over all tokens of `opening` plus each ending. The opening is read once."""
        import torch

        model, tokenizer = self._loaded
        shared, tails = (
            tokenizer.encode(self._plain(opening)),
            [self._ids(f" {ending}") for ending in endings],
        )
        require_fit(len(shared) + max(map(len, tails)), self._window, self._files.name)
        means = []
        with torch.inference_mode():
            read = model(input_ids=self._tensor(shared), use_cache=True)
            scores = read.logits[0].float().log_softmax(-1)
            shared_total = _total(scores, shared[1:])
            for tail in tails:
                logits = model(input_ids=self._tensor(tail), cache=read.cache).logits[0].float()
                read.cache.crop(-len(tail))
                total = shared_total + _total(torch.cat([scores[-1:], logits.log_softmax(-1)]), tail)
                means.append(total / (len(shared) - 1 + len(tail)))
        return means


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    import torch

    with _SEED_LOCK, torch.random.fork_rng(devices=[]), torch.inference_mode():
        torch.manual_seed(seed)
        yield


def _total(log_probabilities: Any, tokens: list[int]) -> float:
    return float(log_probabilities[list(range(len(tokens))), tokens].sum())


def _refuse_masked_model(files: ModelFiles) -> None:
    """transformers would load BERT as a causal model, whole, and let it see the words that it predicts."""
    if any(name.endswith("ForMaskedLM") for name in files.config().get("architectures") or []):
        raise ModelError(f"model {files.name!r} is a masked language model, which cannot continue a text")
