"""A story: events in order, and the one whose causes are wanted."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass

from causal_cola.errors import InputError

MAX_EVENTS = 500
MAX_EVENT_WORDS = 150
MAX_EVENT_CHARACTERS = 1_500
MAX_STORY_CHARACTERS = MAX_EVENTS * MAX_EVENT_CHARACTERS


@dataclass(frozen=True)
class Story:
    """Build one with `Story.of`, which checks it. `target` counts from 0."""

    events: tuple[str, ...]
    target: int

    @classmethod
    def of(cls, events: Iterable[str], target: int | None = None, *, first: int = 0) -> "Story":
        """`first` is the number of the first event in `target`: 0 in Python and JSON, 1 for people."""
        checked = check_events(events)
        if target is None:
            return cls(checked, len(checked) - 1)
        number = whole_number(target, "the target")
        lowest, highest = first + 1, first + len(checked) - 1
        if not lowest <= number <= highest:
            raise InputError(
                f"target {number} is out of range: choose {lowest} to {highest} "
                f"(events count from {first}, and the first has nothing before it)"
            )
        return cls(checked, number - first)

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.events[: self.target]

    @property
    def outcome(self) -> str:
        return self.events[self.target]

    def check_top_k(self, top_k: int | None) -> None:
        if top_k is not None and not 1 <= whole_number(top_k, "top-k") <= self.target:
            raise InputError(f"top-k {top_k} is out of range: choose 1 to {self.target}, the events before the target")

    def check_alternative(self, number: int, text: str, *, first: int = 0) -> tuple[int, str]:
        """The index of the event to replace, and its replacement. `first` is as for `Story.of`."""
        if not first <= whole_number(number, "a what-if's event") < first + self.target:
            raise InputError(f"what-if event {number} is out of range: choose {first} to {first + self.target - 1}")
        return number - first, check_event(text, "the what-if")


def check_events(events: Iterable[str]) -> tuple[str, ...]:
    """The events with their white space tidied, if they make a story within the limits."""
    if isinstance(events, str):
        raise InputError("expected a list of events, not one text; `Reasoner.explain` splits a text")
    given = tuple(events)
    if not given:
        raise InputError("the story has no text")
    if len(given) > MAX_EVENTS:
        raise InputError(f"the story has {len(given)} events; the limit is {MAX_EVENTS}")
    checked = tuple(check_event(event, f"event {number}") for number, event in enumerate(given, 1))
    if len(checked) == 1:
        raise InputError("the story has one event; give at least two, as sentences or one a line (see --events)")
    return checked


def check_event(event: object, name: str) -> str:
    if not isinstance(event, str):
        raise InputError(f"{name} is {type(event).__name__}, not text")
    words = event.split()
    text = " ".join(words)
    if not any(character.isalnum() for character in text):
        raise InputError(f"{name} has no words")
    if len(words) > MAX_EVENT_WORDS:
        raise InputError(f"{name} has {len(words)} words; the limit is {MAX_EVENT_WORDS}, so split it")
    if len(text) > MAX_EVENT_CHARACTERS:
        raise InputError(f"{name} has {len(text)} characters; the limit is {MAX_EVENT_CHARACTERS}")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise InputError(f"{name} holds bytes that are not text; save the story as UTF-8")
    return text


def whole_number(value: int, name: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    return operator.index(value)
