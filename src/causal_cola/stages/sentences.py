"""Telling usable samples from fragments, repeats and restatements."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from causal_cola.backends.language_model import Sample
from causal_cola.stages.clauses import BE, DETERMINERS, HAVE, NEGATION, PREPOSITIONS
from causal_cola.stages.wording import as_sentence

T = TypeVar("T")

_FIRST_SENTENCE = re.compile(r"""(.*?(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bMrs)[.!?]["”]?)(?:\s|$)""")
_NOISE = re.compile(r"[_<>\[\]{}|*#\ufffd]|\.\.|\b(\w+) \1\b|\b(?:blank|contradicts?|sentence)\b", re.IGNORECASE)
_DANGLING = frozenset("a an the and or but because of my your its our their not".split()) | BE  # noqa: SIM905
_EMPHASIS = frozenset("very really so quite too just also still all that and do does did".split())  # noqa: SIM905
_PERSONAL = frozenset("i you he she it we they me him us them".split())  # noqa: SIM905
# One of these can turn a sentence round while leaving its other words in place.
_REVERSERS = "almost failed forgot hardly nearly pretended rarely refused stopped tried wanted"
_OPPOSITES = [("on", "off"), ("up", "down"), ("in", "out"), ("with", "without"), ("before", "after")]
_FILLER = (DETERMINERS | PREPOSITIONS | BE | HAVE | _EMPHASIS | _PERSONAL) - {"another", "no"}
_MOST = 0.75


def words_of(text: str) -> tuple[str, ...]:
    """The same for two texts that differ only in case, punctuation or "n't" for "not"."""
    spelled_out = re.sub(r"n['’]t\b", " not", text.lower())
    return tuple(re.findall(r"\w+", spelled_out))


def whole_sentence(sample: Sample, prefix: str = "") -> str | None:
    """The sample's first sentence, tidied, or None for a fragment, a question or debris.

    The prefix is the user's own text, so it is taken as it stands.
    """
    written = sample.text[len(prefix) :].rstrip()
    line, line_break, _ = (written if prefix else written.lstrip()).partition("\n")
    first = _FIRST_SENTENCE.match(line)
    if not (first or sample.finished or line_break):
        return None
    added = first[1] if first else line
    if not words_of(added) or _NOISE.search(added) or added.endswith(("?", ",", ":", ";")) or added.count('"') % 2:
        return None
    text = " ".join((prefix + added).split())
    words = words_of(text)
    return as_sentence(text) if len(words) >= (2 if prefix else 3) and words[-1] not in _DANGLING else None


def restates(text: str, event: str) -> bool:
    """Whether `text` leaves `event` standing: it adds no word of its own, or keeps nearly all of the event's."""
    if len(NEGATION.findall(text)) != len(NEGATION.findall(event)):
        return False
    own, original = _content(text), _content(event)
    added, kept = set(own) - set(original), set(own) & set(original)
    roles_swapped = len(own) > 2 and own != original and own[:1] + own[-1:] == original[-1:] + original[:1]
    changed = set(words_of(text)) ^ set(words_of(event))
    if roles_swapped or any(changed.issuperset(pair) for pair in _OPPOSITES) or added & set(_content(_REVERSERS)):
        return False
    return not added or (len(kept) > 1 and len(kept) >= _MOST * len(set(original)))


def _content(text: str) -> list[str]:
    """Stems, crudely: enough to see "truck" in "trucks" and "fails" in "failed"."""
    return [re.sub(r"(?<=\w\w\w)(?:ing|ed|es|e|s)$", "", word) for word in words_of(text) if word not in _FILLER]


def unseen(texts: Iterable[str]) -> Iterator[str]:
    seen = set()
    for text in texts:
        if (words := words_of(text)) not in seen:
            seen.add(words)
            yield text


def distinct(texts: Iterable[str]) -> list[str]:
    return list(unseen(texts))


def interleave(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each group, then the second of each: cut anywhere, the groups are evenly represented."""
    for row in itertools.zip_longest(*groups):
        yield from (item for item in row if item is not None)
