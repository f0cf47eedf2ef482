"""Cloze Prompt Score (Section 6.3): the mean log-probability of the prompt's tokens, each when masked."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from causal_cola.backends.cache import Cache
from causal_cola.backends.masked_lm import MaskedLM
from causal_cola.backends.runtime import Runtime
from causal_cola.methods.base import Assessment
from causal_cola.methods.because import because_prompt
from causal_cola.settings import Settings
from causal_cola.story import Story


@dataclass
class Cloze:
    model: MaskedLM
    passes: int
    cache: Cache
    name: str = "cloze"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        opening, endings = because_prompt(story)
        scope = (self.name, self.model.identity, self.passes)
        texts = [f"{opening} {ending}" for ending in endings]
        return Assessment([self.cache.one((scope, text), partial(self._score, text)) for text in texts])

    def _score(self, text: str) -> float:
        tokenizer = self.model.tokenizer
        encoded = tokenizer(self.model.plain(text), return_special_tokens_mask=True)
        ids = encoded["input_ids"]
        positions = [at for at, is_special in enumerate(encoded["special_tokens_mask"]) if not is_special]
        passes = min(self.passes or len(positions), len(positions))
        groups = [positions[start::passes] for start in range(passes)]
        masked = [
            [tokenizer.mask_token_id if at in group else token for at, token in enumerate(ids)] for group in groups
        ]
        return float(
            np.concatenate(self.model.at_masks(masked, [[[ids[at]] for at in group] for group in groups])).mean()
        )


def build(settings: Settings, runtime: Runtime) -> Cloze:
    return Cloze(runtime.masked_model(settings.cloze.model), settings.cloze.passes, runtime.cache)
