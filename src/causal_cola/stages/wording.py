"""Fitting an event into a longer sentence."""

import re
from collections.abc import Iterable

# Only these lose their capital inside a sentence: any other first word may be a name.
_COMMON_OPENERS = frozenset(
    """a after all an as at because before but by during each eventually every everyone finally for he her
    his however if in it its last later luckily most my next no nobody now on once one our she so some someone
    soon suddenly that the their then there these they this those today unfortunately we when while with
    yesterday you your""".split()  # noqa: SIM905
)


def as_clause(event: str) -> str:
    """Without its closing punctuation."""
    return event.rstrip(" .!?…") or event


def mid_sentence(event: str) -> str:
    """With a small first letter, unless the first word may be a name or is "I"."""
    opener = re.match(r"[A-Za-z]+", event)
    return event[0].lower() + event[1:] if opener and opener[0].lower() in _COMMON_OPENERS else event


def as_sentence(text: str) -> str:
    """With a capital and one closing mark."""
    text = re.sub(r"(?<=[!?])\.$", "", text)
    closed = text if re.search(r"""[.!?…]["'”’)]*$""", text) else f"{text}."
    return closed[:1].upper() + closed[1:]


def leading_within(events: Iterable[str], characters: int) -> list[str]:
    """As many whole events from the start as fit, and always the first."""
    kept: list[str] = []
    for event in events:
        characters -= len(event) + 1
        if kept and characters < 0:
            break
        kept.append(event)
    return kept
