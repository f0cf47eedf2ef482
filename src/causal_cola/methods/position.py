"""The position prior: how often the event so many steps before the target was a cause. It reads no words."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.base import Assessment
from causal_cola.settings import Settings
from causal_cola.story import Story

# `Position.fit` on the 170 validation stories of COPES, one to four steps back.
COPES_VALIDATION_RATES = (112 / 170, 67 / 170, 21 / 170, 39 / 170)


@dataclass
class Position:
    rates: tuple[float, ...] = COPES_VALIDATION_RATES
    name: str = "position"

    @classmethod
    def fit(cls, labelled: Iterable[tuple[Story, Collection[int]]]) -> "Position":
        seen: Counter[int] = Counter()
        caused: Counter[int] = Counter()
        for story, causes in labelled:
            seen.update(range(story.target))
            caused.update(story.target - 1 - cause for cause in causes)
        return cls(tuple(caused[back] / seen[back] for back in range(len(seen))))

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        scores = [self._rate(story.target - index) for index in range(story.target)]
        return Assessment(scores, count=max(1, sum(score > 0.5 for score in scores)))

    def _rate(self, distance: int) -> float:
        """Farther back than anything fitted, the lowest rate fades with distance."""
        known = len(self.rates)
        return self.rates[distance - 1] if distance <= known else min(self.rates) * known / distance


def build(settings: Settings, runtime: Runtime) -> Position:
    return Position()
