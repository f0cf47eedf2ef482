"""Where an event's verbs and their two arguments stand, from spaCy's dependency parse.

The paper's semantic role labeller is no longer maintained. The parse's agent stands in for ARG0, and its
object, complement or passive subject for ARG1.
"""

import importlib.metadata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import find_model
from causal_cola.errors import ModelError, first_line, require_extra

Span = tuple[int, int]

_ARG0 = ("nsubj", "csubj")
_ARG1 = ("dobj", "nsubjpass", "csubjpass", "attr", "acomp", "ccomp", "xcomp", "oprd")
_PART_OF_VERB = ("aux", "auxpass", "neg", "prt")


class RoleParser:
    def __init__(self, name: str, cache: Cache) -> None:
        require_extra("spacy", "paper", "Polyjuice's format")
        self._name, self._cache = name, cache
        if Path(name).expanduser().is_dir():
            self._name = str(Path(name).expanduser())
            self.revision = find_model(name).revision
            return
        try:
            self.revision = importlib.metadata.version(name)
        except (importlib.metadata.PackageNotFoundError, ValueError):
            raise ModelError(f"spaCy's pipeline {name!r} is not installed: python -m spacy download {name}") from None

    @cached_property
    def _pipeline(self) -> Any:
        import spacy

        try:
            return spacy.load(self._name, exclude=["ner", "lemmatizer"])
        except Exception as error:  # a wrong package or a damaged folder each fail in their own way
            raise ModelError(f"cannot load spaCy's pipeline {self._name!r}: {first_line(error)}") from error

    def spans(self, event: str) -> list[Span]:
        key = ("roles", self._name, self.revision, event)
        return [(start, end) for start, end in self._cache.one(key, lambda: role_spans(self._pipeline(event)))]


def role_spans(parsed: Any) -> list[Span]:
    """In characters: ARG0, V and ARG1 of each verb."""
    verbs = [token for token in parsed if token.pos_ in ("VERB", "AUX") and token.dep_ not in _PART_OF_VERB]
    phrases = (parsed[first : last + 1] for verb in verbs for first, last in _roles(verb))
    return list(dict.fromkeys((phrase.start_char, phrase.end_char) for phrase in phrases))


def _roles(verb: Any) -> Iterator[Span]:
    """First and last tokens."""
    children = list(verb.children)
    agents = [child for child in children if child.dep_ in _ARG0]
    agents += [agent for by in children if by.dep_ == "agent" for agent in by.children if agent.dep_ == "pobj"]
    yield from map(_extent, agents)

    # With its auxiliaries, or no fill could turn "didn't eat" round. The "to" of an infinitive stays.
    own = {child.i for child in children if child.dep_ in _PART_OF_VERB and child.lower_ != "to"}
    first = last = verb.i
    while first - 1 in own:
        first -= 1
    while last + 1 in own:
        last += 1
    yield first, last

    themes = [child for child in children if child.dep_ in _ARG1]
    # In "went to the shop", the phrase is all that there is to change.
    yield from map(_extent, themes or [child for child in children if child.dep_ == "prep"][:1])


def _extent(head: Any) -> Span:
    return head.left_edge.i, head.right_edge.i
