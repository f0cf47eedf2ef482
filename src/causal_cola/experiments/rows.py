"""Systems as rows of a table, all on the same resamples so that differences are paired."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from causal_cola.causal.temporal import Floats
from causal_cola.evaluation import metrics
from causal_cola.evaluation.results import Difference
from causal_cola.experiments.choosing import Chosen, Stories
from causal_cola.experiments.findings import Row


class Rows:
    def __init__(self, stories: Stories, full: Chosen) -> None:
        self._stories, self._full = stories, full
        self._weights = metrics.bootstrap_weights(len(stories.held_out), stories.seed)

    def chosen(self, name: str, system: Chosen) -> Row:
        choice = {field: getattr(system, field) for field in ("normalizations", "epsilon", "matched_share")}
        return self._row(name, system.validation, system.confusions, system.effects, **choice)

    def fixed(self, name: str, scores: Sequence[Sequence[float]]) -> Row:
        """A system with nothing to choose, from its scores for every story."""
        confusions, held = self._confusions(scores), len(self._stories.held_out)
        return self._row(name, confusions[: self._stories.valid], confusions[-held:], scores[-held:])

    def on_validation(self, scores: Sequence[Sequence[float]], metric: str) -> float:
        return _plain(self._confusions(scores)[: self._stories.valid], metric)

    def _confusions(self, scores: Sequence[Sequence[float]]) -> Floats:
        return np.array([self._stories.confusions(number, np.array(row)) for number, row in enumerate(scores)])

    def _row(self, name: str, validation: Floats, confusions: Floats, scores: Sequence[Any], **choice: Any) -> Row:
        values = metrics.classification(confusions, self._weights)
        gain = values["accuracy"] - metrics.classification(self._full.confusions, self._weights)["accuracy"]
        auc = metrics.content_auc(scores, [example.causes for example in self._stories.held_out], self._weights[:1])[0]
        more_hits = confusions[:, 0] - self._full.confusions[:, 0]
        return Row(
            name=name,
            **choice,
            validation=_plain(validation, "accuracy"),
            **{metric: value[0] for metric, value in values.items()},
            content_auc=None if np.isnan(auc) else auc,
            interval=metrics.interval(values["accuracy"]),
            vs_full=Difference(
                accuracy=gain[0],
                interval=metrics.interval(gain),
                p_value=metrics.paired_p_value(more_hits, self._stories.seed),
            ),
        )


def _plain(confusions: Floats, metric: str) -> float:
    return float(metrics.classification(confusions, np.ones((1, len(confusions))))[metric][0])
