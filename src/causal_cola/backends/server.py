"""A chat model behind an OpenAI-compatible server that the user has named."""

import os
from functools import cached_property
from typing import Any

from causal_cola.backends.language_model import Draw, Sample
from causal_cola.errors import ModelError


class ServerSampler:
    def __init__(self, address: str, model: str, timeout: float, retries: int) -> None:
        self._address, self._model, self._timeout, self._retries = address, model, timeout, retries

    @property
    def identity(self) -> str:
        return f"{self._address}/{self._model}"

    @cached_property
    def _client(self) -> Any:
        try:
            import openai
        except ImportError as error:
            raise ModelError("a server needs an extra: pip install '.[openai]' in the project's folder") from error
        key = os.environ.get("OPENAI_API_KEY") or "none"  # local servers want none, but the client insists
        return openai.OpenAI(base_url=self._address, api_key=key, timeout=self._timeout, max_retries=self._retries)

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        # One request an answer: servers disagree on `n`.
        return [self._ask(draw, seed + number) for number in range(draw.count)]

    def _ask(self, draw: Draw, seed: int) -> Sample:
        client = self._client
        import openai

        # A server's own error text may quote the key, so it is never passed on.
        try:
            choice = client.chat.completions.create(
                model=self._model,
                messages=[{"role": "user", "content": draw.prompt}],
                max_tokens=draw.max_tokens,
                temperature=draw.temperature,
                seed=seed,
            ).choices[0]
            return Sample(choice.message.content or "", finished=choice.finish_reason != "length")
        except openai.APIStatusError as error:
            problem = f"answered {error.status_code} for model {self._model!r}"
        except openai.APITimeoutError:
            problem = f"did not answer within {self._timeout:g} s"
        except openai.APIConnectionError:
            problem = "cannot be reached"
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError):
            problem = "did not send a chat completion"
        raise ModelError(f"the server at {self._address} {problem}")
