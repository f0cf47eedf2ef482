"""Building the four stages from settings."""

from dataclasses import dataclass

from causal_cola.backends.language_model import LanguageModel
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.server import ServerEngine
from causal_cola.settings import SHIPPED_TEMPORAL_MODEL, Settings, StageModel
from causal_cola.stages.covariates import CovariateSampler, PromptedCovariates
from causal_cola.stages.interventions import InterventionGenerator, PromptedInterventions
from causal_cola.stages.outcome import OutcomeModel, TemporalOutcome
from causal_cola.stages.outcome_prompted import PromptedOutcome
from causal_cola.stages.temporal import TemporalPredictor
from causal_cola.stages.temporal_fast import SHIPPED, FastTemporalPredictor, is_fast_predictor
from causal_cola.stages.temporal_masked import MaskedTemporalPredictor


@dataclass(frozen=True)
class Stages:
    covariates: CovariateSampler
    interventions: InterventionGenerator
    temporal: TemporalPredictor
    outcome: OutcomeModel


def assemble(
    settings: Settings,
    runtime: Runtime,
    *,
    covariates: CovariateSampler | None = None,
    interventions: InterventionGenerator | None = None,
    temporal: TemporalPredictor | None = None,
    outcome: OutcomeModel | None = None,
) -> Stages:
    """The stages that `settings` describe, but for those given. No model is fetched for a given one."""
    temporal = temporal or temporal_predictor(settings.matching.model, runtime)
    if outcome is None and settings.outcome.kind == "temporal":
        outcome = TemporalOutcome(temporal)

    def model(stage: StageModel) -> LanguageModel:
        if stage.server is None:
            return runtime.language_model(stage.model)
        limits = settings.server
        return runtime.on_engine(
            ServerEngine(stage.server, stage.model, limits.timeout, limits.retries, limits.concurrency)
        )

    return Stages(
        covariates or PromptedCovariates(model(settings.covariates), settings.covariates),
        interventions or PromptedInterventions(model(settings.interventions), settings.interventions),
        temporal,
        outcome or PromptedOutcome(model(settings.outcome), settings.outcome),
    )


def temporal_predictor(name: str, runtime: Runtime) -> TemporalPredictor:
    """Either kind: the model's files say which it is."""
    files = runtime.files(name, str(SHIPPED) if name == SHIPPED_TEMPORAL_MODEL else None)
    if not is_fast_predictor(files):
        return MaskedTemporalPredictor(runtime.masked_model(name), runtime.cache)
    predictor = runtime.shared(("fast", name), lambda: FastTemporalPredictor(files, runtime.cache))
    runtime.revisions[predictor.encoder.files.name] = predictor.encoder.files.revision
    return predictor
