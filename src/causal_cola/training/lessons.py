"""Turning labelled stories into what the reader's two heads are taught."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from causal_cola.reader.layout import windows
from causal_cola.stages import edits
from causal_cola.stages.clauses import find_clause, join
from causal_cola.training.labelled import Labelled, Rewrite

_IDLE_SHARE = 0.25
_LOWER_CASE_SHARE = 0.1
_ALTERED_SHARE = 0.13
_REWRITTEN_SHARE = 0.6
_DROP_SHARE = 0.25
_UNCAUSED_SHARE = 0.13
_UNCAUSED_STRENGTH = 0.05
_BYSTANDER = 0.15
_CAUSE = 0.8
# A cause that is left untold may still have happened.
_UNTOLD = 0.6


@dataclass(frozen=True)
class Lesson:
    """`strengths` teach the cause head and `chance` the outcome head; either may be absent."""

    events: tuple[str, ...]
    strengths: tuple[float, ...] | None
    chance: float | None
    has_order: bool = True


class Teacher:
    """Varies each story anew whenever it is asked."""

    def __init__(self, stories: Sequence[Labelled], rewrites: Mapping[str, Rewrite], seed: int) -> None:
        self._rewrites = rewrites
        self._random = random.Random(seed)
        self._sentences = [event for story in stories if story.kind != "choice" for event in story.events[1:-1]]

    def lessons(self, story: Labelled) -> Iterator[Lesson]:
        if story.kind == "choice":
            yield Lesson(story.events, story.strengths, None, has_order=False)
            return
        if story.group is None and self._sentences and self._random.random() < _IDLE_SHARE:
            story = self._with_idle_event(story)
        for window in windows(story.events):
            events = tuple(story.events[index] for index in window.shown)
            strengths = tuple(story.strengths[index] for index in window.shown[:-1])
            altered = self._altered(events, strengths, has_premise=story.group is not None)
            # Only beside an altered story, or nearly every ending that the outcome head saw would be likely.
            told = Lesson(events, strengths, 1.0 if altered else None)
            is_lower = story.kind == "rated" and self._random.random() < _LOWER_CASE_SHARE
            yield from (_lower_cased(lesson) if is_lower else lesson for lesson in (told, *altered))

        if self._random.random() < _UNCAUSED_SHARE * (2 if story.group else 1):
            yield from self._uncaused(story)

    def _uncaused(self, story: Labelled) -> Iterator[Lesson]:
        """The story cut off at an idle event. Labelled targets nearly all have a cause, unlike most events."""
        idle = [index for index in range(1, len(story.strengths)) if not story.strengths[index]]
        if story.group and idle:  # only in twins are the events known not to lead to one another
            events = story.events[: self._random.choice(idle) + 1]
        elif self._sentences and (stranger := self._other_action(None)) not in story.events:
            events = (*story.events[: self._random.randint(1, len(story.strengths))], stranger)
        else:
            return
        if len(windows(events)) == 1:
            yield Lesson(events, (_UNCAUSED_STRENGTH,) * (len(events) - 1), None)

    def _with_idle_event(self, story: Labelled) -> Labelled:
        """Without these, style alone would tell the model that the last event is the cause, or the first."""
        last = len(story.strengths)
        at = self._random.choice([0, last, self._random.randint(0, last)])
        host = find_clause(self._random.choice(story.events[: at or 1]))
        idle = self._other_action(host.subject if host and self._random.random() < 0.7 else None)
        return replace(
            story,
            events=(*story.events[:at], idle, *story.events[at:]),
            strengths=(*story.strengths[:at], 0.0, *story.strengths[at:]),
        )

    def _other_action(self, subject: str | None) -> str:
        sentence = self._random.choice(self._sentences)
        clause = find_clause(sentence)
        return join(subject, clause.verb, clause.rest) if subject and clause else sentence

    def _altered(self, events: tuple[str, ...], strengths: tuple[float, ...], has_premise: bool) -> list[Lesson]:
        """The story with a cause undone, and again with a change that should not matter."""
        causes = [index for index, strength in enumerate(strengths) if strength >= _CAUSE]
        # A twin's first event is not marked as a cause, yet changing it does matter.
        bystanders = [index for index in range(has_premise, len(strengths)) if strengths[index] <= _BYSTANDER]
        rewritten = [index for index in causes if events[index] in self._rewrites]
        if not causes or self._random.random() > (_REWRITTEN_SHARE if rewritten else _ALTERED_SHARE):
            return []
        cause = self._random.choice(rewritten or causes)
        changes = [(cause, self._undone(events[cause]), 1 - strengths[cause])]
        if rewritten and self._random.random() < 0.6:
            changes.append((cause, self._rewrites[events[cause]].paraphrase, 1.0))
        elif bystanders:
            bystander = self._random.choice([at for at in bystanders if events[at] in self._rewrites] or bystanders)
            changes.append((bystander, self._undone(events[bystander]), 1 - strengths[bystander]))
        lessons = []
        for index, text, chance in changes:
            if text is None:
                continue
            if self._random.random() < _DROP_SHARE:
                untold = _UNTOLD * max(strengths[index + 1 :], default=0) * (max(strengths[: index + 1]) < _CAUSE)
                lessons.append(Lesson((*events[:index], text, events[-1]), None, chance * (1 - untold)))
            else:
                lessons.append(Lesson((*events[:index], text, *events[index + 1 :]), None, chance))
        return lessons

    def _undone(self, event: str) -> str | None:
        """Made by rule where no opposite is given: sampling thousands would take longer than training."""
        if event in self._rewrites and self._random.random() < 0.75:
            return self._rewrites[event].opposite
        clause = find_clause(event)
        negations = edits.negated(clause) if clause else []
        if negations and self._random.random() < 0.65:
            return negations[0]
        return self._other_action(clause.subject if clause else None) if self._sentences else None


def _lower_cased(lesson: Lesson) -> Lesson:
    return replace(lesson, events=tuple(re.sub(r"(?<= )[A-Z]\w", lambda m: m[0].lower(), e) for e in lesson.events))
