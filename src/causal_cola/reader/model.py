"""Running a reader: each passage is read once, whichever head it is wanted for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from causal_cola.backends.adapted_encoder import Int8Encoder, TokenEncoder, TorchEncoder
from causal_cola.backends.devices import batch_tokens
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.tokens import PlainTokenizer, equal_length_batches, require_fit
from causal_cola.causal.temporal import Floats
from causal_cola.reader.folder import find_files, open_reader
from causal_cola.reader.heads import Heads
from causal_cola.reader.layout import passage, token_limit, windows
from causal_cola.story import Story

Events = tuple[str, ...]


@dataclass(frozen=True)
class CauseScores:
    """For each candidate, in log-odds: what the words say, and the term learned for its distance."""

    content: Floats
    distance: Floats

    @property
    def total(self) -> Floats:
        return self.content + self.distance


def reader_model(name: str, runtime: Runtime) -> "ReaderModel":
    return runtime.shared(("reader", name), lambda: ReaderModel(name, runtime))


class ReaderModel:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self.files, self._cache = open_reader(find_files(name)), runtime.cache
        base, adapter = self.files.base, self.files.adapter
        runtime.revisions.update({name: self.files.revision, base.name: base.revision})
        self._batch_tokens = batch_tokens(runtime.place)
        self._encoder: TokenEncoder = TorchEncoder(base, adapter, runtime.place, runtime.half)
        self.is_int8 = runtime.runs_in_int8(base) and runtime.place == "cpu"
        if self.is_int8:
            self._encoder = Int8Encoder(base, adapter)

    @cached_property
    def _heads(self) -> Heads:
        return Heads(self.files.own)

    @cached_property
    def _tokenizer(self) -> PlainTokenizer:
        return PlainTokenizer(self.files.base.folder)

    def cause_scores(self, stories: Sequence[Story]) -> list[CauseScores]:
        """Events after the target are not read: they cannot have caused it."""
        planned = [windows(story.events[: story.target + 1]) for story in stories]
        passages = [
            tuple(story.events[index] for index in window.shown)
            for story, own in zip(stories, planned, strict=True)
            for window in own
        ]
        readings = iter(self._read(passages))
        found = []
        for story, own in zip(stories, planned, strict=True):
            content = []
            for window in own:
                causes, _ = next(readings)
                content += [causes[window.shown.index(index)] for index in window.scored]
            distance = [self._heads.distance_term(story.target - index) for index in range(story.target)]
            found.append(CauseScores(np.array(content), np.array(distance)))
        return found

    def ending_log_odds(self, passages: Sequence[Events]) -> Floats:
        """How likely each passage's last event is, after the others."""
        return np.array([ending for _, ending in self._read(passages)])

    def _read(self, passages: Sequence[Events]) -> list[Any]:
        scope = ("reader", self.files.revision, self.files.base.revision, self._encoder.identity)
        return self._cache.each(scope, passages, self._compute)

    def _compute(self, texts: list[Events]) -> list[Any]:
        passages = [passage(events, self._tokenizer) for events in texts]
        longest = max(len(item.ids) for item in passages)
        require_fit(longest, token_limit(self.files.base.config()), self.files.base.name)
        readings: list[Any] = [None] * len(passages)
        for batch in equal_length_batches([item.ids for item in passages], self._batch_tokens):
            for index, tokens in zip(batch, self._encoder.states([passages[at].ids for at in batch]), strict=True):
                events = [tokens[start:end].mean(axis=0) for start, end in passages[index].spans]
                readings[index] = self._heads(np.stack(events))
        return readings
