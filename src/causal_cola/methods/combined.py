"""The default: the reader, the contextual effect and distance, joined into a calibrated probability."""

from dataclasses import dataclass, replace

from causal_cola.backends.runtime import Runtime
from causal_cola.explanation import Evidence
from causal_cola.methods import contextual
from causal_cola.methods.base import Assessment, rank
from causal_cola.methods.calibration import Calibration, Signals, load_calibration
from causal_cola.methods.cola import Cola
from causal_cola.methods.degeneracy import degenerate_stages
from causal_cola.reader.model import ReaderModel, reader_model
from causal_cola.settings import Settings
from causal_cola.story import Story


@dataclass
class Combined:
    reader: ReaderModel
    effects: Cola
    calibration: Calibration
    settings: Settings
    seed: int
    name: str = "combined"

    @property
    def provenance(self) -> dict[str, list[str]]:
        return {"calibrated_on": self.calibration.fitted_on}

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        signals, evidence = self.gather(story)
        verdict = self.calibration.assess(signals)
        # Every cause gets its evidence, though off the shortlist that has no part in the score.
        causes = rank(story, verdict.scores, self.seed)[: top_k or verdict.count]
        late = sorted(index for index in causes if evidence[index] is None)
        for index, item in zip(late, self.effects.weigh(story, late) if late else (), strict=True):
            evidence[index] = item
        warnings = degenerate_stages(evidence, self.settings, "so the effect had no part in the verdict")
        if self.calibration.reader != self.reader.files.revision:
            warnings.append("the probabilities were calibrated for another reader; see `cola train calibration`")
        return replace(verdict, evidence=evidence, warnings=warnings)

    def gather(self, story: Story) -> tuple[Signals, list[Evidence | None]]:
        """Sampling is the slow part, so only the reader's likeliest candidates get an effect."""
        scores = self.reader.cause_scores([story])[0]
        likeliest = sorted(rank(story, scores.total.tolist(), self.seed)[: self.settings.combined.shortlist])
        weighed = dict(zip(likeliest, self.effects.weigh(story, likeliest), strict=True))
        evidence = [weighed.get(index) for index in range(story.target)]
        # With nothing matched, Equation 7 gives the bare chance of the outcome, which is no effect.
        effects = [item.effect if item and item.matched else 0.0 for item in evidence]
        return Signals.of(scores, effects), evidence


def build(settings: Settings, runtime: Runtime) -> Combined:
    calibration, runtime.revisions[settings.combined.calibration] = load_calibration(settings.combined.calibration)
    reader = reader_model(settings.reader.model, runtime)
    return Combined(reader, contextual.build(settings, runtime), calibration, settings, runtime.seed)
