"""ROCK (Zhang et al., 2022) as the paper compares it: covariates from the candidate alone, and the
temporal predictor as the outcome model, so no other event of the story is ever seen.

The original's predictor was trained on news; this one shares COLA's.
"""

from causal_cola.backends.runtime import Runtime
from causal_cola.methods.cola import Cola
from causal_cola.settings import Settings
from causal_cola.stages.assembly import assemble


def build(settings: Settings, runtime: Runtime) -> Cola:
    return Cola(assemble(settings, runtime), settings, name="rock")
