"""Equation 7 with an outcome model that sees the whole story. That model is supervised, so this is not COLA."""

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.cola import Cola
from causal_cola.reader.model import reader_model
from causal_cola.settings import Settings
from causal_cola.stages.assembly import assemble
from causal_cola.stages.outcome_contextual import ContextualOutcome


def build(settings: Settings, runtime: Runtime) -> Cola:
    model = reader_model(settings.reader.model, runtime)
    outcome = ContextualOutcome(model, settings.contextual.later_events == "keep")
    return Cola(assemble(settings, runtime, outcome=outcome, thread_safe=model.is_int8), settings, name="contextual")
