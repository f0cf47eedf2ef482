"""Twins: two stories that differ in one event, which changes the cause. Only context can tell them apart."""

from collections import defaultdict
from collections.abc import Sequence

from causal_cola.evaluation.results import Twins
from causal_cola.reading.datasets import Example


def twins_result(examples: Sequence[Example], scores: Sequence[Sequence[float]]) -> Twins | None:
    """How many pairs have their two rival causes in the right order both ways. A tie is wrong."""
    from scipy.stats import binomtest

    groups = defaultdict(list)
    for example, own in zip(examples, scores, strict=True):
        if example.twin is not None and len(example.causes) == 1:
            groups[example.twin].append((min(example.causes), own))
    right = []
    for (a, first), (b, second) in (group for group in groups.values() if len(group) == 2):
        if a != b and len(first) == len(second):
            right.append(first[a] > first[b] and second[b] > second[a])
    if not right:
        return None
    low, high = binomtest(int(sum(right)), len(right)).proportion_ci(method="wilson")
    return Twins(pairs=len(right), both_ways=sum(right) / len(right), interval=(low, high))
