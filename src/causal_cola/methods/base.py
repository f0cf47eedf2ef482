"""What a method is, and how its scores become a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from causal_cola.backends.cache import digest
from causal_cola.story import Story

if TYPE_CHECKING:
    from causal_cola.explanation import Contributions, Evidence, Reply


@dataclass(frozen=True)
class Assessment:
    """A score for each candidate, in story order; higher is a likelier cause.

    `count` is how many of the best the method itself calls causes. `depends_on_k` says that the
    scores would change if the number of causes were given. `probabilities` are for a calibrated method.
    """

    scores: Sequence[float]
    count: int = 1
    evidence: "Sequence[Evidence | None] | None" = None
    warnings: Sequence[str] = ()
    reply: "Reply | None" = None
    depends_on_k: bool = False
    probabilities: Sequence[float] | None = None
    contributions: "Sequence[Contributions] | None" = None


class Method(Protocol):
    name: str

    def assess(self, story: Story, top_k: int | None) -> Assessment: ...


@runtime_checkable
class BatchingMethod(Protocol):
    """A method that is quicker on many stories at once, and gives each the scores that it would get alone."""

    def assess_many(self, stories: Sequence[Story]) -> list[Assessment]: ...


def lottery(story: Story, seed: int, purpose: str) -> list[float]:
    """A uniform number for each candidate, fixed by the story and the seed."""
    ticket = digest(purpose, seed, story.events, story.target)
    return [int(digest(ticket, index)[:13], 16) / 16**13 for index in range(story.target)]


def rank(story: Story, scores: Sequence[float], seed: int) -> list[int]:
    """Candidate indices, best first. Ties go by lot, since any fixed order would favour a position."""
    lots = lottery(story, seed, "ties")
    return sorted(range(story.target), key=lambda index: (-scores[index], lots[index]))
