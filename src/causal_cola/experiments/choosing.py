"""Choosing normalisations and a threshold on validation, and measuring the choice on other stories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causal_cola.causal.temporal import Floats
from causal_cola.evaluation import metrics
from causal_cola.evaluation.folds import FOLDS, fold_of
from causal_cola.experiments.scored import Scored
from causal_cola.methods.base import lottery
from causal_cola.reading.datasets import Example

# Distances are unbounded and differ by model, so these reach beyond the paper's 0.5.
THRESHOLDS = tuple(n / 1000 for n in (1, 2, 3, 4, 6, 8, 10, 14, 20, 25, 30, 40, 50, 70, 100, 150, 250, 500, 1000))
THRESHOLDS_AND_ENDS = (-math.inf, *THRESHOLDS, math.inf)
NOTHING_MATCHES, BALANCED, ALL_MATCH = slice(1), slice(1, -1), slice(-1, None)


@dataclass(frozen=True)
class Stories:
    """The first `valid` examples are for choosing, and any others are test stories."""

    examples: Sequence[Example]
    valid: int
    seed: int

    @property
    def held_out(self) -> Sequence[Example]:
        return self.examples[self.valid :] or self.examples

    def confusions(self, number: int, scores: Floats) -> Floats:
        """With k given, for each row of one story's scores. Ties go by the lot that `rank` draws."""
        example = self.examples[number]
        lots = np.broadcast_to(lottery(example.story, self.seed, "ties"), scores.shape)
        best = np.lexsort((lots, -scores))[..., : len(example.causes)]
        hits = np.isin(best, list(example.causes)).sum(axis=-1)
        missed = len(example.causes) - hits
        return np.stack([hits, missed, missed, example.story.target - hits - 2 * missed], axis=-1).astype(float)


@dataclass(frozen=True)
class Chosen:
    """A choice made on all validation stories. `confusions` and `effects` are for `Stories.held_out`."""

    normalizations: str
    epsilon: float
    validation: Floats
    confusions: Floats
    effects: list[Floats]
    matched_share: float


def combinations(has_reverse: bool) -> list[str]:
    """The 15 that differ, as D switches off S and Q, and C overrides E. Simpler ones first, to win ties."""
    outcomes = ("", "C", "E") if has_reverse else ("",)
    return sorted((first + last for first in ("", "D", "S", "Q", "SQ") for last in outcomes), key=len)


class Grid:
    """One system's answers under every combination of normalisations, at every threshold."""

    def __init__(
        self, stories: Stories, scored: Sequence[Sequence[Scored]], normalizations: Sequence[str] | None = None
    ) -> None:
        self.stories, self.scored = stories, scored
        self.normalizations = list(normalizations or combinations(scored[0][0].outcomes.reverse is not None))
        # For each story: combinations, thresholds, candidates.
        self._effects = [
            np.stack(
                [[item.effects(letters, THRESHOLDS_AND_ENDS) for letters in self.normalizations] for item in own], -1
            )
            for own in scored
        ]
        self._confusions = np.array([stories.confusions(*numbered) for numbered in enumerate(self._effects)])

    def curve(self, normalizations: str) -> dict[str, Floats]:
        """The validation metrics at each threshold."""
        totals = self._confusions[: self.stories.valid, self.normalizations.index(normalizations)].sum(axis=0)
        return metrics.classification(totals, np.eye(len(totals)))

    def halving_threshold(self, normalizations: str) -> float:
        """The smallest threshold that half the validation interventions meet, or else the largest."""
        gaps = np.concatenate(
            [item.distances(normalizations) for own in self.scored[: self.stories.valid] for item in own]
        )
        return next((epsilon for epsilon in THRESHOLDS if 2 * (gaps <= epsilon).sum() >= len(gaps)), THRESHOLDS[-1])

    def choose(self, thresholds: slice = BALANCED, among: Sequence[str] | None = None) -> Chosen:
        """With no test stories, each validation story is answered by the choice that the other folds make."""
        stories = self.stories
        allowed = np.zeros(self._confusions.shape[1:3], dtype=bool)
        allowed[[self.normalizations.index(letters) for letters in among or self.normalizations], thresholds] = True

        def best(kept: Sequence[int]) -> tuple[int, int]:
            hits = np.where(allowed, self._confusions[list(kept), :, :, 0].sum(axis=0), -1)
            return divmod(int(hits.argmax()), len(THRESHOLDS_AND_ENDS))

        valid = range(stories.valid)
        row, column = best(valid)
        choices = dict.fromkeys(range(stories.valid, len(stories.examples)), (row, column))
        if not choices:
            folds = [fold_of(example.story, stories.seed) for example in stories.examples]
            without = [best([number for number in valid if folds[number] != fold]) for fold in range(FOLDS)]
            choices = {number: without[fold] for number, fold in enumerate(folds)}
        letters, epsilon = self.normalizations[row], THRESHOLDS_AND_ENDS[column]
        has_match = [(item.distances(letters) <= epsilon).any() for own in self.scored[: stories.valid] for item in own]
        return Chosen(
            letters,
            epsilon,
            self._confusions[: stories.valid, row, column],
            np.array([self._confusions[number][choice] for number, choice in choices.items()]),
            [self._effects[number][choice] for number, choice in choices.items()],
            float(np.mean(has_match)),
        )
