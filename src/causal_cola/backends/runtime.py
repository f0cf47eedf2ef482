"""The models of one reasoner: each found once, and loaded only when the cache lacks an answer."""

from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.language_model import Engine, LanguageModel
from causal_cola.backends.masked_lm import MaskedLM
from causal_cola.backends.transformers_engine import TransformersEngine


class Runtime:
    def __init__(self, cache: Cache, seed: int = 0, device: str = "auto", engine: str = "auto") -> None:
        self.cache, self.seed, self.device = cache, seed, device
        self.revisions: dict[str, str] = {}
        self._engine = engine
        self._language_models: dict[str, LanguageModel] = {}

    def files(self, name: str, location: str | None = None) -> ModelFiles:
        files = find_model(location or name)
        self.revisions[name] = files.revision
        return files

    def runs_in_int8(self, files: ModelFiles) -> bool:
        # Only T5 has been checked against its original in int8; GPT-2 converts, then repeats one word.
        return self._engine == "auto" and files.config().get("model_type") == "t5"

    def language_model(self, name: str) -> LanguageModel:
        if name not in self._language_models:
            files = self.files(name)
            is_fast = self.runs_in_int8(files)
            engine: Engine = Int8Engine(files, self.device) if is_fast else TransformersEngine(files, self.device)
            self._language_models[name] = LanguageModel(engine, self.cache, self.seed)
        return self._language_models[name]

    def masked_model(self, name: str) -> MaskedLM:
        return MaskedLM(self.files(name), self.device)
