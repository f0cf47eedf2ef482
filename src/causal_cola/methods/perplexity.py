"""CLM Perplexity (Section 6.3). The score is minus the log of the prompt's perplexity."""

from dataclasses import dataclass

from causal_cola.backends.cache import Cache
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.transformers_engine import TransformersEngine
from causal_cola.errors import ModelError
from causal_cola.methods.base import Assessment
from causal_cola.methods.because import because_prompt
from causal_cola.settings import Settings
from causal_cola.story import Story


@dataclass
class Perplexity:
    engine: TransformersEngine
    cache: Cache
    name: str = "perplexity"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        prompt = because_prompt(story)
        key = (self.name, self.engine.identity, prompt)
        return Assessment(self.cache.one(key, lambda: self.engine.mean_log_likelihoods(*prompt)))


def build(settings: Settings, runtime: Runtime) -> Perplexity:
    files = runtime.files(settings.perplexity.model)
    if files.config().get("is_encoder_decoder"):
        raise ModelError(f"perplexity needs a causal language model such as gpt2, not {files.name!r}")
    return Perplexity(TransformersEngine(files, runtime.place, runtime.half), runtime.cache)
