"""Section 6.2's metrics, content AUC and calibration error, with their uncertainty over stories.

Every metric takes `weights` of shape (resamples, stories): how often each story was drawn. A row of
ones gives the metric itself.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from causal_cola.causal.temporal import Floats, ratio

RESAMPLES = 2_000
_PERMUTATIONS = 10_000
_BINS = 10


def bootstrap_weights(stories: int, seed: int) -> Floats:
    """Row 0 is the data as it is; the others resample whole stories, whose candidates are not independent."""
    drawn = np.random.default_rng(seed).multinomial(stories, np.full(stories, 1 / stories), RESAMPLES)
    return np.vstack([np.ones(stories), drawn])


def interval(values: Floats) -> tuple[float, float]:
    """The 95% percentile interval of a metric computed under `bootstrap_weights`."""
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return float(low), float(high)


def confusion(predicted: Collection[int], causes: Collection[int], candidates: int) -> tuple[int, int, int, int]:
    """True positives, false positives, false negatives and true negatives in one story."""
    hits = len(set(predicted) & set(causes))
    return hits, len(predicted) - hits, len(causes) - hits, candidates - len(predicted) - len(causes) + hits


def classification(confusions: Floats, weights: Floats) -> dict[str, Floats]:
    """Accuracy, F1 and macro-F1 over all (candidate, target) pairs."""
    true_positive, false_positive, false_negative, true_negative = (weights @ confusions).T
    wrong = false_positive + false_negative
    f1 = ratio(2 * true_positive, 2 * true_positive + wrong)
    negative_f1 = ratio(2 * true_negative, 2 * true_negative + wrong)
    right = true_positive + true_negative
    return {"accuracy": right / (right + wrong), "f1": f1, "macro_f1": (f1 + negative_f1) / 2}


def content_auc(scores: Sequence[Sequence[float]], causes: Sequence[Collection[int]], weights: Floats) -> Floats:
    """The mean, over positions, of the ROC AUC of story-centred scores; NaN if no position has both labels.

    Only stories with as many candidates are compared, so any score that reads position alone earns 0.5.
    """
    by_length = defaultdict(list)
    for story, row in enumerate(scores):
        by_length[len(row)].append(story)
    total, mass = np.zeros(len(weights)), np.zeros(len(weights))
    for length, stories in by_length.items():
        table = np.array([scores[story] for story in stories], dtype=float)
        centred = table - table.mean(axis=1, keepdims=True)
        # Rounding error must not break a tie.
        centred = np.round(centred / (np.abs(centred).max() or 1), 12)
        drawn = weights[:, stories]
        for position in range(length if length > 1 else 0):
            auc = _auc(centred[:, position], np.array([position in causes[story] for story in stories]), drawn)
            share = np.where(np.isnan(auc), 0, drawn.sum(axis=1))
            total += np.nan_to_num(auc) * share
            mass += share
    return _divided(total, mass)


def _auc(scores: Floats, is_cause: Floats, weights: Floats) -> Floats:
    order = np.argsort(scores)
    ties = np.unique(scores[order], return_index=True)[1]
    positive, negative = (
        np.add.reduceat((weights * side)[:, order], ties, axis=1) for side in (is_cause, 1 - is_cause)
    )
    wins = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    pairs = positive.sum(axis=1) * negative.sum(axis=1)
    return _divided(wins, pairs)


def calibration_error(
    probabilities: Sequence[Sequence[float]], causes: Sequence[Collection[int]], weights: Floats
) -> Floats:
    """Expected calibration error over all pairs, in ten bins of equal width."""
    gaps = np.zeros((len(probabilities), _BINS))
    for story, (row, own) in enumerate(zip(probabilities, causes, strict=True)):
        for index, probability in enumerate(row):
            gaps[story, min(int(probability * _BINS), _BINS - 1)] += probability - (index in own)
    return np.asarray(np.abs(weights @ gaps).sum(axis=1) / (weights @ [len(row) for row in probabilities]))


def _divided(numerator: Floats, denominator: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def paired_p_value(differences: Floats, seed: int) -> float:
    """Two-sided sign-flip test that two methods get as many pairs right, story by story."""
    from scipy.stats import permutation_test

    differing = differences[differences != 0]
    if len(differing) < 2:
        return 1.0
    test = permutation_test(
        (differing,),
        np.sum,
        permutation_type="samples",
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=500,
        rng=seed,
    )
    return float(test.pvalue)
