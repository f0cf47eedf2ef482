"""The paper's temporal predictor: a masked language model fills "A <mask> B"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from causal_cola.backends.cache import Cache
from causal_cola.backends.masked_lm import MaskedLM
from causal_cola.backends.tokens import PlainText
from causal_cola.causal.temporal import Floats
from causal_cola.errors import ModelError
from causal_cola.stages.temporal import Pair
from causal_cola.stages.wording import as_clause, as_sentence, mid_sentence

NONE_TOKEN = "[none]"


def temporal_prompt(pair: Pair, mask: str, plain: PlainText) -> str:
    """The one prompt for both directions, in training and in use."""
    first, second = pair
    return f"{plain(as_clause(as_sentence(first)))} {mask} {plain(as_clause(mid_sentence(second)))}."


def connective_ids(tokenizer: Any) -> list[int]:
    """The tokens "before", "after" and, if the model was fine-tuned to have it, "[none]"."""
    encoded = [tokenizer.encode(f" {word}", add_special_tokens=False) for word in ("before", "after")]
    if any(len(ids) != 1 for ids in encoded):
        raise ModelError(f"{tokenizer.name_or_path!r} has no single tokens for 'before' and 'after'")
    none = tokenizer.get_added_vocab().get(NONE_TOKEN)
    return [ids[0] for ids in encoded] + ([] if none is None else [none])


class MaskedTemporalPredictor:
    def __init__(self, model: MaskedLM, cache: Cache) -> None:
        self._model = model
        self._cache = cache

    def predict(self, pairs: Sequence[Pair]) -> Floats:
        scope = ("temporal-masked", self._model.identity)
        return np.array(self._cache.each(scope, pairs, self._predict)).reshape(len(pairs), 3)

    def _predict(self, pairs: Sequence[Pair]) -> list[list[float]]:
        tokenizer = self._model.tokenizer
        prompts = [temporal_prompt(pair, tokenizer.mask_token, self._model.plain) for pair in pairs]
        wanted = [[connective_ids(tokenizer)]] * len(pairs)
        chances = np.exp(np.concatenate(self._model.at_masks(tokenizer(prompts)["input_ids"], wanted)))
        if chances.shape[1] == 2:  # not fine-tuned: any other word counts as no relation
            chances = np.column_stack([chances, 1 - chances.sum(axis=1)])
        return [row.tolist() for row in chances]
