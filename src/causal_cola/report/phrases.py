"""The plain words that the table and the page share."""

from collections.abc import Sequence
from statistics import fmean

from causal_cola.explanation import Balance, Candidate, Evidence, Explanation, WhatIf
from causal_cola.graph import CausalGraph, Edge

CAVEAT = "This is commonsense plausibility, as a model sees it, not proof."
PARTS = (
    "Reader, Effect and Distance are what each added to the log-odds: a trained model's reading of the story, "
    "how far that model's chance for the outcome drops when the event is replaced, and where the event stands."
)

# In log-odds. Below this, a probability moves by 2.5 points at most.
_NEGLIGIBLE = 0.1
_CONFIDENCE = ((0.85, "very likely"), (0.65, "likely"), (0.5, "more likely than not"), (0, "doubtful"))


def percent(chance: float) -> str:
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def strength(link: Candidate | Edge) -> str:
    return f"{link.score:+z.3f}" if link.probability is None else percent(link.probability)


def events(indices: Sequence[int]) -> str:
    *others, last = (str(index + 1) for index in indices)
    return f"events {', '.join(others)} and {last}" if others else f"event {last}"


def verdict(explanation: Explanation) -> str:
    causes = [candidate.index for candidate in explanation.ranking if candidate.index in explanation.causes]
    return f"Likeliest cause{'s' * (len(causes) > 1)}: {events(causes)}." if causes else "No clear cause."


def root_causes(graph: CausalGraph) -> str:
    roots = graph.root_causes()
    return f"Root cause{'s' * (len(roots) > 1)}: {events(roots)}." if roots else "No clear cause."


def confidence(candidate: Candidate) -> str:
    if candidate.probability is None:
        return ""
    words = next(words for least, words in _CONFIDENCE if candidate.probability >= least)
    return f"({words}, {percent(candidate.probability)})"


def nearest_miss(explanation: Explanation) -> str:
    if not any(candidate.probability is not None or candidate.evidence for candidate in explanation.candidates):
        return ""
    best = explanation.ranking[0]
    return f"Event {best.index + 1} comes nearest, at {strength(best)}. The cause may lie outside the story."


def held_fixed(explanation: Explanation) -> str:
    if explanation.settings.get("contextual", {}).get("later_events") != "keep":
        return ""
    return "The rest of the story is kept as told, so an event that works through a later one shows little effect."


def what_if(item: WhatIf) -> str:
    return f"The outcome's chance would be {percent(item.outcome)}, against {percent(item.actual_outcome)} as told."


def balance(gaps: Sequence[Balance]) -> str:
    before, after = fmean(gap.before for gap in gaps), fmean(gap.after for gap in gaps)
    return f"the mean gap over the covariates is {before:.2g} before matching, {after:.2g} after"


def part_in_verdict(candidate: Candidate) -> str:
    """How much the counterfactuals mattered, where they are only one part of the score."""
    if candidate.contributions is None:
        return ""
    added = candidate.contributions.effect
    if abs(added) < _NEGLIGIBLE:
        return f"This had {'next to ' * bool(added)}no part in the verdict."
    return f"This {'added' if added > 0 else 'took'} {abs(added):.2f} {'to' if added > 0 else 'off'} its log-odds."


def unweighed(explanation: Explanation) -> str:
    weighed = sum(candidate.evidence is not None for candidate in explanation.candidates)
    if weighed in (0, len(explanation.candidates)):
        return ""
    return f"Alternatives were tried only for the likeliest {weighed} of the {len(explanation.candidates)} events."


def comparison(evidence: Evidence) -> str:
    with_it, count = f"The outcome's chance is {percent(evidence.outcome)} with it", len(evidence.matched)
    if not count:
        return f"{with_it}; no alternative matched, so there is nothing to compare it with."
    others = "its one matched alternative" if count == 1 else f"its {count} matched alternatives"
    return f"{with_it}, and {percent(evidence.outcome - evidence.effect)} with {others}."
