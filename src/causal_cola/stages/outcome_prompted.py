"""The laptop preset's outcome model: two readings by a small instruction model, joined as log-odds.

One asks whether the target follows from the variant. The other is how expected the target's very
words are after the story so far, with the variant as its latest event. Each alone is weak, and they
err in different ways.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from causal_cola.backends.language_model import LanguageModel
from causal_cola.causal.temporal import Floats, logistic
from causal_cola.settings import OutcomeSettings
from causal_cola.stages.outcome import Outcomes
from causal_cola.stages.wording import as_sentence, leading_within
from causal_cola.story import Story

# Bounds a prompt, so that a candidate costs the same in a story of any length.
_CONTEXT_CHARACTERS = 400


class PromptedOutcome:
    def __init__(self, model: LanguageModel, settings: OutcomeSettings) -> None:
        self._model, self._settings = model, settings
        self._as_told = lru_cache(1)(lambda story: self._likelihood(story, story.target - 1, story.candidates[-1:]))

    def score(self, story: Story, index: int, variants: Sequence[str]) -> Outcomes:
        log_odds = np.full(len(variants), self._settings.offset, dtype=float)
        if self._settings.judgement_weight:
            log_odds += self._settings.judgement_weight * self._judgement(story, variants)
        if self._settings.likelihood_weight:
            # Measured against the story as told, or a long target would be unlikely whatever preceded it.
            as_told = self._as_told(story)
            log_odds += self._settings.likelihood_weight * (self._likelihood(story, index, variants) - as_told)
        return Outcomes(logistic(log_odds))

    def _judgement(self, story: Story, variants: Sequence[str]) -> Floats:
        question = f'Based on that, can we conclude that as a result "{as_sentence(story.outcome)}"?'
        prompts = [f"{as_sentence(variant)}\n{question}\nOPTIONS:\n- yes\n- no" for variant in variants]
        return np.array(self._model.yes_log_odds(prompts))

    def _likelihood(self, story: Story, index: int, variants: Sequence[str]) -> Floats:
        nearest_first = reversed(story.events[:index] if self._settings.context else ())
        context = leading_within(nearest_first, _CONTEXT_CHARACTERS)[::-1]
        texts = (" ".join(map(as_sentence, [*context, variant])) for variant in variants)
        outcome = as_sentence(story.outcome)
        return np.array(
            self._model.log_likelihoods([(f"{text} What happened as a result?", outcome) for text in texts])
        )
