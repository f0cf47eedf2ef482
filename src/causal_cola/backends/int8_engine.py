"""An encoder-decoder model, such as flan-t5, on CTranslate2 in int8."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from causal_cola.backends.conversion import CONVERSION_VERSION, converted
from causal_cola.backends.devices import cpu_threads, ctranslate_device
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.language_model import TOP_K, Draw, Sample
from causal_cola.backends.tokens import PlainTokenizer, equal_length_batches, require_fit

# T5's positions are relative, so this bounds time and memory rather than the model.
MAX_PROMPT_TOKENS = 4096
_BATCH_TOKENS = 1024
_SAMPLING_TOKENS = 4096
_SEED_LOCK = threading.Lock()  # CTranslate2 has one seed for the whole process


class Int8Engine:
    def __init__(self, files: ModelFiles, device: str = "cpu") -> None:
        self._files, self._device = files, device

    @property
    def identity(self) -> str:
        device = "cuda" if self._device.startswith("cuda") else "cpu"
        return f"{self._files.revision}/int8-v{CONVERSION_VERSION}/{device}"

    @cached_property
    def _folder(self) -> Path:
        return converted(self._files, "AutoModelForSeq2SeqLM")

    @cached_property
    def _tokenizer(self) -> PlainTokenizer:
        return PlainTokenizer(self._folder)

    @cached_property
    def _model(self) -> Any:
        import ctranslate2

        device, index = ctranslate_device(self._device)
        return ctranslate2.Translator(
            str(self._folder),
            device=device,
            device_index=index,
            compute_type="int8",
            intra_threads=cpu_threads(),
        )

    def _source(self, prompt: str) -> list[str]:
        pieces = self._tokenizer.pieces(prompt)
        require_fit(len(pieces), MAX_PROMPT_TOKENS, self._files.name)
        return pieces

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        import ctranslate2

        source, prefix = self._source(draw.prompt), self._tokenizer.pieces(draw.prefix, framed=False)
        # Every sample holds its own copy of the prompt's keys and values.
        at_once = max(1, _SAMPLING_TOKENS // len(source))
        hypotheses = []
        with _SEED_LOCK:
            ctranslate2.set_random_seed(seed)
            for start in range(0, draw.count, at_once):
                hypotheses += self._model.translate_batch(
                    [source],
                    target_prefix=[prefix] if prefix else None,
                    beam_size=1,
                    num_hypotheses=min(at_once, draw.count - start) if draw.temperature else 1,
                    sampling_topk=TOP_K if draw.temperature else 1,
                    sampling_temperature=draw.temperature or 1,
                    max_input_length=0,
                    max_decoding_length=len(prefix) + draw.max_tokens,
                    disable_unk=not prefix,
                    return_end_token=True,
                )[0].hypotheses
        return [self._sample(draw.prefix, prefix, pieces, end=source[-1]) for pieces in hypotheses]

    def _sample(self, prefix_text: str, prefix: list[str], pieces: list[str], end: str) -> Sample:
        finished = pieces[-1:] == [end]
        whole = self._tokenizer.text(pieces[:-1] if finished else pieces)
        # The prefix comes back as it was given, even where the vocabulary cannot spell it.
        return Sample(prefix_text + whole[len(self._tokenizer.text(prefix)) :], finished)

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        yes, no = (self._tokenizer.ids(word, framed=False)[0] for word in ("yes", "no"))
        sources = [self._source(prompt) for prompt in prompts]
        odds = [0.0] * len(sources)
        for batch in equal_length_batches(sources, _BATCH_TOKENS):
            results = self._model.translate_batch(
                [sources[index] for index in batch],
                beam_size=1,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=1,
                return_logits_vocab=True,
            )
            for index, result in zip(batch, results, strict=True):
                first_step = result.logits[0][0]
                logits = np.asarray(first_step if first_step.device == "cpu" else _to_cpu(first_step))
                odds[index] = float(logits[yes] - logits[no])
        return odds

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        sources = [self._source(prompt) for prompt, _ in prompts_and_answers]
        answers = [self._tokenizer.pieces(answer, framed=False) for _, answer in prompts_and_answers]
        totals = [0.0] * len(sources)
        for batch in equal_length_batches(sources, _BATCH_TOKENS):
            results = self._model.score_batch(
                [sources[index] for index in batch], [answers[index] for index in batch], max_input_length=0
            )
            for index, result in zip(batch, results, strict=True):
                totals[index] = sum(result.log_probs[:-1])  # the last is the end token, which is no part of it
        return totals


def _to_cpu(view: Any) -> Any:
    import ctranslate2

    return view.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
