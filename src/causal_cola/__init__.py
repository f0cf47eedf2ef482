"""Why did that happen? Finds the causes of an event in a story, and shows its evidence."""

import importlib
from typing import TYPE_CHECKING, Any

from causal_cola.errors import ColaError, InputError, ModelError
from causal_cola.story import Story
from causal_cola.version import __version__

if TYPE_CHECKING:
    from causal_cola.explanation import Candidate, Contributions, Evidence, Explanation, Intervention
    from causal_cola.graph import CausalGraph
    from causal_cola.methods.base import Assessment
    from causal_cola.reasoner import Reasoner
    from causal_cola.settings import Settings

__all__ = [
    "Assessment",
    "Candidate",
    "CausalGraph",
    "ColaError",
    "Contributions",
    "Evidence",
    "Explanation",
    "InputError",
    "Intervention",
    "ModelError",
    "Reasoner",
    "Settings",
    "Story",
    "__version__",
]

# Imported on first use, so that `cola --help` does not wait for NumPy and pydantic.
_LAZY = {
    "Assessment": "methods.base",
    "CausalGraph": "graph",
    "Reasoner": "reasoner",
    "Settings": "settings",
    **dict.fromkeys(("Candidate", "Contributions", "Evidence", "Explanation", "Intervention"), "explanation"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
