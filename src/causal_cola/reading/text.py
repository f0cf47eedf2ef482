"""Splitting free text into events."""

import itertools
import re
from typing import Literal, get_args

from causal_cola.errors import InputError
from causal_cola.reading.headings import BULLET, SENTENCE_END, is_item, without_headings
from causal_cola.reading.sentences import split_sentences
from causal_cola.story import MAX_STORY_CHARACTERS

SplitMode = Literal["auto", "sentences", "lines"]

_MIN_WRAP_WIDTH = 22
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|and|but|to|of|with|for|from|at|his|their|that|when))$")


def split_events(text: str, mode: SplitMode = "auto") -> list[str]:
    """The events of `text`: its list items, timeline entries, lines or sentences."""
    if mode not in get_args(SplitMode):
        raise InputError(f"unknown way to split {mode!r}: choose from {', '.join(get_args(SplitMode))}")
    if len(text) > MAX_STORY_CHARACTERS:
        raise InputError(f"the story is longer than the limit of {MAX_STORY_CHARACTERS:,} characters")
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").splitlines()]
    if mode == "lines":
        return [_without_bullet(line) for line in lines if line]
    lines = without_headings(lines)
    has_list = mode == "auto" and sum(is_item(line.lstrip()) for line in lines) > 1
    events: list[str] = []
    for is_text, group in itertools.groupby(lines, key=bool):
        paragraph = list(group) if is_text else []
        first_item = next(
            (at for at, line in enumerate(paragraph) if has_list and is_item(line.lstrip())), len(paragraph)
        )
        prose = [_without_bullet(line) for line in paragraph[:first_item]]
        events += prose if mode == "auto" and _is_one_event_a_line(prose) else split_sentences(" ".join(prose))
        events += _items(paragraph[first_item:])
    return events


def _without_bullet(line: str) -> str:
    text = line.strip()
    bullet = BULLET.match(text)
    return text[bullet.end() :] if bullet else text


def _items(lines: list[str]) -> list[str]:
    """An unmarked line carries on the item above it if it is indented or starts mid-sentence."""
    items: list[str] = []
    margin = 0
    for line in lines:
        text = line.lstrip()
        indent = len(line) - len(text)
        if is_item(text):
            items.append(_without_bullet(text))
            margin = indent
        elif indent > margin or text[0].islower():
            items[-1] += f" {text}"
        else:
            items += split_sentences(text)
    return items


def _is_one_event_a_line(lines: list[str]) -> bool:
    """Not if the lines are wrapped prose, or are paragraphs of their own."""
    if len(lines) < 2 or _is_wrapped(lines):
        return False
    sentences = [len(split_sentences(line)) for line in lines]
    return max(sentences) <= 2 and 2 * sentences.count(2) < len(lines)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a sentence runs over the end of a line, as opposed to a line that just lacks its full stop."""
    width = max(map(len, lines))
    is_prose = width >= _MIN_WRAP_WIDTH and any(re.search(r"[.!?](?:\W|$)", line) for line in lines)
    return is_prose and any(
        _runs_on(line, following, width)
        for line, following in itertools.pairwise(lines)
        if not SENTENCE_END.search(line)
    )


def _runs_on(line: str, following: str, width: int) -> bool:
    if _UNFINISHED.search(line):
        return True
    is_full = len(line) + len(following.split()[0]) >= 0.8 * width
    return is_full and (following[0].islower() or any(len(split_sentences(text)) > 1 for text in (line, following)))
