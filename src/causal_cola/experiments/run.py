"""The experiments of Section 7 and the appendices."""

import statistics
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

from causal_cola.errors import InputError, require_extra
from causal_cola.evaluation.data import load_data
from causal_cola.evaluation.folds import FOLDS
from causal_cola.evaluation.predictions import predict
from causal_cola.evaluation.run import choose_examples, leaks, position_prior
from causal_cola.experiments import EXPERIMENTS, measures
from causal_cola.experiments.choosing import (
    ALL_MATCH,
    NOTHING_MATCHES,
    THRESHOLDS_AND_ENDS,
    Grid,
    Stories,
)
from causal_cola.experiments.findings import Curves, Findings, PredictorAccuracy, Row, SampleSizes, Table
from causal_cola.experiments.rows import Rows
from causal_cola.experiments.systems import File, Systems, Unavailable
from causal_cola.reasoner import Reasoner
from causal_cola.stages.assembly import Stages

_FIGURE_4_THRESHOLDS = (0.001, 0.003, 0.01, 0.02, 0.025)
_COUNTS = 5


def run_experiments(
    data: File,
    reasoner: Reasoner,
    experiments: Collection[str] = EXPERIMENTS,
    *,
    split: File | None = None,
    test: bool = False,
    sample: int | None = None,
    untuned: str | None = None,
    covariates: File | None = None,
    interventions: File | None = None,
    scores: tuple[File, File] | None = None,
) -> Findings:
    """Run `experiments` with a reasoner for the method cola. Everything is chosen on validation.

    Args:
        test: measure each choice on the test split, instead of by cross-validation.
        sample: only this many stories of each split.
        untuned: the masked LM for "w/o Temp". By default, the predictor as it was before training.
        covariates, interventions: sample files in the authors' format, instead of sampling.
        scores: the authors' covariate and outcome score arrays, instead of any model.
    """
    if unknown := set(experiments) - set(EXPERIMENTS):
        raise InputError(f"unknown experiment {min(unknown)!r}: choose from {', '.join(EXPERIMENTS)}")
    if "samplers" in experiments:
        require_extra("sacrebleu", "paper", "self-BLEU")
    found, seed = load_data(data, split), reasoner.seed
    if found.examples[0].probes:
        raise InputError("COPA's questions are not stories, so the experiments cannot use them")
    valid = choose_examples(found.examples, found.parts, "valid" if found.parts else "all", sample, seed)
    if len(valid) < FOLDS:
        raise InputError(f"choosing a threshold needs at least {FOLDS} validation stories")
    held = choose_examples(found.examples, found.parts, "test", sample, seed) if test else []
    stories = Stories([*valid, *held], len(valid), seed)
    systems = Systems(reasoner, found.examples, stories.examples, (covariates, interventions), scores)
    if untuned and "untuned" in experiments:
        with suppress(Unavailable):
            systems.untuned_stages(untuned)  # a mistyped model should not wait for hours
    prior, fitted_on = position_prior(found.parts, None)
    baselines = [Reasoner(method, seed=seed) for method in ("random", "recency", prior)]
    warnings = leaks(found.parts) if test else []
    if not found.parts:
        warnings.append("no split was given, so every story served for choosing")

    study = _Study(
        stories, systems, reasoner, {item.method: predict(item, stories.examples).scores for item in baselines}
    )
    study.run(experiments, untuned)
    candidates = [item for own in study.grid.scored for item in own]
    return Findings(
        data=found.name,
        validation_stories=len(valid),
        test_stories=len(held),
        held_out="test" if test else "cross-validation",
        settings=systems.describe(),
        samples=SampleSizes(
            covariates=_spread([item.covariate_count for item in candidates]),
            interventions=_spread([item.intervention_count for item in candidates]),
        ),
        tables=study.tables,
        curves=study.curves,
        self_bleu=study.self_bleu,
        predictors=study.predictors,
        not_run=study.not_run,
        position_fitted_on=fitted_on,
        warnings=warnings,
    )


def _spread(counts: list[int]) -> tuple[int, float, int]:
    return min(counts), statistics.median(counts), max(counts)


class _Study:
    def __init__(
        self, stories: Stories, systems: Systems, reasoner: Reasoner, baselines: Mapping[str, Sequence[Sequence[float]]]
    ) -> None:
        self._stories, self._systems, self._settings, self._baselines = stories, systems, reasoner.settings, baselines
        self.grid = Grid(stories, systems.scored("COLA", {}))
        self._full = self.grid.choose()
        self._rows = Rows(stories, self._full)
        self.tables: dict[str, Table] = {}
        self.curves: dict[str, Curves] = {}
        self.self_bleu: dict[str, float] = {}
        self.predictors: list[PredictorAccuracy] = []
        self.not_run: list[str] = []

    def run(self, experiments: Collection[str], untuned: str | None) -> None:
        steps: dict[str, Callable[[], None]] = {
            "ablations": self._ablations,
            "multistep": lambda: self._ablation(
                "w/o Multi Step", self._systems.stages({"covariates.sampler": "single"})
            ),
            "untuned": lambda: self._ablation("w/o Temp", self._systems.untuned_stages(untuned)),
            "samplers": self._samplers,
            "epsilon": self._epsilon,
            "covariates": self._covariate_counts,
            "normalizations": self._normalizations,
            "predictor": self._predictor,
        }
        self._add("ablations", "Table 2: ablations", [])
        for name in (name for name in EXPERIMENTS if name in experiments):
            try:
                steps[name]()
            except Unavailable as reason:
                self.not_run.append(f"{name}: {reason}")

    def _add(self, key: str, title: str, rows: list[Row]) -> None:
        """Every table opens with the baselines and the full system."""
        if key not in self.tables:
            opening = [self._rows.fixed(name, scores) for name, scores in self._baselines.items()]
            self.tables[key] = Table(title=title, rows=[*opening, self._rows.chosen("COLA", self._full)])
        self.tables[key].rows.extend(rows)

    def _ablations(self) -> None:
        for name, thresholds in (("w/o Inter", NOTHING_MATCHES), ("w/o Cov", ALL_MATCH)):
            self.tables["ablations"].rows.append(self._rows.chosen(name, self.grid.choose(thresholds)))

    def _ablation(self, name: str, stages: Stages) -> None:
        grid = Grid(self._stories, self._systems.scored_by(name, stages))
        self.tables["ablations"].rows.append(self._rows.chosen(name, grid.choose()))

    def _samplers(self) -> None:
        own = self._settings.covariates.sampler
        other = "union" if own == "intersection" else "intersection"
        grids = {own: self.grid, other: Grid(self._stories, self._systems.scored(other, {"covariates.sampler": other}))}
        self._add(
            "samplers", f"Table 3: COLA's {own} against the {other}", [self._rows.chosen(other, grids[other].choose())]
        )
        for sampler, grid in grids.items():
            sets = [item.covariates for story in grid.scored[: self._stories.valid] for item in story]
            if (score := measures.self_bleu(sets)) is not None:
                self.self_bleu[sampler] = score

    def _levels(self, metric: str) -> dict[str, float]:
        return {name: self._rows.on_validation(scores, metric) for name, scores in self._baselines.items()}

    def _epsilon(self) -> None:
        letters = self._full.normalizations
        nothing, *balanced, everything = self.grid.curve(letters)["f1"].tolist()
        self.curves["epsilon"] = Curves(
            title=f"Figure 3: the threshold (normalisations: {letters or 'none'})",
            x_label="ε",
            y_label="F1",
            x=list(THRESHOLDS_AND_ENDS[1:-1]),
            lines={"COLA": balanced},
            levels={"nothing matched": nothing, "all matched": everything, **self._levels("f1")},
        )

    def _covariate_counts(self) -> None:
        letters, most = self._full.normalizations, max(item.covariate_count for own in self.grid.scored for item in own)
        counts = sorted({max(1, round(most * step / _COUNTS)) for step in range(1, _COUNTS + 1)})
        cut = (
            [[item.with_covariates(count, self._stories.seed) for item in own] for own in self.grid.scored]
            for count in counts
        )
        curves = [Grid(self._stories, scored, [letters]).curve(letters)["accuracy"] for scored in cut]
        # Under another predictor, the paper's thresholds may match nothing.
        thresholds = {*_FIGURE_4_THRESHOLDS, self._full.epsilon, self.grid.halving_threshold(letters)}
        self.curves["covariates"] = Curves(
            title=f"Figure 4: the number of covariates (normalisations: {letters or 'none'})",
            x_label="covariates",
            y_label="accuracy",
            x=[float(count) for count in counts],
            lines={
                f"ε = {epsilon:g}": [curve[THRESHOLDS_AND_ENDS.index(epsilon)] for curve in curves]
                for epsilon in sorted(thresholds)
            },
            levels=self._levels("accuracy"),
        )

    def _normalizations(self) -> None:
        everything = self.grid.normalizations
        without = {
            f"w/o {letter}": [letters for letters in everything if letter not in letters]
            for letter in "DSQCE"
            if letter in everything
        }
        for key, title, choices in (
            ("normalizations", "Tables 8-10: chosen again without one normalisation", without),
            ("combinations", "Each combination of normalisations", {own or "none": [own] for own in everything}),
        ):
            rows = [self._rows.chosen(name, self.grid.choose(among=among)) for name, among in choices.items()]
            self._add(key, title, rows)

    def _predictor(self) -> None:
        stories = [example.story for example in self._stories.held_out]
        if len({story.events for story in stories}) < 2:
            raise Unavailable("an unrelated event needs a second story")
        name, predictor = self._settings.matching.model, self._systems.stages({}).temporal
        self.predictors.append(measures.predictor_accuracy(name, predictor, stories, self._stories.seed))
