"""The geometry of the page's figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from causal_cola.explanation import Balance, Candidate, Evidence, Explanation
from causal_cola.graph import Edge

_FAINTEST_ARC = 0.15
_MOST_FAINT_ARCS = 5


@dataclass(frozen=True)
class Arc:
    """`reach` is how far out it swings, and `weight` how strongly it is drawn; both run from 0 to 1."""

    cause: int
    effect: int
    reach: float
    weight: float
    is_named: bool = True


@dataclass(frozen=True)
class BalanceRow:
    """`before` and `after` are the gaps' places on the figure's axis, from 0 to 1."""

    text: str
    gap: Balance
    before: float
    after: float


def balance_rows(evidence: Evidence) -> list[BalanceRow]:
    """The widest gaps first. They are ratios, and one can be a hundred times the rest."""
    gaps = evidence.balance or []
    widest = log1p(max(1, *(max(gap.before, gap.after) for gap in gaps)))
    rows = [
        BalanceRow(text, gap, log1p(gap.before) / widest, log1p(gap.after) / widest)
        for text, gap in zip(evidence.covariates, gaps, strict=True)
    ]
    return sorted(rows, key=lambda row: -max(row.before, row.after))


def weight(candidate: Candidate | Edge, is_effect: bool) -> float:
    """Absolute, not relative to the best, so that weak evidence looks weak. A bare score has no scale."""
    if candidate.probability is not None:
        return candidate.probability
    return min(max(2 * candidate.score, 0), 1) if is_effect else 0.4


def scores_are_effects(why: Explanation) -> bool:
    return all(candidate.evidence and candidate.evidence.effect == candidate.score for candidate in why.candidates)


def explanation_arcs(why: Explanation) -> list[Arc]:
    """One for each cause, and a dashed one for each near miss."""
    is_effect = scores_are_effects(why)
    others = [item for item in why.ranking if item.index not in why.causes and (item.probability or 0) >= _FAINTEST_ARC]
    drawn = [*(item for item in why.ranking if item.index in why.causes), *others[:_MOST_FAINT_ARCS]]
    return _nested([(item.index, why.target, weight(item, is_effect), item.index in why.causes) for item in drawn])


def graph_arcs(edges: Sequence[Edge], chain: Sequence[Edge], is_effect: bool) -> list[Arc]:
    return _nested([(edge.cause, edge.effect, weight(edge, is_effect), edge in chain) for edge in edges])


def _nested(links: list[tuple[int, int, float, bool]]) -> list[Arc]:
    """Each arc swings further out than every shorter one that it overlaps."""
    lanes: dict[tuple[int, int], int] = {}
    for cause, effect, *_ in sorted(links, key=lambda link: link[1] - link[0]):
        overlapped = (lane for (start, end), lane in lanes.items() if start < effect and cause < end)
        lanes[cause, effect] = 1 + max(overlapped, default=0)
    widest = max([2, *lanes.values()])
    return [Arc(cause, effect, lanes[cause, effect] / widest, own, is_named) for cause, effect, own, is_named in links]
