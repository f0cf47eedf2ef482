"""The plain words that the table and the page share."""

from causal_cola.explanation import Evidence, Explanation

CAVEAT = "This is a model's sense of what is plausible, not proof."


def percent(chance: float) -> str:
    return "<1%" if 0 < chance < 0.005 else f"{chance:.0%}"


def verdict(explanation: Explanation) -> str:
    numbers = [str(candidate.index + 1) for candidate in explanation.ranking if candidate.index in explanation.causes]
    if not numbers:
        return "No clear cause."
    if len(numbers) == 1:
        return f"Likeliest cause: event {numbers[0]}."
    return f"Likeliest causes: events {', '.join(numbers[:-1])} and {numbers[-1]}."


def comparison(evidence: Evidence) -> str:
    with_it, count = f"The outcome's chance is {percent(evidence.outcome)} with it", len(evidence.matched)
    if not count:
        return f"{with_it}; no alternative matched, so there is nothing to compare it with."
    others = "its one matched alternative" if count == 1 else f"its {count} matched alternatives"
    return f"{with_it}, and {percent(evidence.outcome - evidence.effect)} with {others}."
