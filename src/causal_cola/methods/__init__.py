"""The methods, by name. Each module has a `build(settings, runtime)`, and is imported only when used."""

import importlib
from typing import TYPE_CHECKING

from causal_cola.errors import InputError
from causal_cola.methods.base import Assessment, Method

if TYPE_CHECKING:
    from causal_cola.backends.runtime import Runtime
    from causal_cola.settings import Settings

__all__ = [
    "DEFAULT_METHOD",
    "FIXED_SETTINGS",
    "METHODS",
    "METHOD_DEFAULTS",
    "SUPERVISED",
    "Assessment",
    "Method",
    "build_method",
    "default_method",
    "method_name",
]

DEFAULT_METHOD = "combined"

_MATCHING_SETTINGS = ("engine", "precision", "covariates", "interventions", "matching", "normalizations")
_CAUSAL_SETTINGS = (*_MATCHING_SETTINGS, "outcome", "decision")

# Each method, and the settings that bear on its answers.
METHODS: dict[str, tuple[str, ...]] = {
    "combined": (*_MATCHING_SETTINGS, "reader", "contextual", "combined"),
    "reader": ("engine", "precision", "reader"),
    "contextual": (*_MATCHING_SETTINGS, "reader", "contextual", "decision"),
    "cola": _CAUSAL_SETTINGS,
    "rock": _CAUSAL_SETTINGS,
    "perplexity": ("precision", "perplexity"),
    "cloze": ("precision", "cloze"),
    "chat": ("engine", "precision", "chat"),
    "random": (),
    "recency": (),
    "position": (),
}

# Settings that make a method what it is, whatever the preset says.
FIXED_SETTINGS = {"rock": {"covariates.sampler": "single", "outcome.kind": "temporal"}}

# One round of sampling, without the swapped words that mostly leave an event standing.
_FEWER_SAMPLES = {
    "covariates.at_least": 6,
    "interventions.at_least": 5,
    "interventions.codes": ("negation", "resemantic"),
    "matching.nearest": 4,
}
METHOD_DEFAULTS = {"combined": _FEWER_SAMPLES, "contextual": _FEWER_SAMPLES}

SUPERVISED = frozenset({"combined", "reader", "contextual"})


def default_method(settings: "Settings", has_own_stages: bool) -> str:
    """Whoever changes what only `cola` reads means `cola`."""
    given = settings.model_dump(exclude_unset=True).keys()
    if not (has_own_stages or given & {"outcome", "decision"}):
        return DEFAULT_METHOD
    if given & {"reader", "contextual", "combined"}:
        raise InputError(f"some of these settings are for cola and some for {DEFAULT_METHOD}; name the method")
    return "cola"


def method_name(given: str) -> str:
    name = given.strip().lower()
    if name not in METHODS:
        raise InputError(f"unknown method {given!r}: choose from {', '.join(METHODS)}")
    return name


def build_method(name: str, settings: "Settings", runtime: "Runtime") -> Method:
    method: Method = importlib.import_module(f"{__name__}.{name}").build(settings, runtime)
    return method
