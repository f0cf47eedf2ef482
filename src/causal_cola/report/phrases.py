"""The plain words that the table and the page share."""

from causal_cola.explanation import Candidate, Evidence, Explanation

CAVEAT = "This is a model's sense of what is plausible, not proof."
PARTS = (
    "Reader, Effect and Distance are what each added to the log-odds: a trained model's reading of the story, "
    "the drop in the outcome's chance when the event is replaced, and where the event stands."
)

# In log-odds. Below this, a probability moves by 2.5 points at most.
_NEGLIGIBLE = 0.1


def percent(chance: float) -> str:
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def verdict(explanation: Explanation) -> str:
    numbers = [str(candidate.index + 1) for candidate in explanation.ranking if candidate.index in explanation.causes]
    if not numbers:
        return "No clear cause."
    if len(numbers) == 1:
        return f"Likeliest cause: event {numbers[0]}."
    return f"Likeliest causes: events {', '.join(numbers[:-1])} and {numbers[-1]}."


def part_in_verdict(candidate: Candidate) -> str:
    """How much the counterfactuals mattered, where they are only one part of the score."""
    if candidate.contributions is None:
        return ""
    added = candidate.contributions.effect
    if abs(added) < _NEGLIGIBLE:
        return "This had next to no part in the verdict."
    return f"This {'added' if added > 0 else 'took'} {abs(added):.2f} {'to' if added > 0 else 'off'} its log-odds."


def unweighed(explanation: Explanation) -> str:
    weighed = sum(candidate.evidence is not None for candidate in explanation.candidates)
    if weighed in (0, len(explanation.candidates)):
        return ""
    return f"Alternatives were tried only for the reader's likeliest {weighed} of {len(explanation.candidates)} events."


def comparison(evidence: Evidence) -> str:
    with_it, count = f"The outcome's chance is {percent(evidence.outcome)} with it", len(evidence.matched)
    if not count:
        return f"{with_it}; no alternative matched, so there is nothing to compare it with."
    others = "its one matched alternative" if count == 1 else f"its {count} matched alternatives"
    return f"{with_it}, and {percent(evidence.outcome - evidence.effect)} with {others}."
