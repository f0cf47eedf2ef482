"""Chance."""

from dataclasses import dataclass

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.base import Assessment, lottery
from causal_cola.settings import Settings
from causal_cola.story import Story


@dataclass
class Random:
    seed: int
    name: str = "random"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        return Assessment(lottery(story, self.seed, "scores"))


def build(settings: Settings, runtime: Runtime) -> Random:
    return Random(runtime.seed)
