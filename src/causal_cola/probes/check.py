"""Asking the same question in other ways, to see whether the answer depends on an arbitrary choice."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from causal_cola.explanation import Check, Explanation, Placebo, Rerun
from causal_cola.methods.base import lottery
from causal_cola.progress import track
from causal_cola.stages.sentences import words_of
from causal_cola.story import MAX_EVENTS, Story

if TYPE_CHECKING:
    from causal_cola.reasoner import Reasoner

_OTHER_SEEDS = 2
_PLACEBOS = (
    "A museum in another country repainted its cloakroom.",
    "Far away, a stranger finished a crossword.",
    "Somebody overseas alphabetised a shelf of atlases.",
)

# Its kind, its description, the settings that it changes, and its seed.
_Variation = tuple[Any, str, dict[str, Any], int]


def run_check(reasoner: "Reasoner", why: Explanation) -> Check:
    story, top_k = Story.of(why.events, why.target), why.settings.get("top_k")
    reruns = []
    for kind, description, changes, seed in track(list(_variations(reasoner, why)), "Checks"):
        other = reasoner.variant(changes, seed).explain(story, top_k=top_k)
        ranking = [candidate.index for candidate in other.ranking]
        reruns.append(Rerun(kind=kind, description=description, causes=other.causes, ranking=ranking))
    return Check(reruns=reruns, placebo=_placebo(reasoner, story, top_k))


def _variations(reasoner: "Reasoner", why: Explanation) -> Iterator[_Variation]:
    evidence = [candidate.evidence for candidate in why.candidates if candidate.evidence]
    seed, matching = reasoner.seed, reasoner.settings.matching
    other_seeds: list[_Variation] = [
        ("seed", f"seed {other}", {}, other) for other in range(seed + 1, seed + 1 + _OTHER_SEEDS)
    ]
    if reasoner.own_method or not evidence:  # our settings do not reach a user's own method
        yield from other_seeds if reasoner.method == "random" else ()
        return
    if matching.epsilon is None:
        for count in sorted({max(1, matching.nearest // 2), 2 * matching.nearest} - {matching.nearest}):
            yield "threshold", f"matching the nearest {count}", {"matching.nearest": count}, seed
    else:
        for epsilon in sorted({matching.epsilon / 2, 2 * matching.epsilon} - {matching.epsilon}):
            yield "threshold", f"matching within {epsilon:g}", {"matching.epsilon": epsilon}, seed
    if "stages" in why.settings:  # a user's own samplers heed neither the limits nor the seed
        return
    for stage, name in (("covariates", "covariates"), ("interventions", "alternatives")):
        if half := max(len(getattr(item, stage)) for item in evidence) // 2:
            yield "subsample", f"at most {half} {name}", {f"{stage}.at_most": half}, seed
    yield from other_seeds


def _placebo(reasoner: "Reasoner", story: Story, top_k: int | None) -> Placebo | None:
    """An unrelated event goes directly before the outcome, where position tempts a method most."""
    if story.target + 2 > MAX_EVENTS:
        return None
    told = {word for event in story.events for word in words_of(event) if len(word) > 3}
    start = int(lottery(story, reasoner.seed, "placebo")[0] * len(_PLACEBOS))
    text = min(_PLACEBOS[start:] + _PLACEBOS[:start], key=lambda placebo: len(told & set(words_of(placebo))))
    other = reasoner.explain([*story.candidates, text, story.outcome], top_k=top_k)
    ranking = [candidate.index for candidate in other.ranking]
    return Placebo(
        text=text,
        rank=ranking.index(story.target) + 1,
        is_cause=story.target in other.causes,
        causes=[index for index in other.causes if index != story.target],
        ranking=[index for index in ranking if index != story.target],
    )
