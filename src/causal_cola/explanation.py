"""The answer to "why did that happen?", with its evidence. It saves and reloads without any model."""

import json
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from causal_cola.errors import InputError
from causal_cola.settings import optional, validated

FORMAT_VERSION = 1


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Intervention(_Value):
    """An alternative to the event. `outcome` is computed only for the matched.

    The distance of one that was `dropped_early` is a lower bound.
    """

    text: str
    distance: float
    matched: bool
    outcome: float | None = None
    kind: str | None = None
    dropped_early: bool = optional(False)


class Balance(_Value):
    """For one covariate, the mean gap in propensity between the event and all its alternatives, then the matched."""

    before: float
    after: float


class Evidence(_Value):
    """`effect` is `outcome` less the mean outcome of the matched interventions, which stand nearest first."""

    effect: float
    outcome: float
    covariates: list[str]
    interventions: list[Intervention]
    balance: list[Balance] | None = optional()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.balance and len(self.balance) != len(self.covariates):
            raise ValueError("the balance does not fit the covariates")
        return self

    @property
    def matched(self) -> list[Intervention]:
        return [intervention for intervention in self.interventions if intervention.matched]

    @property
    def interval(self) -> tuple[float, float] | None:
        """A 95% interval for the effect, from the spread of the matched alternatives; None with fewer than two."""
        from causal_cola.causal.effect import effect_interval

        return effect_interval(self.outcome, [intervention.outcome or 0 for intervention in self.matched])


class Contributions(_Value):
    """What each part added to a candidate's log-odds. With `baseline`, the same for all, they sum to its score."""

    reader: float
    effect: float
    distance: float
    baseline: float


class Candidate(_Value):
    """An event before the target. A higher `score` is a likelier cause; `rank` 1 is the likeliest."""

    index: int
    text: str
    score: float
    rank: int | None = None
    probability: float | None = optional()
    contributions: Contributions | None = optional()
    evidence: Evidence | None = None


class Reply(_Value):
    """What a chat model said, and whether an answer could be read from it."""

    text: str
    parsed: bool


class WhatIf(_Value):
    """The target's chance had `text` happened instead of event `index`, and its chance as told."""

    index: int
    text: str
    outcome: float
    actual_outcome: float


class Rerun(_Value):
    """The answer after one arbitrary choice was made otherwise. `ranking` holds indices, likeliest first."""

    kind: Literal["threshold", "subsample", "seed"]
    description: str
    causes: list[int]
    ranking: list[int]


class Placebo(_Value):
    """How an unrelated event fared directly before the target. `causes` and `ranking` are of the real events."""

    text: str
    rank: int
    is_cause: bool
    causes: list[int]
    ranking: list[int]


class Check(_Value):
    reruns: list[Rerun]
    placebo: Placebo | None


def read_stored(text: str | bytes, kind: str, version: int) -> dict[str, Any]:
    try:
        stored = json.loads(text)
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from error
    if not isinstance(stored, dict) or "version" not in stored:
        raise InputError(f"not a stored {kind}: it has no format version")
    if stored["version"] != version:
        raise InputError(f"the {kind} has format version {stored['version']!r}; upgrade causal-cola")
    return stored


class Explanation(_Value):
    """`target` and `causes` are indices into `events`, from 0. Causes and candidates are in story order."""

    version: int = FORMAT_VERSION
    id: str | None = None
    events: list[str]
    target: int
    method: str
    causes: list[int]
    warnings: list[str] = []
    settings: dict[str, Any] = {}
    candidates: list[Candidate]
    reply: Reply | None = None
    what_ifs: list[WhatIf] | None = optional()
    check: Check | None = optional()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        indices = {candidate.index for candidate in self.candidates}
        if not (0 < self.target < len(self.events) and set(self.causes) <= indices <= set(range(self.target))):
            raise ValueError("the target, candidates and causes do not fit the events")
        return self

    @property
    def ranking(self) -> list[Candidate]:
        """The candidates, likeliest cause first."""
        return sorted(self.candidates, key=lambda candidate: (-candidate.score, candidate.rank or 0))

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=indent)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        stored = read_stored(text, "explanation", FORMAT_VERSION)
        if "error" in stored:
            raise InputError(f"this is the record of a story that failed: {stored['error']}")
        return validated(cls, stored, "explanation field")

    def to_html(self) -> str:
        """One self-contained page."""
        from causal_cola.report.page import render_page

        return render_page(self)

    def __str__(self) -> str:
        from causal_cola.report.table import explanation_table
        from causal_cola.report.terminal import to_text

        return to_text(explanation_table(self))

    def _repr_html_(self) -> str:
        from causal_cola.report.page import render_frame

        return render_frame(self)
