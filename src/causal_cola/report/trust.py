"""What a check found, in plain words."""

from causal_cola.explanation import Check, Explanation, Placebo, Rerun
from causal_cola.report.phrases import events


def agrees(why: Explanation, run: Rerun | Placebo) -> bool:
    """The same causes, led by the same one. Where there is no cause, the order of the rest is no part of the answer."""
    # The placebo pushes the real events further back, which alone may cost a borderline cause its place.
    is_alike = isinstance(run, Placebo) or run.causes == why.causes
    return is_alike and (not why.causes or run.ranking[0] == why.ranking[0].index)


def holds(why: Explanation, check: Check) -> bool:
    placebo = check.placebo
    passes_placebo = placebo is None or (not placebo.is_cause and agrees(why, placebo))
    return passes_placebo and all(agrees(why, run) for run in check.reruns)


def headline(why: Explanation, check: Check) -> str:
    if not (check.reruns or check.placebo):
        return "No check applies."
    if holds(why, check):
        return "The answer holds." if check.reruns else "The answer passes the placebo, the only check that applies."
    runs: list[Rerun | Placebo] = [*check.reruns, *([check.placebo] if check.placebo else [])]
    is_fooled = check.placebo is not None and check.placebo.is_cause
    if why.causes and not is_fooled and all(run.ranking[0] == why.ranking[0].index for run in runs):
        return f"Event {why.ranking[0].index + 1} stays first, but which events count as causes varies."
    return "The answer does not hold: treat it as a guess."


def findings(why: Explanation, check: Check) -> list[str]:
    lines = []
    if check.reruns:
        order = [candidate.index for candidate in why.ranking]
        same = sum(agrees(why, run) for run in check.reruns)
        same_order = sum(run.ranking == order for run in check.reruns)
        lines.append(
            f"{same} of {len(check.reruns)} reruns gave the same answer, and {same_order} the same whole ranking "
            f"({'; '.join(run.description for run in check.reruns)})."
        )
        lines += [f"With {run.description}: {_answer(run)}." for run in check.reruns if not agrees(why, run)]
        if any(candidate.contributions for candidate in why.candidates):
            lines.append("Those reruns vary only the effect; the reader's part is the same in each.")
    else:
        lines.append(f"{why.method} has no threshold or samples to vary.")
    if placebo := check.placebo:
        judged = "was wrongly called a cause" if placebo.is_cause else "was rightly not called a cause"
        lines.append(
            f'An unrelated event put just before the outcome ("{placebo.text}") {judged}; '
            f"it ranked {placebo.rank} of {why.target + 1}."
        )
        if not (placebo.is_cause or agrees(why, placebo)):
            lines.append(f"With it in the story, {events(placebo.ranking[:1])} came first.")
    return lines


def _answer(run: Rerun) -> str:
    if not run.causes:
        return "no clear cause"
    return events([index for index in run.ranking if index in run.causes])
