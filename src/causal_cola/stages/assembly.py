"""Building the four stages from settings."""

from dataclasses import dataclass

from causal_cola.backends.language_model import LanguageModel
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.server import ServerEngine
from causal_cola.settings import SHIPPED_TEMPORAL_MODEL, InterventionSettings, Settings, StageModel
from causal_cola.stages.covariates import CovariateSampler, PromptedCovariates
from causal_cola.stages.downloads import check_before_download
from causal_cola.stages.interventions import InterventionGenerator, PromptedInterventions
from causal_cola.stages.outcome import OutcomeModel, TemporalOutcome
from causal_cola.stages.outcome_prompted import PromptedOutcome
from causal_cola.stages.polyjuice import PolyjuiceInterventions
from causal_cola.stages.roles import RoleParser
from causal_cola.stages.temporal import TemporalPredictor
from causal_cola.stages.temporal_fast import SHIPPED, FastTemporalPredictor, is_fast_predictor
from causal_cola.stages.temporal_masked import MaskedTemporalPredictor


@dataclass(frozen=True)
class Stages:
    """With `in_parallel`, several threads may call them at once."""

    covariates: CovariateSampler
    interventions: InterventionGenerator
    temporal: TemporalPredictor
    outcome: OutcomeModel
    in_parallel: bool = False


def assemble(
    settings: Settings,
    runtime: Runtime,
    *,
    covariates: CovariateSampler | None = None,
    interventions: InterventionGenerator | None = None,
    temporal: TemporalPredictor | None = None,
    outcome: OutcomeModel | None = None,
    thread_safe: bool = False,
) -> Stages:
    """The stages that `settings` describe, but for those given. No model is fetched for a given one.

    `thread_safe` vouches for the given ones.
    """
    thread_safe = thread_safe or not any((covariates, interventions, temporal, outcome))
    is_prompted = outcome is None and settings.outcome.kind == "prompted"
    needed = [(settings.covariates, not covariates), (settings.interventions, not interventions)]
    prompted = [stage for stage, is_needed in [*needed, (settings.outcome, is_prompted)] if is_needed]
    local = [stage.model for stage in prompted if stage.server is None]
    check_before_download([*local, *([] if temporal else [settings.matching.model])], runtime)
    temporal = temporal or temporal_predictor(settings.matching.model, runtime)
    models: list[LanguageModel] = []

    def model(stage: StageModel) -> LanguageModel:
        limits = settings.server
        models.append(
            runtime.on_engine(
                ServerEngine(stage.server, stage.model, limits.timeout, limits.retries, limits.concurrency)
            )
            if stage.server
            else runtime.language_model(stage.model)
        )
        return models[-1]

    def generator(own: InterventionSettings) -> InterventionGenerator:
        if own.style == "instruction":
            return PromptedInterventions(model(own), own)
        parser = runtime.shared(("parser", own.parser), lambda: RoleParser(own.parser, runtime.cache))
        runtime.revisions[own.parser] = parser.revision
        return PolyjuiceInterventions(runtime.completer(own.model), parser, own)

    # Before the covariates' model, so that a missing parser is found before a long download.
    interventions = interventions or generator(settings.interventions)
    covariates = covariates or PromptedCovariates(model(settings.covariates), settings.covariates)
    if outcome is None:
        outcome = (
            PromptedOutcome(model(settings.outcome), settings.outcome) if is_prompted else TemporalOutcome(temporal)
        )
    thread_safe = thread_safe and isinstance(temporal, FastTemporalPredictor) and len(models) == len(prompted)
    return Stages(covariates, interventions, temporal, outcome, thread_safe and all(m.is_parallel for m in models))


def temporal_predictor(name: str, runtime: Runtime) -> TemporalPredictor:
    """Either kind: the model's files say which it is."""
    files = runtime.files(name, str(SHIPPED) if name == SHIPPED_TEMPORAL_MODEL else None)
    if not is_fast_predictor(files):
        return MaskedTemporalPredictor(runtime.masked_model(name), runtime.cache)
    predictor = runtime.shared(("fast", name), lambda: FastTemporalPredictor(files, runtime.cache))
    runtime.revisions[predictor.encoder.files.name] = predictor.encoder.files.revision
    return predictor
