"""The trained reader alone: supervised, quick, and with no evidence to show. Its scores are log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.base import Assessment
from causal_cola.reader.model import ReaderModel, reader_model
from causal_cola.settings import Settings
from causal_cola.story import Story


@dataclass
class Reader:
    model: ReaderModel
    name: str = "reader"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        return self.assess_many([story])[0]

    def assess_many(self, stories: Sequence[Story]) -> list[Assessment]:
        totals = (scores.total for scores in self.model.cause_scores(stories))
        return [Assessment(total.tolist(), count=int((total > 0).sum())) for total in totals]


def build(settings: Settings, runtime: Runtime) -> Reader:
    return Reader(reader_model(settings.reader.model, runtime))
