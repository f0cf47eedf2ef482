"""What the stages ask of a language model, and the wrapper that seeds and caches it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Protocol

from causal_cola.backends.cache import Cache, digest

TOP_K = 40
_DRAWS_REMEMBERED = 4096


@dataclass(frozen=True)
class Draw:
    """A request for `count` answers that all open with `prefix`. Temperature 0 is greedy."""

    prompt: str
    count: int
    max_tokens: int
    temperature: float
    prefix: str = ""
    attempt: int = 0  # tells repeated draws apart, so that each gets a seed of its own


@dataclass(frozen=True)
class Completions:
    """A request to continue each prompt once, until `stop`."""

    prompts: tuple[str, ...]
    max_tokens: int
    temperature: float
    stop: str
    attempt: int = 0


@dataclass(frozen=True)
class Sample:
    """`text` includes the prefix. It is not `finished` if the token limit cut it off."""

    text: str
    finished: bool


class Sampler(Protocol):
    """One way of drawing text from one model."""

    @property
    def identity(self) -> str:
        """Changes whenever the answers could: the revision, the engine, its precision."""
        ...

    def sample(self, draw: Draw, seed: int) -> list[Sample]: ...


class Engine(Sampler, Protocol):
    """A sampler whose probabilities can be read too."""

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        """log P("yes") - log P("no") as the answer's first word."""
        ...

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        """log P(answer | prompt), summed over the answer's tokens."""
        ...


class CompletingEngine(Protocol):
    @property
    def identity(self) -> str: ...

    def complete(self, request: Completions, seed: int) -> list[str]: ...


class Completer:
    """What `Writer` is for draws."""

    def __init__(self, engine: CompletingEngine, cache: Cache, seed: int) -> None:
        self._engine, self._cache, self._seed = engine, cache, seed
        self.complete = lru_cache(_DRAWS_REMEMBERED)(self._complete)

    def _complete(self, completions: Completions) -> tuple[str, ...]:
        request = (astuple(completions), TOP_K, self._seed)
        key = ("completions", self._engine.identity, request)
        return tuple(self._cache.one(key, lambda: self._engine.complete(completions, _seed_of(request))))


def is_parallel(model: object) -> bool:
    """Whether it gains from being called by several threads at once."""
    return getattr(model, "is_parallel", False)


def _seed_of(request: object) -> int:
    return int(digest(request)[:7], 16)


class Writer:
    """A sampler whose every answer depends on the request and the seed alone, and is computed once."""

    def __init__(self, sampler: Sampler, cache: Cache, seed: int) -> None:
        self._sampler, self._cache, self._seed = sampler, cache, seed
        self.is_parallel = is_parallel(sampler)
        # A story's targets and checks share their samples even with no cache on disk.
        self._remembered = lru_cache(_DRAWS_REMEMBERED)(self._sample)

    def sample(self, draw: Draw) -> list[Sample]:
        return list(self._remembered(draw))

    def _sample(self, draw: Draw) -> list[Sample]:
        request = (astuple(draw), TOP_K, self._seed)
        stored = self._cache.one(
            ("sample", self._sampler.identity, request),
            lambda: [astuple(sample) for sample in self._sampler.sample(draw, _seed_of(request))],
        )
        return [Sample(*fields) for fields in stored]


class LanguageModel(Writer):
    """A writer that scores too, each text once."""

    def __init__(self, engine: Engine, cache: Cache, seed: int) -> None:
        super().__init__(engine, cache, seed)
        self._engine = engine

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        return self._cache.each(("yes", self._engine.identity), prompts, self._engine.yes_log_odds)

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        scope = ("likelihood", self._engine.identity)
        return self._cache.each(scope, prompts_and_answers, self._engine.log_likelihoods)
