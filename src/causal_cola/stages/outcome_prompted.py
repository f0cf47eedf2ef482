"""The laptop preset's outcome model: a small instruction model is asked whether the target follows."""

from collections.abc import Sequence

import numpy as np

from causal_cola.backends.language_model import LanguageModel
from causal_cola.settings import OutcomeSettings
from causal_cola.stages.outcome import Outcomes
from causal_cola.stages.wording import as_sentence
from causal_cola.story import Story


class PromptedOutcome:
    def __init__(self, model: LanguageModel, settings: OutcomeSettings) -> None:
        self._model, self._settings = model, settings

    def score(self, story: Story, index: int, variants: Sequence[str]) -> Outcomes:
        outcome = as_sentence(story.outcome)
        question = f'Based on that, can we conclude that as a result "{outcome}"?\nOPTIONS:\n- yes\n- no'
        odds = np.array(self._model.yes_log_odds([f"{as_sentence(variant)}\n{question}" for variant in variants]))
        return Outcomes(1 / (1 + np.exp(-odds)))
