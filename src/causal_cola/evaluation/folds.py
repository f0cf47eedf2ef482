"""Folds for cross-validation."""

import re

from causal_cola.backends.cache import digest
from causal_cola.story import Story

FOLDS = 10


def fold_of(story: Story, seed: int) -> int:
    """By the outcome's words, so that twins and repeated stories share a fold."""
    return int(digest("fold", seed, re.findall(r"\w+", story.outcome.lower())), 16) % FOLDS
