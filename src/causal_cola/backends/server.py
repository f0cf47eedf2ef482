"""Models behind an OpenAI-compatible server that the user has named.

Only what every such server takes is sent: one answer a request, since they disagree on `n`, and an
answer's opening is asked for in words, since they disagree on continuing a begun one.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import numpy as np

from causal_cola.backends.language_model import Draw, Sample
from causal_cola.errors import ModelError, require_extra

_TOP_LOG_PROBABILITIES = 20  # the most that vLLM and Ollama give by default

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class ServerSampler:
    """A chat model's replies, as they come."""

    def __init__(self, address: str, model: str, timeout: float, retries: int, concurrency: int = 1) -> None:
        self._address, self._model, self._timeout, self._retries = address, model, timeout, retries
        self._concurrency = concurrency

    @property
    def identity(self) -> str:
        return f"{self._address}/{self._model}"

    @cached_property
    def _client(self) -> Any:
        require_extra("openai", "openai", "a server")
        import openai

        key = os.environ.get("OPENAI_API_KEY") or "none"  # local servers want none, but the client insists
        return openai.OpenAI(base_url=self._address, api_key=key, timeout=self._timeout, max_retries=self._retries)

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        return self._each(lambda own_seed: self._write(draw, own_seed), range(seed, seed + draw.count))

    def _write(self, draw: Draw, seed: int) -> Sample:
        choice = self._chat(draw.prompt, max_tokens=draw.max_tokens, temperature=draw.temperature, seed=seed)
        return Sample(choice.message.content or "", finished=choice.finish_reason != "length")

    def _chat(self, prompt: str, **options: Any) -> Any:
        messages = [{"role": "user", "content": prompt}]
        return self._client.chat.completions.create(model=self._model, messages=messages, **options).choices[0]

    def _each(self, ask: Callable[[Question], Answer], questions: Iterable[Question]) -> list[Answer]:
        _ = self._client
        import openai

        # A server's own error text may quote the key, so it is never passed on.
        try:
            with ThreadPool(self._concurrency) as pool:  # unlike an executor's, its threads do not hold up Ctrl-C
                return list(pool.imap(ask, questions))
        except openai.APIStatusError as error:
            problem = f"answered {error.status_code} for model {self._model!r}"
        except openai.APITimeoutError:
            problem = f"did not answer within {self._timeout:g} s"
        except openai.APIConnectionError:
            problem = "cannot be reached"
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError):
            problem = "did not send a chat completion"
        raise self._failure(problem)

    def _failure(self, problem: str) -> ModelError:
        return ModelError(f"the server at {self._address} {problem}")


class ServerEngine(ServerSampler):
    """A server's model as a stage's: it writes single sentences, and weighs yes against no."""

    @property
    def identity(self) -> str:
        return f"{super().identity}/sentences"

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        replies = super().sample(draw, seed)
        if not any(reply.text for reply in replies):  # raised, so that a passing fault is not cached
            raise self._failure("sent only empty replies; a model that thinks first needs a higher max_tokens")
        opening = draw.prefix.lower()
        return [
            Sample(draw.prefix + reply.text[len(opening) :], reply.finished)
            for reply in replies
            if reply.text.lower().startswith(opening)
        ]

    def _write(self, draw: Draw, seed: int) -> Sample:
        opening = f' Begin with the words "{draw.prefix}".' if draw.prefix else ""
        prompt = f"{draw.prompt}\nAnswer with one short sentence and nothing else.{opening}"
        room = draw.max_tokens + 2 * len(draw.prefix.split())
        reply = super()._write(Draw(prompt, 1, room, draw.temperature), seed)
        text = reply.text.strip()
        return Sample(text.strip('"') if text.startswith('"') and text.count('"') <= 2 else text, reply.finished)

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        return self._each(self._weigh, prompts)

    def _weigh(self, prompt: str) -> float:
        options = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": _TOP_LOG_PROBABILITIES}
        given = self._chat(f"{prompt}\nAnswer yes or no.", **options).logprobs
        if not (given and given.content and given.content[0].top_logprobs):
            raise self._failure("gives no log-probabilities, which the outcome model needs")
        listed = given.content[0].top_logprobs
        found = [[item.logprob for item in listed if item.token.strip().lower() == word] for word in ("yes", "no")]
        if not any(found):
            raise self._failure(f"has a model, {self._model!r}, that does not begin its answer with yes or no")
        # A word that is not listed is at most as likely as the last one that is.
        yes, no = (np.logaddexp.reduce(own or [min(item.logprob for item in listed)]) for own in found)
        return float(yes - no)

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        raise self._failure("cannot score a given text; set outcome.likelihood_weight=0")
