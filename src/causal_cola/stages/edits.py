"""Alternatives that take one small edit, which a rule makes better than a small model does."""

import re

from causal_cola.stages.clauses import NEGATION, PREPOSITIONS, Clause, join
from causal_cola.stages.wording import as_clause

_OTHER_QUANTITY = {
    "a few": "a great many",
    "a lot of": "hardly any",
    "lots of": "hardly any",
    "all of the": "none of the",
    "all the": "none of the",
    "always": "rarely",
    "everyone": "hardly anyone",
    "many": "few",
    "most of": "little of",
    "often": "rarely",
    "several": "no",
    "some of": "all of",
    **dict.fromkeys(("two", "three", "four", "five", "six"), "twenty"),
    **dict.fromkeys(("seven", "eight", "nine", "ten", "twelve", "twenty"), "two"),
}
_QUANTITY = re.compile(
    rf"(?<![\w-])(?:{'|'.join(_OTHER_QUANTITY)}|(?<= )\d{{1,6}})(?= [a-z])", re.IGNORECASE | re.ASCII
)
_AFFIRMED = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}


def negated(clause: Clause) -> list[str]:
    """The plain opposite: a negation added, or the one that is there taken away."""
    start, verb = join(clause.opening, clause.subject), clause.verb.replace("’", "'")
    if verb == "ain't" or NEGATION.search(clause.subject):
        return []
    if verb in _AFFIRMED or verb.endswith("n't"):
        return [join(start, clause.adverbs, _AFFIRMED.get(verb, verb[:-3]), clause.rest)]
    if "never" in clause.adverbs:
        return [join(start, "often", verb, clause.rest)]
    if negation := NEGATION.match(clause.rest):
        return [join(start, verb, clause.rest[negation.end() :].strip())] if negation[0] != "nothing" else []
    if clause.has_auxiliary:
        return [join(start, verb, "not", clause.rest)]
    return [join(start, "never", verb, clause.rest)]


def requantified(event: str) -> list[str]:
    text = as_clause(event)
    return [
        text[: found.start()] + _other_quantity(found[0].lower()) + text[found.end() :]
        for found in _QUANTITY.finditer(text)
    ][:2]


def _other_quantity(quantity: str) -> str:
    return _OTHER_QUANTITY.get(quantity) or str(int(quantity) // 10 or int(quantity) + 20)


def with_insertion(clause: Clause) -> list[str]:
    """A word that undoes the event; most others would leave it standing."""
    start = join(clause.opening, clause.subject)
    if clause.is_negative:
        return []
    if clause.has_auxiliary:
        return [join(start, clause.verb, "hardly", clause.rest)]
    return [join(start, "almost" if clause.is_past else "rarely", clause.verb, clause.rest)]


def with_deletion(clause: Clause) -> list[str]:
    """The event without its last phrase, if the verb keeps an object."""
    words = clause.rest.split()
    openers = (PREPOSITIONS - {"of", "up", "out", "off", "down"}) | {"and", "but", "because", "when"}
    cuts = [at for at in range(2, len(words) - 1) if words[at] in openers and words[at - 1] not in openers]
    if not cuts:
        return []
    return [join(clause.opening, clause.subject, clause.adverbs, clause.verb, *words[: cuts[-1]]).rstrip(",;")]
