"""A system's answers for labelled stories."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from causal_cola.errors import InputError
from causal_cola.evaluation.results import KeptReply
from causal_cola.methods.base import Assessment, rank
from causal_cola.progress import track
from causal_cola.reading.datasets import Example
from causal_cola.reasoner import Reasoner


@dataclass
class Predictions:
    """For each example: the scores, and the causes named without k, if the system names any."""

    name: str
    settings: dict[str, Any]
    scores: list[Sequence[float]] = field(default_factory=list)
    named: list[frozenset[int] | None] = field(default_factory=list)
    replies: list[KeptReply] = field(default_factory=list)
    stories_with_warnings: int = 0
    probabilities: list[Sequence[float]] = field(default_factory=list)
    supervised: bool = False


def predict(reasoner: Reasoner, examples: Sequence[Example], *, use_probes: bool = True) -> Predictions:
    predictions = Predictions(reasoner.method, reasoner.describe(), supervised=reasoner.supervised)
    for example in track(examples, reasoner.method):
        try:
            assessments = _add(predictions, reasoner, example, use_probes)
        except InputError as error:
            raise InputError(f"{example.place}: {error}") from error
        predictions.stories_with_warnings += any(assessment.warnings for _, assessment in assessments)
        predictions.replies += [
            KeptReply(row=example.row, k=k, text=assessment.reply.text, parsed=assessment.reply.parsed)
            for k, assessment in assessments
            if assessment.reply
        ]
    return predictions


def _add(
    predictions: Predictions, reasoner: Reasoner, example: Example, use_probes: bool
) -> list[tuple[int | None, Assessment]]:
    """Record one example's answers, and return each assessment with the k that it was given."""
    if example.probes and use_probes:
        probed = [reasoner.assess(probe) for probe in example.probes]
        if any(assessment.depends_on_k for assessment in probed):
            raise InputError(f"{reasoner.method} chooses among a story's events, so it cannot score COPA's answers")
        predictions.scores.append([assessment.scores[0] for assessment in probed])
        predictions.named.append(None)
        return [(None, assessment) for assessment in probed]
    free = reasoner.assess(example.story)
    assessments: list[tuple[int | None, Assessment]] = [(None, free)]
    if free.depends_on_k and example.causes:
        assessments.append((len(example.causes), reasoner.assess(example.story, len(example.causes))))
    predictions.scores.append(assessments[-1][1].scores)
    if free.probabilities is not None:
        predictions.probabilities.append(free.probabilities)
    named = frozenset(rank(example.story, free.scores, reasoner.seed)[: free.count])
    predictions.named.append(None if example.probes else named)
    return assessments
