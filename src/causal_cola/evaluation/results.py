"""What an evaluation finds. Metrics are fractions, and intervals are 95% bootstrap intervals over stories."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from causal_cola.reading.datasets import Example

FORMAT_VERSION = 1

Interval = tuple[float, float]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Difference(_Value):
    """A method's accuracy less the position prior's, on the same stories."""

    accuracy: float
    interval: Interval
    p_value: float


class Metrics(_Value):
    """`unparsed` counts a chat model's replies that held no answer."""

    accuracy: float
    f1: float
    macro_f1: float
    intervals: dict[str, Interval]
    vs_position: Difference
    unparsed: int | None = None


class KeptReply(_Value):
    row: int
    k: int | None
    text: str
    parsed: bool


class Twins(_Value):
    """The share of pairs whose rival causes are in the right order both ways, with its Wilson interval."""

    pairs: int
    both_ways: float
    interval: Interval


class Result(Metrics):
    """One method: its own fields are with the number of causes given."""

    method: str
    content_auc: float | None
    without_k: Metrics | None
    stories_with_warnings: int
    settings: dict[str, Any]
    replies: list[KeptReply]
    supervised: bool = False
    calibration_error: float | None = None
    twins: Twins | None = None


class Description(_Value):
    """Table 7, and where the causes stand: by position from 0, and by steps before the target."""

    name: str
    split: str | None
    stories: int
    pairs: int
    causes: int
    stories_by_cause_count: dict[int, int]
    causes_by_position: dict[int, int]
    causes_by_distance: dict[int, int]

    @classmethod
    def of(cls, name: str, split: str | None, examples: Sequence[Example]) -> "Description":
        longest = max(example.story.target for example in examples)
        counts = Counter(len(example.causes) for example in examples)
        positions = Counter(cause for example in examples for cause in example.causes)
        distances = Counter(example.story.target - cause for example in examples for cause in example.causes)
        return cls(
            name=name,
            split=split,
            stories=len(examples),
            pairs=sum(example.story.target for example in examples),
            causes=positions.total(),
            stories_by_cause_count={count: counts[count] for count in range(max(counts) + 1)},
            causes_by_position={position: positions[position] for position in range(longest)},
            causes_by_distance={distance: distances[distance] for distance in range(1, longest + 1)},
        )


class Evaluation(_Value):
    version: int = FORMAT_VERSION
    data: Description
    seed: int
    resamples: int
    position_fitted_on: str
    warnings: list[str]
    results: list[Result]

    def __getitem__(self, method: str) -> Result:
        return {result.method: result for result in self.results}[method]

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=indent)
