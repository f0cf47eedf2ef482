"""What the experiments find. Metrics are fractions, and intervals are 95% bootstrap intervals over stories."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from causal_cola.evaluation.results import Difference, Interval

FORMAT_VERSION = 1


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class Row(_Value):
    """One system, with k given. `validation` is its accuracy where it was chosen, and the rest is held out.

    An `epsilon` of minus infinity matches nothing. `matched_share` is of the candidates that have a match.
    """

    name: str
    normalizations: str | None = None
    epsilon: float | None = None
    matched_share: float | None = None
    validation: float
    accuracy: float
    f1: float
    macro_f1: float
    content_auc: float | None
    interval: Interval
    vs_full: Difference


class Table(_Value):
    title: str
    rows: list[Row]


class Curves(_Value):
    """On validation. `levels` are the baselines, which do not depend on `x`."""

    title: str
    x_label: str
    y_label: str
    x: list[float]
    lines: dict[str, list[float]]
    levels: dict[str, float]


class PredictorAccuracy(_Value):
    model: str
    examples: int
    accuracy: float
    interval: Interval


class SampleSizes(_Value):
    """For one candidate: the fewest, the median and the most."""

    covariates: tuple[int, float, int]
    interventions: tuple[int, float, int]


class Findings(_Value):
    version: int = FORMAT_VERSION
    data: str
    validation_stories: int
    test_stories: int
    held_out: Literal["test", "cross-validation"]
    settings: dict[str, Any]
    samples: SampleSizes
    tables: dict[str, Table]
    curves: dict[str, Curves]
    self_bleu: dict[str, float]
    predictors: list[PredictorAccuracy]
    not_run: list[str]
    position_fitted_on: str
    warnings: list[str]

    def to_json(self, indent: int | None = None) -> str:
        return self.model_dump_json(indent=indent)
