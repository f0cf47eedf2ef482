"""The models of one reasoner: each found once, and loaded only when the cache lacks an answer."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.language_model import Engine, LanguageModel
from causal_cola.backends.masked_lm import MaskedLM
from causal_cola.backends.transformers_engine import TransformersEngine

T = TypeVar("T")


class Runtime:
    def __init__(self, cache: Cache, seed: int = 0, device: str = "auto", engine: str = "auto") -> None:
        self.cache, self.seed, self.device = cache, seed, device
        self.revisions: dict[str, str] = {}
        self._engine = engine
        self._shared: dict[Hashable, Any] = {}

    def with_seed(self, seed: int) -> "Runtime":
        """Other samples from the same loaded models."""
        other = copy.copy(self)
        other.seed, other.revisions = seed, dict(self.revisions)
        return other

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    def files(self, name: str, location: str | None = None) -> ModelFiles:
        files = find_model(location or name)
        self.revisions[name] = files.revision
        return files

    def runs_in_int8(self, files: ModelFiles) -> bool:
        # Only T5 has been checked against its original in int8; GPT-2 converts, then repeats one word.
        return self._engine == "auto" and files.config().get("model_type") == "t5"

    def language_model(self, name: str) -> LanguageModel:
        def make_engine() -> Engine:
            files = self.files(name)
            return (
                Int8Engine(files, self.device) if self.runs_in_int8(files) else TransformersEngine(files, self.device)
            )

        return self.on_engine(self.shared(("engine", name), make_engine))

    def on_engine(self, engine: Engine) -> LanguageModel:
        return self.shared((engine.identity, self.seed), lambda: LanguageModel(engine, self.cache, self.seed))

    def masked_model(self, name: str) -> MaskedLM:
        return self.shared(("masked", name), lambda: MaskedLM(self.files(name), self.device))
