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
    "Assessment",
    "Method",
    "build_method",
    "method_name",
]

DEFAULT_METHOD = "cola"

_CAUSAL_SETTINGS = (
    "engine",
    "covariates",
    "interventions",
    "matching",
    "outcome",
    "normalizations",
    "decision",
)

# Each method, and the settings that bear on its answers.
METHODS: dict[str, tuple[str, ...]] = {
    "cola": _CAUSAL_SETTINGS,
    "rock": _CAUSAL_SETTINGS,
    "perplexity": ("perplexity",),
    "cloze": ("cloze",),
    "chat": ("engine", "chat"),
    "random": (),
    "recency": (),
    "position": (),
}

# Settings that make a method what it is, whatever the preset says.
FIXED_SETTINGS = {"rock": {"covariates.sampler": "single", "outcome.kind": "temporal"}}


def method_name(given: str) -> str:
    name = given.strip().lower()
    if name not in METHODS:
        raise InputError(f"unknown method {given!r}: choose from {', '.join(METHODS)}")
    return name


def build_method(name: str, settings: "Settings", runtime: "Runtime") -> Method:
    method: Method = importlib.import_module(f"{__name__}.{name}").build(settings, runtime)
    return method
