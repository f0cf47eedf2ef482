"""Splitting free text into events."""

import itertools
import logging
import re
from typing import Literal, get_args

from causal_cola.errors import InputError
from causal_cola.story import MAX_STORY_CHARACTERS

logger = logging.getLogger(__name__)

SplitMode = Literal["auto", "sentences", "lines"]

_HEADING = re.compile(r"#{1,6}\s")
_RULE = re.compile(r"([-=*_])(?:\s*\1){2,}")
_BULLET = re.compile(r"(?:[-*+•–]|\(?\d{1,3}[.)])\s+")
_TIME = re.compile(r"\[?(?:\d{1,2}:\d\d|\d{4}-\d\d-\d\d)")
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]]*$""")
_MAX_TITLE_WORDS = 12
_MIN_WRAP_WIDTH = 30


def split_events(text: str, mode: SplitMode = "auto") -> list[str]:
    """The events of `text`: its list items, timeline entries, lines or sentences."""
    if mode not in get_args(SplitMode):
        raise InputError(f"unknown way to split {mode!r}: choose from {', '.join(get_args(SplitMode))}")
    if len(text) > MAX_STORY_CHARACTERS:
        raise InputError(f"the story is longer than the limit of {MAX_STORY_CHARACTERS:,} characters")
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").splitlines()]
    if mode == "lines":
        return [_without_bullet(line.strip()) for line in lines if line]
    lines = _without_headings(lines)
    written = [line.strip() for line in lines if line]
    if mode == "auto" and sum(map(_is_marked, written)) > 1:
        return _items([line for line in lines if line])
    groups = itertools.groupby((_without_bullet(line.strip()) for line in lines), key=bool)
    paragraphs = [list(group) for is_text, group in groups if is_text]
    if mode == "auto" and _is_one_event_a_line(paragraphs):
        return [line for paragraph in paragraphs for line in paragraph]
    return [sentence for paragraph in paragraphs for sentence in split_sentences(" ".join(paragraph))]


def split_sentences(paragraph: str) -> list[str]:
    from sentencex import segment

    sentences: list[str] = []
    for piece in segment("en", " ".join(paragraph.split())):
        if sentences and not any(character.isalnum() for character in piece):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return [sentence.strip() for sentence in sentences if sentence.strip()]


def _without_headings(lines: list[str]) -> list[str]:
    """Markdown headings and rules, and a title above the story, become empty lines."""
    headings = {at for at, line in enumerate(lines) if _HEADING.match(line.lstrip())}
    kept = ["" if at in headings or _RULE.fullmatch(line.strip()) else line for at, line in enumerate(lines)]
    written = [at for at, line in enumerate(kept) if line]
    if len(written) > 1 and _is_title(kept[written[0]].strip(), kept[written[0] + 1 :]):
        headings.add(written[0])
        kept[written[0]] = ""
    for at in sorted(headings):
        logger.info("Line %d is read as a heading, not an event: %s", at + 1, lines[at].strip())
    return kept


def _is_title(line: str, below: list[str]) -> bool:
    """A short, unpunctuated first line, set apart from a story that is written differently."""
    if _is_marked(line) or _SENTENCE_END.search(line) or len(line.split()) > _MAX_TITLE_WORDS:
        return False
    body = [text.strip() for text in below if text]
    if _is_marked(body[0]):
        return True
    return not below[0] and (line.endswith(":") or bool(_SENTENCE_END.search(body[-1])))


def _is_marked(line: str) -> bool:
    return bool(_BULLET.match(line) or _TIME.match(line))


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def _items(lines: list[str]) -> list[str]:
    """An unmarked line carries on the item above it if it is indented or starts mid-sentence."""
    items: list[str] = []
    margin = 0
    for line in lines:
        text = line.lstrip()
        indent = len(line) - len(text)
        if items and not _is_marked(text) and (indent > margin or text[0].islower()):
            items[-1] += f" {text}"
        else:
            items.append(_without_bullet(text))
            margin = indent
    return items


def _is_one_event_a_line(paragraphs: list[list[str]]) -> bool:
    lines = [line for paragraph in paragraphs for line in paragraph]
    if len(lines) < 2 or any(map(_is_wrapped, paragraphs)):
        return False
    several_sentences = sum(len(split_sentences(line)) > 1 for line in lines)
    return 2 * several_sentences < len(lines)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a sentence runs over the end of a line, as opposed to a line that just lacks its full stop."""
    width = max(map(len, lines))
    is_punctuated = any(re.search(r"[.!?](?:\W|$)", line) for line in lines)
    return any(
        (lines[0][0].isupper() and following[0].islower())
        or (is_punctuated and width >= _MIN_WRAP_WIDTH and _ends_mid_sentence(line, following, width))
        for line, following in itertools.pairwise(lines)
        if not _SENTENCE_END.search(line)
    )


def _ends_mid_sentence(line: str, following: str, width: int) -> bool:
    is_full = len(line) + len(following.split()[0]) >= width
    is_unfinished = re.search(r"(?:,|\b(?:a|an|the|and|but|to|of|with|for|from|at|his|their|that|when))$", line)
    return bool(is_unfinished) or (is_full and (len(split_sentences(line)) > 1 or len(split_sentences(following)) > 1))
