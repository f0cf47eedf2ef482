"""Pairs of a sentence and its counterfactual, as examples in Polyjuice's format."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from causal_cola.reading.records import read_records
from causal_cola.stages.clauses import NEGATION
from causal_cola.stages.polyjuice import polyjuice_answer, polyjuice_prompt
from causal_cola.stages.wording import as_clause, as_sentence
from causal_cola.training.labelled import sentences_of

MAX_EDIT_WORDS = 8

_QUANTITY = re.compile(
    r"\b(\d+|one|two|three|four|five|six|seven|eight|nine|ten|all|some|many|few|several|every|most|more|less)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Perturbation:
    code: str
    prompt: str
    answer: str


def read_counterfactuals(paths: Sequence[str | Path]) -> list[tuple[str, ...]]:
    return [sentences_of(record, "original", "counterfactual") for path in paths for record in read_records(path)]


def perturbation(original: str, counterfactual: str, chance: random.Random) -> Perturbation | None:
    """One blank over all that differs; None if nothing does, or too much to count as an edit."""
    sentence = as_sentence(original)
    words = list(re.finditer(r"\S+", as_clause(sentence)))
    old, new = [word[0] for word in words], as_clause(as_sentence(counterfactual)).split()
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if not 0 < max(len(removed), len(added)) <= MAX_EDIT_WORDS:
        return None
    # In use a blank is a whole phrase, so the model must learn to repeat the part of it that stays.
    head, tail = (max(0, kept - chance.choice([0, 0, 1, 2])) for kept in (head, tail))
    if head + tail == len(old):
        head, tail = (head, tail - 1) if tail else (head - 1, tail)
    code, blank = _control_code(removed, added), (words[head].start(), words[len(old) - tail - 1].end())
    fill = " ".join(new[head : len(new) - tail])
    return Perturbation(code, polyjuice_prompt(sentence, code, blank), polyjuice_answer(fill))


def _shared_start(first: list[str], second: list[str]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def _control_code(removed: list[str], added: list[str]) -> str:
    old, new = " ".join(removed), " ".join(added)
    if len(NEGATION.findall(old)) != len(NEGATION.findall(new)):
        return "negation"
    if _QUANTITY.findall(old.lower()) != _QUANTITY.findall(new.lower()):
        return "quantifier"
    if not (removed and added):
        return "insert" if added else "delete"
    return "lexical" if len(removed) == len(added) == 1 else "resemantic"
