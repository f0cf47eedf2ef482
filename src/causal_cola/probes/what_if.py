"""Scoring a user's own alternative to an event. It is shown beside the verdict, and has no part in it."""

from causal_cola.errors import InputError
from causal_cola.explanation import WhatIf
from causal_cola.methods.base import Method
from causal_cola.methods.cola import Cola
from causal_cola.methods.combined import Combined
from causal_cola.story import Story


def score_what_if(method: Method, story: Story, index: int, text: str) -> WhatIf:
    effects = method.effects if isinstance(method, Combined) else method
    if not isinstance(effects, Cola):
        raise InputError(f"{method.name} has no outcome model, so it cannot score an alternative")
    actual, imagined = effects.outcomes(story, index, [story.events[index], text]).tolist()
    return WhatIf(index=index, text=text, outcome=imagined, actual_outcome=actual)
