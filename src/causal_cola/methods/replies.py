"""Reading which events a chat model's reply names as the causes."""

import itertools
import re

from causal_cola.stages.sentences import words_of
from causal_cola.story import Story

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ORDINAL = f"(?:{'|'.join(_ORDINALS)})"
_NUMBER = r"(?:#|e|event )?\d{1,3}\b"
_JOINT = r"(?:[\s,;&]|\band\b)+"
_NUMBERS = rf"{_NUMBER}(?:{_JOINT}{_NUMBER})*"
_LEAD = r"\b(?:events?(?: numbers?)?|answer|causes?)(?: is| are)?:?\s*|\b(?=e\d)|^\W*"
_MENTION = re.compile(rf"(?:{_LEAD})({_NUMBERS})|\b({_ORDINAL}(?:{_JOINT}(?:the )?{_ORDINAL})*) events?\b")
_BARE_ANSWER = re.compile(rf"\W*(?:answer\W*)?(?:events? )?{_NUMBERS}\W*")
_LIST_ITEM = re.compile(r"\W*(?:\d+[.)]\s|(?:event )?\d+\s*:)")
_RANGE = re.compile(r"\b(\d{1,3})(?:[-–]| to | through )(\d{1,3})\b")
_RULED_OUT = re.compile(
    r"(?:\bnot|n't) (?:a |the )?(?:\w+ )?(?:causes?|relevant|related)\b|\b(?:irrelevant|unrelated)\b"
)
_NO_CAUSE = re.compile(r"\W*(?:answer\W*)?(?:none|no event)\b")
_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)


def named_events(reply: str, story: Story) -> list[int] | None:
    """The candidates that a reply gives as its answer, in its order; None if it gives no answer.

    The answer is the first line that names any, and the lines like it that follow in a list. The
    rest is explanation, which mentions events in order to rule them out.
    """
    answer = _THINKING.sub("", reply).replace("*", "").strip().lower()
    if _NO_CAUSE.match(answer):
        return []
    if _recites(answer, story):
        return None
    lines = _RANGE.sub(_spell_out, answer).splitlines()
    for start, line in enumerate(lines):
        if named := _mentions(line, story):
            is_alike = _BARE_ANSWER.fullmatch if _BARE_ANSWER.fullmatch(line) else _LIST_ITEM.match
            run = list(itertools.takewhile(is_alike, lines[start:]))
            named += [index for following in run[1:] for index in _mentions(following, story)]
            return list(dict.fromkeys(named))
    return None


def _spell_out(span: re.Match[str]) -> str:
    return ", ".join(map(str, range(int(span[1]), int(span[2]) + 1))) or span[0]


def _recites(answer: str, story: Story) -> bool:
    """Whether the reply opens by listing the whole chain again, which chooses nothing."""
    listed = [re.match(r"\W*event (\d+)\b", line) for line in answer.splitlines() if line.strip()]
    return [found and found[1] for found in listed[: story.target + 1]] == [str(n + 1) for n in range(story.target + 1)]


def _mentions(line: str, story: Story) -> list[int]:
    """The candidates in the line's first sentence that names any by number or, failing that, those quoted whole."""
    text = re.sub(r"^\s*\d+[.)]\s+(?=event \d)", "", line)  # a list's own numbering
    sentences = [part for part in re.split(r"(?<=[a-z\d][.!?])\s+", text) if not _RULED_OUT.search(part)]
    spoken = f" {' '.join(words_of(' '.join(sentences)))} "
    places = {index: spoken.find(f" {' '.join(words_of(event))} ") for index, event in enumerate(story.candidates)}
    quoted = sorted((index for index, place in places.items() if place >= 0), key=places.__getitem__)
    if quoted and re.match(r"\s*\d+[.)]\s", text):
        return quoted
    for sentence in sentences:
        numbers = [
            int(word) if word.isdigit() else _ORDINALS.index(word) + 1
            for found in _MENTION.finditer(sentence)
            for word in re.findall(rf"\d+|{_ORDINAL}", found[1] or found[2])
        ]
        if named := [number - 1 for number in numbers if 1 <= number <= story.target]:
            return named
    return quoted
