"""The intervention generator (Sections 4.2 and A.2): ways in which an event could have been otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from causal_cola.backends.language_model import Draw, Sample, Writer, is_parallel
from causal_cola.parallel import each
from causal_cola.settings import InterventionSettings
from causal_cola.stages import edits
from causal_cola.stages.clauses import BE, PREPOSITIONS, Clause, find_clause, join
from causal_cola.stages.sentences import interleave, restates, whole_sentence, words_of
from causal_cola.stages.wording import as_sentence

_PHRASE_TOKENS = 8
_NO_ACTORS = (
    "attempt",
    "day",
    "month",
    "morning",
    "night",
    "one",
    "reason",
    "thing",
    "time",
    "way",
    "week",
    "year",
)


@dataclass(frozen=True)
class Alternative:
    """`kind` is the control code that made it, if any did."""

    text: str
    kind: str | None = None


class InterventionGenerator(Protocol):
    def generate(self, event: str) -> list[Alternative]:
        """Distinct, well-formed alternatives to `event`, none of which restates it."""
        ...


class PromptedInterventions:
    """A small instruction model mostly copies or rambles when asked for an edit, so each draw fixes
    the words that must stay, as the start of its answer or around a blank, and asks only for the rest."""

    def __init__(self, model: Writer, settings: InterventionSettings) -> None:
        self._model, self._settings = model, settings

    def generate(self, event: str) -> list[Alternative]:
        settings = self._settings
        found = {words_of(event): Alternative(event)}
        for attempt in range(1 + max(2, settings.at_least // 6)):
            writer = _Attempt(self._model, settings, as_sentence(event), attempt)
            written = zip(settings.codes, each(writer.write, settings.codes, is_parallel(self._model)), strict=True)
            groups = [[Alternative(text, code) for text in texts] for code, texts in written]
            for alternative in interleave(groups):
                found.setdefault(words_of(alternative.text), alternative)
            if len(found) > min(settings.at_least, settings.at_most):
                break
        return list(found.values())[1 : settings.at_most + 1]


class _Attempt:
    """One attempt at one event."""

    def __init__(self, model: Writer, settings: InterventionSettings, event: str, attempt: int) -> None:
        self._model, self._settings, self._event, self._attempt = model, settings, event, attempt
        self._clause = find_clause(event)
        self._contradict = f"Write a sentence that contradicts: {event}"

    def write(self, code: str) -> list[str]:
        if code == "quantifier":
            return [as_sentence(text) for text in edits.requantified(self._event)]
        if self._clause is None:
            return self._without_clause(code)
        writers: dict[str, Callable[[Clause], list[str]]] = {
            "negation": self._negations,
            "resemantic": self._other_actions,
            "lexical": lambda clause: list(interleave([self._other_objects(clause), self._other_actors(clause)])),
            "insert": edits.with_insertion,
            "delete": edits.with_deletion,
        }
        return [as_sentence(text) for text in writers[code](self._clause)]

    def _without_clause(self, code: str) -> list[str]:
        if code == "negation":
            return self._sentences(self._contradict, "There was no", 8)
        return self._sentences(self._contradict, "", 20) if code == "resemantic" else []

    def _negations(self, clause: Clause) -> list[str]:
        if clause.is_negative:
            return edits.negated(clause)
        if clause.has_auxiliary:
            auxiliary = clause.verb
        else:
            auxiliary = "did" if clause.is_past else "does" if clause.verb.endswith("s") else "do"
        prefix = join(clause.opening, clause.subject, auxiliary, "not")
        return edits.negated(clause) + self._sentences(self._contradict, prefix, 6)

    def _other_actions(self, clause: Clause) -> list[str]:
        prompt = f"{self._event} What is the opposite of this?" if self._attempt % 2 else self._contradict
        return self._sentences(prompt, join(clause.opening, clause.subject), 12)

    def _other_objects(self, clause: Clause) -> list[str]:
        following = clause.rest.partition(" ")[0]
        kept = following if following in PREPOSITIONS | {"not"} else ""
        start = join(clause.opening, clause.subject, clause.adverbs, clause.verb, kept)
        # The event is left out of the prompt, or the model would copy its object.
        topic = "how someone feels" if clause.verb in BE and self._attempt % 2 else "an everyday event"
        return self._sentences(f"Write a very short sentence about {topic}.", start, 10, _PHRASE_TOKENS)

    def _other_actors(self, clause: Clause) -> list[str]:
        if clause.subject.lower() in ("there", "it"):
            return []
        verb = {"am": "is", "are": "is", "were": "was", "have": "has"}.get(clause.verb, clause.verb)
        predicate = join(clause.adverbs, verb, clause.rest)
        # "Another" rather than a name, which might only be what "she" is called.
        prefix = "another" if clause.opening else "Another"
        samples = self._draw(f"Fill in the blank: _ {predicate}.", prefix, 6, 3)
        actors = [sample.text.rstrip(".") for sample in samples if sample.finished]
        unfit = {*words_of(predicate), *words_of(clause.subject), *_NO_ACTORS}
        return [
            join(clause.opening, actor, predicate)
            for actor in actors
            if actor.replace(" ", "").isalpha() and len(actor.split()) == 2 and len(actor) > len(prefix) + 3
            if actor.split()[1].lower() not in unfit
        ]

    def _sentences(self, prompt: str, prefix: str, count: int, max_tokens: int | None = None) -> list[str]:
        samples = self._draw(prompt, prefix, count, max_tokens or self._settings.max_tokens)
        sentences = (whole_sentence(sample, prefix) for sample in samples)
        return [text for text in sentences if text and not restates(text, self._event)]

    def _draw(self, prompt: str, prefix: str, count: int, max_tokens: int) -> list[Sample]:
        return self._model.sample(Draw(prompt, count, max_tokens, self._settings.temperature, prefix, self._attempt))
