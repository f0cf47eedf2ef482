"""Reading the labelled stories that a reader learns from, whichever way they were labelled."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from causal_cola.errors import InputError
from causal_cola.reading.datasets import cause_indices, twin_of
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import cell_value, story_of
from causal_cola.story import Story, check_events

# How likely a reader is to call an event a cause, by its rating: none, background, second, main.
RATING_STRENGTHS = (0.02, 0.12, 0.45, 0.9)
MAIN_CAUSE = 3


@dataclass(frozen=True)
class Labelled:
    """Events up to an outcome, and how surely each earlier one caused it, from 0 to 1.

    The stories of one `group` are twins. A "choice" lines up answers that never happen together.
    """

    events: tuple[str, ...]
    strengths: tuple[float, ...]
    kind: Literal["marked", "rated", "choice"] = "marked"
    group: str | None = None


@dataclass(frozen=True)
class Rewrite:
    paraphrase: str
    opposite: str


def story_key(events: Sequence[str]) -> str:
    """Lets ratings be shared without the text of stories that are someone else's."""
    return hashlib.sha256("\n".join(events).encode()).hexdigest()[:16]


def read_texts(paths: Sequence[str | Path]) -> dict[str, tuple[str, ...]]:
    stories = (story_of(record).events for path in paths for record in read_records(path))
    return {story_key(events): events for events in stories}


def read_labelled(path: str | Path, texts: Mapping[str, tuple[str, ...]]) -> list[Labelled]:
    found = [labelled for record in read_records(path) for labelled in _labelled(record, texts)]
    if not found:
        raise InputError(f"{path} holds no story")
    return found


def read_rewrites(path: str | Path) -> dict[str, Rewrite]:
    rows = (sentences_of(record, "text", "paraphrase", "opposite") for record in read_records(path))
    return {text: Rewrite(paraphrase, opposite) for text, paraphrase, opposite in rows}


def sentences_of(record: Record, *names: str) -> tuple[str, ...]:
    if record.problem or not all(record.fields.get(name) for name in names):
        raise record.error(record.problem or f"the row needs {', '.join(names)}")
    try:
        return check_events([record.fields[name] for name in names])
    except InputError as error:
        raise record.error(error) from error


def _labelled(record: Record, texts: Mapping[str, tuple[str, ...]]) -> Iterator[Labelled]:
    fields = record.fields
    if "premise" in fields:
        yield from _choice(record)
    elif fields.get("ratings") not in (None, ""):
        for story, ratings in rated_targets(record, texts):
            strengths = tuple(RATING_STRENGTHS[rating] for rating in ratings)
            yield Labelled((*story.candidates, story.outcome), strengths, "rated")
    else:
        story = story_of(record)
        if fields.get("cause_idx") in (None, ""):
            raise record.error('no label: give "cause_idx" (from 0, or [] for none) or "ratings"')
        causes = cause_indices(record, "cause_idx", story)
        group = twin_of(record) and f"{record.source}/{twin_of(record)}"
        strengths = tuple(float(index in causes) for index in range(story.target))
        yield Labelled((*story.candidates, story.outcome), strengths, group=group)


def rated_targets(record: Record, texts: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[Story, list[int]]]:
    """One list of ratings is for the row's target. Of several, each is for the event after those it rates."""
    key = record.fields.get("story_sha256")
    if key is not None and str(key) not in texts:
        raise record.error("the rated story is in none of the files given with --texts")
    story = story_of(record) if key is None else Story.of(texts[str(key)])
    given: Any = cell_value(record.fields.get("ratings"))
    is_nested = isinstance(given, list) and bool(given) and all(isinstance(row, list) for row in given)
    for row in given if is_nested else [given]:
        if not isinstance(row, list) or not all(type(rating) is int and 0 <= rating <= MAIN_CAUSE for rating in row):
            raise record.error(f"ratings must be a list of whole numbers from 0 to {MAIN_CAUSE}")
        if not (0 < len(row) < len(story.events) if is_nested else len(row) == story.target):
            raise record.error(f"{len(row)} ratings do not fit: give one for each event before the target")
        yield Story(story.events, len(row)), row


def _choice(record: Record) -> Iterator[Labelled]:
    """An e-CARE question, as a story in which the right cause and a wrong one both come before the effect."""
    premise, *answers = sentences_of(record, "premise", "hypothesis1", "hypothesis2")
    asked, best = str(record.fields.get("ask_for")).lower(), cell_value(record.fields.get("label"))
    if asked not in ("cause", "effect") or type(best) is not int or best not in (0, 1):
        raise record.error('"ask-for" must be cause or effect, and "label" 0 or 1')
    if asked == "cause":
        yield Labelled((*answers, premise), (float(best == 0), float(best == 1)), "choice")
    else:
        for number, answer in enumerate(answers):
            yield Labelled((premise, answer), (float(number == best),), "choice", record.place)
