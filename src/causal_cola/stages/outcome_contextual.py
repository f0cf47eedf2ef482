"""An outcome model that reads the whole story, with one event replaced. It is supervised."""

from collections.abc import Sequence

from causal_cola.causal.temporal import logistic
from causal_cola.reader.layout import windows
from causal_cola.reader.model import ReaderModel
from causal_cola.stages.outcome import Outcomes
from causal_cola.story import Story


class ContextualOutcome:
    """Keeping the events between candidate and target gives a direct effect; dropping them, a total one."""

    def __init__(self, model: ReaderModel, keep_later_events: bool = True) -> None:
        self._model, self._keep_later_events = model, keep_later_events

    def score(self, story: Story, index: int, variants: Sequence[str]) -> Outcomes:
        shown = next(window.shown for window in windows(story.events[: story.target + 1]) if index in window.scored)
        before = [story.events[at] for at in shown if at < index]
        after = [story.events[at] for at in shown if at > index] if self._keep_later_events else [story.outcome]
        return Outcomes(logistic(self._model.ending_log_odds([(*before, variant, *after) for variant in variants])))
