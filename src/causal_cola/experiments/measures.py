"""The measures that need no causal labels: the covariates' diversity, and a predictor's accuracy."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from causal_cola.evaluation import metrics
from causal_cola.experiments.findings import PredictorAccuracy
from causal_cola.progress import track
from causal_cola.stages.temporal import TemporalPredictor
from causal_cola.story import Story
from causal_cola.training.pairs import temporal_examples


def self_bleu(sets: Sequence[Sequence[str]]) -> float | None:
    """Zhu et al. (2018): each text's BLEU-4 against the others of its set. The mean over sets of two or more."""
    from sacrebleu import BLEU

    bleu = BLEU(lowercase=True, effective_order=True)
    means = [
        fmean(bleu.sentence_score(text, [*texts[:at], *texts[at + 1 :]]).score for at, text in enumerate(texts))
        for texts in track(sets, "Self-BLEU")
        if len(texts) > 1
    ]
    return fmean(means) / 100 if means else None


def predictor_accuracy(
    name: str, predictor: TemporalPredictor, stories: Sequence[Story], seed: int
) -> PredictorAccuracy:
    """Three-way, on examples made from these stories as the training ones are."""
    distinct = list(dict.fromkeys(story.events for story in stories))
    sentences, lengths = [event for events in distinct for event in events], [len(events) for events in distinct]
    rows = temporal_examples(lengths, np.random.default_rng(seed))
    chances = predictor.predict([(sentences[first], sentences[second]) for first, second, _ in rows])
    owners = np.repeat(np.arange(len(distinct)), lengths)[rows[:, 0]]
    right, asked = (np.bincount(owners, kept, len(distinct)) for kept in (chances.argmax(axis=1) == rows[:, 2], None))
    weights = metrics.bootstrap_weights(len(distinct), seed)
    accuracy = (weights @ right) / (weights @ asked)
    return PredictorAccuracy(model=name, examples=len(rows), accuracy=accuracy[0], interval=metrics.interval(accuracy))
