"""The multistamp covariate sampler (Equation 8, Section 7.3): what may have come before each event."""

import itertools
from collections.abc import Sequence
from typing import Protocol

from causal_cola.backends.language_model import Draw, Writer
from causal_cola.progress import track
from causal_cola.settings import CovariateSettings
from causal_cola.stages.sentences import distinct, interleave, restates, whole_sentence
from causal_cola.stages.wording import as_sentence, leading_within
from causal_cola.story import Story

_QUESTIONS = (
    "What probably happened right before this?",
    "What happened earlier that day?",
    "Write the sentence that comes before this in a story.",
)
_SAMPLES_A_DRAW = 16
_INTERSECTION_CHARACTERS = 1_600


class CovariateSampler(Protocol):
    def sample(self, story: Story) -> list[list[str]]:
        """For each candidate, in story order, distinct events that precede it."""
        ...


def merge_evenly(stamps: Sequence[Sequence[str]], limit: int) -> list[str]:
    """Equation 8's union of the sets sampled before events 1 to i. Later stamps get any remainder."""
    return distinct(itertools.islice(interleave(reversed(stamps[-limit:])), 4 * limit))[:limit]


class PromptedCovariates:
    def __init__(self, model: Writer, settings: CovariateSettings) -> None:
        self._model, self._settings = model, settings

    def sample(self, story: Story) -> list[list[str]]:
        if self._settings.sampler == "intersection":
            # The nearest later events stand for all of them in a story too long for one prompt.
            contexts = [
                tuple(leading_within(story.events[index : story.target + 1], _INTERSECTION_CHARACTERS))
                for index in range(story.target)
            ]
        else:
            contexts = [(event,) for event in story.candidates]
        sampled = {context: self.before(context) for context in track(dict.fromkeys(contexts), "Covariates")}
        stamps = [sampled[context] for context in contexts]
        if self._settings.sampler == "union":
            stamps = [merge_evenly(stamps[: index + 1], self._settings.at_most) for index in range(len(stamps))]
        return [distinct([*(self._settings.own or ()), *sampled]) for sampled in stamps]

    def before(self, events: Sequence[str]) -> list[str]:
        """Whole, distinct sentences that precede all of `events`, drawn until there are enough."""
        settings = self._settings
        found: list[str] = []
        for attempt in range(2 + 2 * settings.at_least // _SAMPLES_A_DRAW):
            prompt = self._prompt([as_sentence(event) for event in events], attempt)
            draw = Draw(prompt, _SAMPLES_A_DRAW, settings.max_tokens, settings.temperature, attempt=attempt)
            sentences = filter(None, map(whole_sentence, self._model.sample(draw)))
            found = distinct([*found, *(text for text in sentences if not any(restates(text, e) for e in events))])
            if len(found) >= min(settings.at_least, settings.at_most):
                break
        return found[: settings.at_most]

    def _prompt(self, events: list[str], attempt: int) -> str:
        text = " ".join(events)
        if self._settings.style == "continuation":
            if len(events) == 1:
                return f"{text} Before that,"
            return f"There are temporally ordered events [{text}]. Before all events,"
        if len(events) == 1:
            return f"{text} {_QUESTIONS[attempt % len(_QUESTIONS)]}"
        return f"{text} What probably happened before all of these events?"
