"""The paper's intervention generator: Polyjuice (Wu et al., 2021) fills a blank where a verb or argument stood."""

import itertools
import re
from collections.abc import Iterator
from typing import Protocol

from causal_cola.backends.language_model import Completer, Completions
from causal_cola.backends.tokens import PlainText
from causal_cola.settings import InterventionSettings
from causal_cola.stages.interventions import Alternative
from causal_cola.stages.roles import Span
from causal_cola.stages.sentences import interleave, words_of
from causal_cola.stages.wording import as_clause, as_sentence

PERTURB, BLANK, SEPARATOR, ANSWER, EMPTY = "<|perturb|>", "[BLANK]", "[SEP]", "[ANSWER]", "[EMPTY]"

_plain = PlainText([PERTURB, BLANK, SEPARATOR, ANSWER, EMPTY, "<|endoftext|>"])
_PROMPTS_A_DRAW = 16


class SpanFinder(Protocol):
    def spans(self, event: str) -> list[Span]: ...


def polyjuice_prompt(event: str, code: str, blank: Span) -> str:
    """The one prompt, in training and in use."""
    blanked = f"{_plain(event[: blank[0]])}{BLANK}{_plain(event[blank[1] :])}"
    return f"{_plain(event)} {PERTURB} [{code}] {blanked} {SEPARATOR}"


def polyjuice_answer(fill: str) -> str:
    return f" {_plain(fill) or EMPTY} {ANSWER}"


def filled(event: str, blank: Span, answer: str) -> str | None:
    """The event with the answer in its blank, or None if the answer was cut off or is debris."""
    fill, marker, _ = answer.partition(ANSWER)
    fill = "" if fill.strip() == EMPTY else " ".join(fill.split())
    if not marker or re.search(r"[\[\]<>|_\ufffd]|[.!?] [A-Z]", fill):
        return None
    before, after = event[: blank[0]], event[blank[1] :]
    if before[-1:].isalnum() and fill[:1].isalnum():  # the blank was the end of a contraction
        before += " "
    pieces = f"{before}{as_clause(fill) if after else fill}{after}"
    text = re.sub(r" (?=[,.!?])", "", " ".join(pieces.split())).lstrip(", ")
    return as_sentence(text) if len(words_of(text)) > 1 else None


class PolyjuiceInterventions:
    def __init__(self, model: Completer, parser: SpanFinder, settings: InterventionSettings) -> None:
        self._model, self._parser, self._settings = model, parser, settings

    def generate(self, event: str) -> list[Alternative]:
        settings, sentence = self._settings, as_sentence(event)
        found = {words_of(event): Alternative(event)}
        edits = self._edits(sentence)
        for attempt in range(2 + 3 * settings.at_least // _PROMPTS_A_DRAW):
            if len(found) > min(settings.at_least, settings.at_most):
                break
            asked = list(itertools.islice(edits, _PROMPTS_A_DRAW))
            prompts = tuple(polyjuice_prompt(sentence, code, blank) for code, blank in asked)
            answers = self._model.complete(
                Completions(prompts, settings.max_tokens, settings.temperature, ANSWER, attempt)
            )
            for (code, blank), answer in zip(asked, answers, strict=True):
                if text := filled(sentence, blank, answer):
                    found.setdefault(words_of(text), Alternative(text, code))
        return list(found.values())[1 : settings.at_most + 1]

    def _edits(self, sentence: str) -> Iterator[tuple[str, Span]]:
        """Every code with every blank, over and over. Each code starts at another blank, so any few are varied."""
        blanks = self._parser.spans(sentence) or [(0, len(as_clause(sentence)))]
        by_code = (
            [(code, blanks[(start + step) % len(blanks)]) for step in range(len(blanks))]
            for start, code in enumerate(self._settings.codes)
        )
        return itertools.cycle(interleave(by_code))
