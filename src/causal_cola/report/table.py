"""An explanation as a ranked table, then the evidence for each cause."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table

from causal_cola.explanation import Candidate, Evidence, Explanation
from causal_cola.report import trust
from causal_cola.report.phrases import (
    CAVEAT,
    PARTS,
    comparison,
    held_fixed,
    part_in_verdict,
    percent,
    unweighed,
    verdict,
    what_if,
)
from causal_cola.report.terminal import plain

_ALTERNATIVES_SHOWN = 3


def explanation_table(explanation: Explanation) -> RenderableType:
    return Group(*_parts(explanation))


def _parts(explanation: Explanation) -> Iterator[RenderableType]:
    yield plain(f"Why event {explanation.target + 1}? {explanation.events[explanation.target]}", "bold")
    yield plain(verdict(explanation))
    yield ""
    yield _ranking(explanation)
    if later := len(explanation.events) - explanation.target - 1:
        yield plain(f"The story goes on for {later} more event{'s' * (later > 1)}, which had no part in this.", "dim")
    for candidate in explanation.ranking:
        if candidate.evidence and candidate.index in explanation.causes:
            yield ""
            yield from _evidence(candidate, candidate.evidence)
    for item in explanation.what_ifs or ():
        yield ""
        yield plain(f"What if, instead of event {item.index + 1}: {item.text}", "bold")
        yield Padding(plain(what_if(item)), (0, 0, 0, 2))
    if explanation.check:
        yield ""
        yield plain(f"Check: {trust.headline(explanation, explanation.check)}", "bold")
        yield from (Padding(plain(line), (0, 0, 0, 2)) for line in trust.findings(explanation, explanation.check))
    if explanation.reply:
        yield ""
        yield plain(f"The model's reply: {explanation.reply.text}")
    yield ""
    if parts := next((candidate.contributions for candidate in explanation.candidates), None):
        yield plain(f"{PARTS} Every event starts from {parts.baseline:+z.2f}. {unweighed(explanation)}", "dim")
    if explanation.what_ifs and held_fixed(explanation):
        yield plain(held_fixed(explanation), "dim")
    has_evidence = any(candidate.evidence for candidate in explanation.candidates)
    yield plain(f"Method: {explanation.method}. {CAVEAT if has_evidence else 'It gives no counterfactuals.'}", "dim")


def _ranking(explanation: Explanation) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    figures = {candidate.index: _figures(candidate) for candidate in explanation.candidates}
    for heading in ("Event", *next(iter(figures.values()), ())):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Cause", no_wrap=True)
    table.add_column("What happened", overflow="fold")
    for candidate in explanation.ranking:
        is_cause = candidate.index in explanation.causes
        table.add_row(
            str(candidate.index + 1),
            *figures[candidate.index].values(),
            "yes" if is_cause else "",
            plain(candidate.text),
            style="bold green" if is_cause else None,
        )
    return table


def _figures(candidate: Candidate) -> dict[str, str]:
    parts = candidate.contributions
    if parts is None or candidate.probability is None:
        is_effect = candidate.evidence and candidate.evidence.effect == candidate.score
        return {"Effect" if is_effect else "Score": f"{candidate.score:+z.3f}"}
    return {
        "Chance": percent(candidate.probability),
        "Reader": f"{parts.reader:+z.2f}",
        "Effect": f"{parts.effect:+z.2f}" if candidate.evidence else "-",
        "Distance": f"{parts.distance:+z.2f}",
    }


def _evidence(candidate: Candidate, evidence: Evidence) -> Iterator[RenderableType]:
    yield plain(f"Event {candidate.index + 1}: {candidate.text}", "bold")
    sentences = (comparison(evidence), part_in_verdict(candidate), "The closest:" * bool(evidence.matched))
    yield Padding(plain(" ".join(filter(None, sentences))), (0, 0, 0, 2))
    alternatives = Table.grid(padding=(0, 2))
    alternatives.add_column(justify="right", no_wrap=True, min_width=4)
    alternatives.add_column(overflow="fold")
    for intervention in evidence.matched[:_ALTERNATIVES_SHOWN]:
        alternatives.add_row(percent(intervention.outcome or 0), plain(f"if instead: {intervention.text}"))
    yield Padding(alternatives, (0, 0, 0, 2))
