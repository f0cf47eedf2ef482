"""Where the scores of COLA and of its variants come from: a reasoner's models, or the authors' files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError
from causal_cola.experiments.authors import read_samples, read_scores
from causal_cola.experiments.scored import Scored, score_story
from causal_cola.parallel import each
from causal_cola.progress import track
from causal_cola.reading.datasets import Example
from causal_cola.reasoner import Reasoner
from causal_cola.stages.assembly import Stages
from causal_cola.stages.outcome import TemporalOutcome
from causal_cola.stages.temporal_fast import FastTemporalPredictor
from causal_cola.training.workspace import RUN_FILE

File = str | Path


class Unavailable(Exception):
    """Why a variant cannot be run from what was given."""


class Systems:
    def __init__(
        self,
        reasoner: Reasoner,
        everything: Sequence[Example],
        examples: Sequence[Example],
        samples: tuple[File | None, File | None],
        scores: tuple[File, File] | None,
    ) -> None:
        if scores and any(samples):
            raise InputError("give the authors' samples or their scores, not both: the scores already hold the samples")
        if reasoner.method != "cola":
            raise InputError(f"the experiments are those of the method cola, not {reasoner.method}")
        self._reasoner, self._examples = reasoner, examples
        self._files = [Path(file).name for file in (*samples, *(scores or ())) if file]
        self._covariates, self._interventions = (read_samples(file, everything) if file else None for file in samples)
        self._scores = read_scores(*scores, everything) if scores else None

    def describe(self) -> dict[str, Any]:
        own = {} if self._scores else self._reasoner.describe_fetched()
        return {**own, "seed": self._reasoner.seed, **({"files": self._files} if self._files else {})}

    def stages(self, changes: Mapping[str, Any]) -> Stages:
        if self._scores:
            raise Unavailable("score files hold one sampler's and one predictor's scores, and no text")
        if self._covariates and "covariates.sampler" in changes:
            raise Unavailable("the covariates came from a file")
        for setting, stage in (("covariates.sampler", "covariates"), ("matching.model", "temporal")):
            if setting in changes and stage in self._reasoner.own_stages:
                raise Unavailable(f"{setting} has no effect on your own {stage} stage")
        # No model is fetched for what a file supplies.
        given = {"covariates": self._covariates, "interventions": self._interventions}
        return self._reasoner.cola_stages(changes, unused=[name for name, samples in given.items() if samples])

    def scored(self, name: str, changes: Mapping[str, Any]) -> list[list[Scored]]:
        if self._scores and not changes:
            return [self._scores[example.row] for example in self._examples]
        return self.scored_by(name, self.stages(changes))

    def scored_by(self, name: str, stages: Stages) -> list[list[Scored]]:
        def score(example: Example) -> list[Scored]:
            given = (rows[example.row] if rows else None for rows in (self._covariates, self._interventions))
            try:
                return score_story(stages, example.story, *given)
            except InputError as error:
                raise InputError(f"{example.place}: {error}") from error

        return list(track(each(score, self._examples, stages.in_parallel), name, len(self._examples)))

    def untuned_stages(self, model: str | None) -> Stages:
        """With the masked LM `model` as the predictor, or else with the predictor as it was before its training."""
        own = self.stages({})
        if model or not isinstance(own.temporal, FastTemporalPredictor) or own.temporal.has_tuned_encoder:
            return self.stages({"matching.model": model or self.untuned_model()})
        from causal_cola.training.fast import untrained_head

        temporal = own.temporal.with_head(untrained_head(own.temporal.encoder.files, self._reasoner.seed))
        outcome = TemporalOutcome(temporal) if isinstance(own.outcome, TemporalOutcome) else own.outcome
        return replace(own, temporal=temporal, outcome=outcome)

    def untuned_model(self) -> str:
        """The masked LM that the predictor was fine-tuned from."""
        try:
            run = json.loads((Path(self._reasoner.settings.matching.model).expanduser() / RUN_FILE).read_bytes())
            if run["kind"] == "masked":
                return str(run["model"])
        except (OSError, ValueError, KeyError, TypeError):
            pass
        raise Unavailable("name a masked LM with no temporal fine-tuning in --untuned")
