"""Fitting the default method's probabilities, and measuring them on stories that the fit did not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from causal_cola.causal.temporal import Floats, logistic
from causal_cola.errors import InputError
from causal_cola.evaluation import Evaluation, evaluate
from causal_cola.evaluation.data import load_data
from causal_cola.evaluation.folds import FOLDS, fold_of
from causal_cola.methods.base import Assessment
from causal_cola.methods.calibration import SIGNALS, Calibration, Weights
from causal_cola.methods.combined import Combined
from causal_cola.progress import track
from causal_cola.reading.datasets import Example
from causal_cola.reasoner import Reasoner
from causal_cola.story import Story

MIN_STORIES = 2 * FOLDS
_RIDGE = 0.1


@dataclass
class _HeldOut:
    """Answers for each story from a fit on the other folds."""

    answers: dict[Story, Assessment]
    name: str = "combined, cross-validated"
    supervised: bool = True

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        return self.answers[story]


def calibrate(
    data: Sequence[str | Path], reasoner: Reasoner, split: str | Path | None = None
) -> tuple[Calibration, list[Evaluation]]:
    """One calibration for all of `data`, and a cross-validated evaluation on each.

    `split` is for the first data set. Wherever there is a split, only its validation part is used.
    """
    splits = [split, *[None] * (len(data) - 1)]
    sets = [load_data(source, own) for source, own in zip(data, splits, strict=True)]
    examples = [example for found in sets for example in found.parts.get("valid", found.examples)]
    if any(example.probes for example in examples):
        raise InputError("COPA's questions are not stories, so they cannot calibrate")
    folds = {example.story: fold_of(example.story, reasoner.seed) for example in examples}
    if len(folds) < MIN_STORIES or len(set(folds.values())) < 2:
        raise InputError(f"calibration needs at least {MIN_STORIES} labelled stories, with different outcomes")
    method = reasoner.implementation
    if not isinstance(method, Combined):
        raise InputError(f"only the method combined is calibrated, not {reasoner.method}")
    signals = {example.story: method.gather(example.story)[0] for example in track(examples, "Signals")}
    names = [f"{found.name} (valid)" if found.parts else found.name for found in sets]

    def fitted(kept: Sequence[Example]) -> Calibration:
        table = np.vstack([signals[example.story].table for example in kept])
        labels = np.array([index in example.causes for example in kept for index in range(example.story.target)])
        weights = Weights(**dict(zip(SIGNALS, fit_weights(table, labels).round(4).tolist(), strict=True)))
        return Calibration(reader=method.reader.files.revision, fitted_on=names, weights=weights)

    without = [fitted([example for example in examples if folds[example.story] != fold]) for fold in range(FOLDS)]
    held_out = _HeldOut({story: without[fold].assess(signals[story]) for story, fold in folds.items()})
    checks = [
        evaluate(source, held_out, split=own, seed=reasoner.seed) for source, own in zip(data, splits, strict=True)
    ]
    return fitted(examples), checks


def fit_weights(table: Floats, labels: Floats) -> Floats:
    """Logistic regression in which neither the reader nor the effect can count against a candidate."""
    from scipy.optimize import minimize

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds = table @ weights
        value = (np.logaddexp(0, log_odds) - labels * log_odds).sum() + _RIDGE * weights @ weights
        return float(value), table.T @ (logistic(log_odds) - labels) + 2 * _RIDGE * weights

    bounds = [(0 if part in ("reader", "effect") else None, None) for part in SIGNALS.values()]
    return np.asarray(minimize(loss, np.zeros(len(SIGNALS)), jac=True, bounds=bounds).x)
