"""The later the event, the likelier the cause."""

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.base import Assessment
from causal_cola.settings import Settings
from causal_cola.story import Story


class Recency:
    name = "recency"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        return Assessment([1 / (story.target - index) for index in range(story.target)])


def build(settings: Settings, runtime: Runtime) -> Recency:
    return Recency()
