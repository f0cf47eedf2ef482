"""The multistamp covariate sampler (Equation 8, Section 7.3): what may have come before each event."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from causal_cola.backends.language_model import Draw, Writer, is_parallel
from causal_cola.parallel import each
from causal_cola.progress import track
from causal_cola.settings import CovariateSettings
from causal_cola.stages.sentences import distinct, interleave, restates, unseen, whole_sentence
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


def merge_evenly(stamps: Sequence[Iterable[str]], limit: int) -> list[str]:
    """Equation 8's union of the sets sampled before events 1 to i. Later stamps get any remainder."""
    merged = itertools.islice(interleave(reversed(stamps[-limit:])), 4 * limit)
    return list(itertools.islice(unseen(merged), limit))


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
        shares = self._shares(contexts)
        streams = each(lambda context: self._begun(context, shares[context]), shares, is_parallel(self._model))
        sampled = dict(zip(shares, track(streams, "Covariates", len(shares)), strict=True))

        def stamp(context: tuple[str, ...]) -> Iterator[str]:
            sampled[context], own = itertools.tee(sampled[context])
            return own

        limit, is_union = self._settings.at_most, self._settings.sampler == "union"
        reaches = [contexts[max(0, end - limit) if is_union else end - 1 : end] for end in range(1, len(contexts) + 1)]
        merged = (merge_evenly([stamp(context) for context in reach], limit) for reach in reaches)
        return [distinct([*(self._settings.own or ()), *found]) for found in merged]

    def _shares(self, contexts: list[tuple[str, ...]]) -> dict[tuple[str, ...], int]:
        """How many of each stamp's covariates will surely be used. In a union, a later event's share is smaller."""
        shares: dict[tuple[str, ...], int] = {}
        for merged, context in enumerate(contexts, 1):
            among = merged if self._settings.sampler == "union" else 1
            shares.setdefault(context, math.ceil(self._settings.at_most / among))
        return shares

    def _begun(self, events: Sequence[str], count: int) -> Iterator[str]:
        """`count` are sampled now, and the rest only if repeats make a merge read on."""
        if type(self).before is not PromptedCovariates.before:  # a subclass's own way of sampling
            return iter(self.before(events))
        stream = self._stream(events)
        return itertools.chain(list(itertools.islice(stream, count)), stream)

    def before(self, events: Sequence[str]) -> list[str]:
        """Whole, distinct sentences that precede all of `events`, drawn until there are enough."""
        return list(self._stream(events))

    def _stream(self, events: Sequence[str]) -> Iterator[str]:
        settings = self._settings
        found: list[str] = []
        for attempt in range(2 + 2 * settings.at_least // _SAMPLES_A_DRAW):
            prompt = self._prompt([as_sentence(event) for event in events], attempt)
            draw = Draw(prompt, _SAMPLES_A_DRAW, settings.max_tokens, settings.temperature, attempt=attempt)
            sentences = filter(None, map(whole_sentence, self._model.sample(draw)))
            known = len(found)
            found = distinct([*found, *(text for text in sentences if not any(restates(text, e) for e in events))])
            yield from found[known : settings.at_most]
            if len(found) >= min(settings.at_least, settings.at_most):
                return

    def _prompt(self, events: list[str], attempt: int) -> str:
        text = " ".join(events)
        if self._settings.style == "continuation":
            if len(events) == 1:
                return f"{text} Before that,"
            return f"There are temporally ordered events [{text}]. Before all events,"
        if len(events) == 1:
            return f"{text} {_QUESTIONS[attempt % len(_QUESTIONS)]}"
        return f"{text} What probably happened before all of these events?"
