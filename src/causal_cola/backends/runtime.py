"""The models of one reasoner: each found once, and loaded only when the cache lacks an answer."""

import copy
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

from causal_cola.backends.cache import Cache
from causal_cola.backends.devices import chosen_device, cpu_threads, torch_reaches_gpu
from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.language_model import Completer, Engine, LanguageModel
from causal_cola.backends.masked_lm import MaskedLM
from causal_cola.backends.transformers_engine import TransformersEngine
from causal_cola.backends.workers import shared_workers
from causal_cola.errors import ModelError

T = TypeVar("T")


class Runtime:
    def __init__(
        self, cache: Cache, seed: int = 0, device: str = "auto", engine: str = "auto", precision: str = "auto"
    ) -> None:
        self.cache, self.seed, self.device = cache, seed, device
        self.revisions: dict[str, str] = {}
        self._engine, self._precision = engine, precision
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def place(self) -> str:
        """`device`, with "auto" decided."""
        return chosen_device(self.device)

    @property
    def half(self) -> bool:
        """For the models on transformers."""
        return self._precision == "half" or (self._precision == "auto" and self.place != "cpu")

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
        # Of the generators, only T5 has been checked against its original; GPT-2 converts, then repeats one word.
        is_wanted = self._engine == "ctranslate2" or (self._engine == "auto" and not torch_reaches_gpu(self.place))
        return is_wanted and files.config().get("model_type") == "t5"

    def language_model(self, name: str) -> LanguageModel:
        return self.on_engine(self._local_engine(name))

    def completer(self, name: str) -> Completer:
        engine = self._local_engine(name)
        if not isinstance(engine, TransformersEngine) or self.files(name).config().get("is_encoder_decoder"):
            raise ModelError(f"Polyjuice's format needs a causal language model such as GPT-2, not {name!r}")
        return self.shared(("completer", name, self.seed), lambda: Completer(engine, self.cache, self.seed))

    def _local_engine(self, name: str) -> Engine:
        def make_engine() -> Engine:
            files = self.files(name)
            if not self.runs_in_int8(files):
                return TransformersEngine(files, self.place, self.half)
            if self.place.startswith("cuda") or cpu_threads() == 1:
                return Int8Engine(files, self.place)
            return shared_workers(files)

        return self.shared(("engine", name), make_engine)

    def on_engine(self, engine: Engine) -> LanguageModel:
        return self.shared((engine.identity, self.seed), lambda: LanguageModel(engine, self.cache, self.seed))

    def masked_model(self, name: str) -> MaskedLM:
        return self.shared(("masked", name), lambda: MaskedLM(self.files(name), self.place, self.half))
