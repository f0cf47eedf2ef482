"""How a story is put before the encoder, in training and in use alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causal_cola.backends.tokens import PlainTokenizer
from causal_cola.stages.wording import as_sentence

# The longest stories that the model was trained on, and about 250 tokens.
WINDOW_EVENTS = 12
WINDOW_CHARACTERS = 1_000
_LAST_EVENTS = 2
_CUE = "As a result:"


@dataclass(frozen=True)
class Passage:
    """Token ids, and the slice of them that each event takes. The last event is the outcome."""

    ids: list[int]
    spans: list[tuple[int, int]]


def passage(events: Sequence[str], tokenizer: PlainTokenizer) -> Passage:
    *earlier, outcome = map(as_sentence, events)
    ids, spans = tokenizer.spans([*earlier, _CUE, outcome])
    return Passage(ids, [*spans[:-2], spans[-1]])


def token_limit(config: Mapping[str, Any]) -> int:
    """T5's positions are relative, so for it this bounds only time and memory. RoBERTa keeps two for itself."""
    return int(config.get("max_position_embeddings", 4096)) - 2


@dataclass(frozen=True)
class Window:
    """The events that are read together, the outcome last, and the candidates that this reading scores."""

    shown: tuple[int, ...]
    scored: range


def windows(events: Sequence[str]) -> list[Window]:
    """Windows that score every event before the last exactly once.

    A story too long for one is read in runs of neighbours. Each run comes with the opening, the
    outcome and the events just before it, as far as they leave room.
    """
    target = len(events) - 1

    def fits(shown: set[int], characters: int = WINDOW_CHARACTERS) -> bool:
        return len(shown) <= WINDOW_EVENTS and sum(len(events[index]) for index in shown) <= characters

    if fits(set(range(len(events)))):
        return [Window(tuple(range(len(events))), range(target))]
    frame = {target}
    for index in (0, *range(target - 1, 0, -1)[:_LAST_EVENTS]):
        if fits(frame | {index}, WINDOW_CHARACTERS // 2):
            frame.add(index)
    found, start = [], 0
    while start < target:
        end = start + 1
        while end < target and fits(frame | set(range(start, end + 1))):
            end += 1
        found.append(Window(tuple(sorted(frame | set(range(start, end)))), range(start, end)))
        start = end
    return found
