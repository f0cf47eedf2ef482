"""Every choice that can change an answer, as frozen values, and the presets that name a set of them."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from causal_cola.errors import InputError
from causal_cola.story import check_event

ControlCode = Literal["negation", "resemantic", "lexical", "quantifier", "insert", "delete"]
Normalization = Literal["D", "S", "Q", "C", "E"]

FLAN_T5 = "google/flan-t5-base"
SHIPPED_TEMPORAL_MODEL = "temporal-fast"
PAPER_TEMPORAL_MODEL = "./paper-temporal"
SHIPPED_READER = "reader-base"
SHIPPED_CALIBRATION = "calibration-base"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _plain_address(server: str) -> str:
    # Settings are copied into results, so the address must not carry a secret.
    if not re.fullmatch(r"https?://[^\s@?#]+", server):
        raise ValueError("give an http(s) address with no password or query; a key goes in OPENAI_API_KEY")
    _ = urlsplit(server).port  # raises if it is no number
    return server


Address = Annotated[str, AfterValidator(_plain_address)]


def optional(default: Any = None) -> Any:
    """A field that JSON leaves out at its default, so that what earlier releases wrote is still what we write."""
    return Field(default=default, exclude_if=lambda value: value == default)


class StageModel(Frozen):
    """With a `server`, `model` is that server's name for a model."""

    model: str = FLAN_T5
    server: Address | None = optional()

    @model_validator(mode="after")
    def _names_its_model(self) -> Self:
        if self.server and "model" not in self.model_fields_set:
            raise ValueError("a server needs the name of its model too")
        return self


class ServerSettings(Frozen):
    """For the stages' servers."""

    concurrency: int = Field(default=4, ge=1, le=256)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=3, ge=0, le=10)


class CovariateSettings(StageModel):
    sampler: Literal["union", "intersection", "single"] = "union"
    style: Literal["question", "continuation"] = "question"
    at_least: int = Field(default=25, ge=1, le=500)
    at_most: int = Field(default=50, ge=1, le=500)
    temperature: float = Field(default=0.9, gt=0, le=2)
    max_tokens: int = Field(default=15, ge=4, le=100)
    own: tuple[str, ...] | None = optional()

    @field_validator("own", mode="before")
    @classmethod
    def _sentences(cls, given: Any) -> Any:
        texts = [given] if isinstance(given, str) else given
        return [check_event(text, "a covariate") for text in texts] if isinstance(texts, list | tuple) else texts


class InterventionSettings(StageModel):
    """The three codes left out by default mostly leave the event standing, and matching favours them for it."""

    codes: tuple[ControlCode, ...] = Field(default=("negation", "resemantic", "lexical"), min_length=1)
    at_least: int = Field(default=20, ge=1, le=500)
    at_most: int = Field(default=50, ge=0, le=500)
    temperature: float = Field(default=0.9, gt=0, le=2)
    max_tokens: int = Field(default=14, ge=4, le=100)
    style: Literal["instruction", "polyjuice"] = optional("instruction")
    parser: str = optional("en_core_web_sm")

    @model_validator(mode="after")
    def _polyjuice_is_local(self) -> Self:
        if self.server and self.style == "polyjuice":
            raise ValueError("a server's chat model needs the style instruction")
        return self


class MatchingSettings(Frozen):
    """`epsilon` is Equation 7's threshold (`inf` matches everything). Without it, the `nearest` few match."""

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="strings")

    model: str = SHIPPED_TEMPORAL_MODEL
    nearest: int = Field(default=10, ge=1)
    epsilon: float | None = Field(default=None, ge=0)
    drop_early: bool = optional(False)


class OutcomeSettings(StageModel):
    """A "temporal" outcome comes from the matching model, as in the paper; `model` is for a "prompted" one."""

    kind: Literal["prompted", "temporal"] = "prompted"
    judgement_weight: float = Field(default=0.5, ge=0)
    likelihood_weight: float = Field(default=0.5, ge=0)
    offset: float = -1.0
    context: bool = True

    @model_validator(mode="before")
    @classmethod
    def _judgement_only_on_a_server(cls, given: Any) -> Any:
        return {"likelihood_weight": 0, **given} if isinstance(given, dict) and given.get("server") else given

    @model_validator(mode="after")
    def _no_likelihood_on_a_server(self) -> Self:
        if self.server and self.likelihood_weight:
            raise ValueError("a server gives only the judgement, so likelihood_weight must be 0")
        return self


class DecisionSettings(Frozen):
    """Without top-k, a cause has an effect above `min_effect` and at least `min_share` of the largest."""

    min_effect: float = Field(default=0.02, ge=0, le=1)
    min_share: float = Field(default=0.75, ge=0, le=1)


class ReaderSettings(Frozen):
    model: str = SHIPPED_READER


class ContextualSettings(Frozen):
    """Whether the outcome model sees the events between a replaced one and the target."""

    later_events: Literal["keep", "drop"] = "keep"


class CombinedSettings(Frozen):
    """Only the reader's `shortlist` likeliest candidates are sampled for and get an effect."""

    shortlist: int = Field(default=4, ge=1)
    calibration: str = SHIPPED_CALIBRATION


class PerplexitySettings(Frozen):
    model: str = "openai-community/gpt2"


class ClozeSettings(Frozen):
    """With 0 `passes`, each token has one of its own, as in the paper. With N, a pass masks every Nth token."""

    model: str = "google-bert/bert-base-uncased"
    passes: int = Field(default=0, ge=0)


class ChatSettings(Frozen):
    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    server: Address | None = None
    max_tokens: int = Field(default=48, ge=1, le=32_000)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=3, ge=0, le=10)


class Settings(Frozen):
    """The defaults are the laptop preset."""

    engine: Literal["auto", "transformers", "ctranslate2"] = "auto"
    precision: Literal["auto", "float32", "half"] = optional("auto")
    covariates: CovariateSettings = CovariateSettings()
    interventions: InterventionSettings = InterventionSettings()
    matching: MatchingSettings = MatchingSettings()
    outcome: OutcomeSettings = OutcomeSettings()
    normalizations: tuple[Normalization, ...] = ()
    decision: DecisionSettings = DecisionSettings()
    reader: ReaderSettings = ReaderSettings()
    contextual: ContextualSettings = ContextualSettings()
    combined: CombinedSettings = CombinedSettings()
    perplexity: PerplexitySettings = PerplexitySettings()
    cloze: ClozeSettings = ClozeSettings()
    chat: ChatSettings = ChatSettings()
    server: ServerSettings = ServerSettings()

    @field_validator("normalizations", mode="before")
    @classmethod
    def _letters(cls, given: Any) -> Any:
        """ "SQE" and ["s", "q", "e"] are the same."""
        if not isinstance(given, str | list | tuple):
            return given
        return sorted({str(letter).upper() for letter in given} - {",", " "})

    @model_validator(mode="after")
    def _can_drop_early(self) -> Self:
        # Q rescales by a sum over all covariates, so a partial distance bounds nothing.
        if self.matching.drop_early and (self.matching.epsilon is None or "Q" in self.normalizations):
            raise ValueError("matching.drop_early needs a matching.epsilon, and no normalisation Q")
        return self


# Appendix A, with the threshold and normalisations that Tables 6 and 9 give for RoBERTa-large.
_PAPER = {
    "covariates": {"model": "EleutherAI/gpt-j-6b", "style": "continuation", "at_least": 50},
    "interventions": {
        "model": "uw-hai/polyjuice",
        "style": "polyjuice",
        "codes": get_args(ControlCode),
        "at_least": 50,
        "temperature": 1.0,
        "max_tokens": 40,
    },
    "matching": {"model": PAPER_TEMPORAL_MODEL, "epsilon": 0.001},
    "outcome": {"kind": "temporal"},
    "normalizations": "SE",
}

PRESETS = {"laptop": Settings(), "paper": Settings.model_validate(_PAPER)}

Model = TypeVar("Model", bound=BaseModel)


def validated(kind: type[Model], given: Mapping[str, Any], what: str = "setting") -> Model:
    """`kind` built from `given`, or one line about the first thing that is wrong."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            raise InputError(f"unknown {what} {name!r}") from None
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{what} {name}: {message}" if name else message) from None


def load_settings(
    preset: str | Path | Settings = "laptop",
    changes: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Settings:
    """A preset, or a TOML file of departures from one, with `changes` (nested or dotted) on top.

    `defaults` are a method's own, for whatever the preset leaves unsaid.
    """
    values = _merged({}, defaults or {})
    if isinstance(preset, Settings):
        values = _merged(values, preset.model_dump(exclude_unset=True))
    elif str(preset) in PRESETS:
        values = _merged(values, PRESETS[str(preset)].model_dump(exclude_unset=True))
    elif Path(preset).suffix.lower() == ".toml":
        stated = _merged({}, _read_toml(Path(preset)))
        base = str(stated.pop("preset", "laptop"))
        if base not in PRESETS:
            raise InputError(f"{preset} starts from the unknown preset {base!r}: choose {', '.join(PRESETS)}")
        values = _merged(_merged(values, PRESETS[base].model_dump(exclude_unset=True)), stated)
    else:
        raise InputError(f"unknown preset {str(preset)!r}: choose {', '.join(PRESETS)}, or a .toml file")
    return validated(Settings, _merged(values, changes or {}))


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def _merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for dotted, change in changes.items():
        name, _, rest = dotted.lower().replace("-", "_").partition(".")
        value = {rest: change} if rest else change
        if isinstance(value, Mapping):
            value = _merged(merged[name] if isinstance(merged.get(name), dict) else {}, value)
        merged[name] = value
    return merged
