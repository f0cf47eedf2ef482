"""One evaluation: choose the stories, get every system's answers, and score them alike."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causal_cola.causal.temporal import Floats
from causal_cola.errors import InputError
from causal_cola.evaluation import metrics
from causal_cola.evaluation.data import load_data
from causal_cola.evaluation.predictions import Predictions, predict
from causal_cola.evaluation.results import Description, Difference, Evaluation, Metrics, Result
from causal_cola.evaluation.scores_file import read_predictions
from causal_cola.evaluation.twins import twins_result
from causal_cola.methods import Method
from causal_cola.methods.base import rank
from causal_cola.methods.position import Position
from causal_cola.reading.datasets import Example, read_examples, stories_in_both
from causal_cola.reasoner import Reasoner

logger = logging.getLogger(__name__)

BASELINES = ("random", "recency", "position")

System = str | Method | Reasoner


def evaluate(
    data: str | Path,
    methods: System | Sequence[System] = (),
    *,
    split: str | Path | None = None,
    on: str | None = None,
    scores: str | Path | Sequence[str | Path] = (),
    fit_position: str | Path | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Evaluation:
    """Evaluate `methods`, and the systems whose `scores` files are given, beside the three baselines.

    Args:
        data: "copes", or a file in its shape, or COPA's XML.
        split: a JSON file of "valid" and "test" rows. "copes" brings its own.
        on: "valid" (the default where there is a split), "test" or "all".
        fit_position: labelled stories to fit `position` on, instead of the validation split.
        sample: evaluate only this many stories, drawn by `seed`.
    """
    given = methods if isinstance(methods, Sequence) and not isinstance(methods, str) else [methods]
    files = [scores] if isinstance(scores, str | Path) else scores
    reasoners = [method if isinstance(method, Reasoner) else Reasoner(method, seed=seed) for method in given]
    baselines = [Reasoner(name, seed=seed) for name in ("random", "recency")]
    found = load_data(data, split)
    everything, parts = found.examples, found.parts
    on = on or ("valid" if parts else "all")
    examples = choose_examples(everything, parts, on, sample, seed)
    warnings = leaks(parts)
    from_files = [read_predictions(file, everything, examples) for file in files]
    others = [item for item in reasoners if item.own_method or item.method not in BASELINES or item.seed != seed]
    for reasoner in others:
        reasoner.describe()  # a mistyped model should not wait for an hour of the methods before it

    prior, fitted_on = position_prior(parts, fit_position)
    systems = [predict(baseline, examples, use_probes=False) for baseline in (*baselines, Reasoner(prior, seed=seed))]
    scorer = _Scorer(examples, systems[-1], seed)
    systems += [predict(reasoner, examples) for reasoner in others]
    systems += from_files
    _number_namesakes(systems)
    return Evaluation(
        data=Description.of(found.name, on if parts else None, examples),
        seed=seed,
        resamples=metrics.RESAMPLES,
        position_fitted_on=fitted_on,
        warnings=warnings,
        results=[scorer.result(system) for system in systems],
    )


def choose_examples(
    everything: list[Example], parts: dict[str, list[Example]], on: str, sample: int | None, seed: int
) -> list[Example]:
    if on not in ("valid", "test", "all"):
        raise InputError(f"unknown split {on!r}: choose valid, test or all")
    if on != "all" and not parts:
        raise InputError(f"evaluating on {on!r} needs a split file (--split)")
    examples = everything if on == "all" else parts[on]
    if sample is None:
        return examples
    if not 1 <= sample <= len(examples):
        raise InputError(f"a sample of {sample} is out of range: choose 1 to {len(examples)}")
    # The start of one permutation, so that a larger sample holds a smaller one and reuses its cache.
    return [examples[index] for index in sorted(np.random.default_rng(seed).permutation(len(examples))[:sample])]


def leaks(parts: dict[str, list[Example]]) -> list[str]:
    twice = stories_in_both(parts) if parts else []
    if not twice:
        return []
    rows = ", ".join(f"{valid}={test}" for valid, test in twice[:10]) + (", ..." if len(twice) > 10 else "")
    warning = f"{len(twice)} of the test stories also stand in the validation split (rows {rows})"
    logger.warning("%s", warning)
    return [warning]


def position_prior(parts: dict[str, list[Example]], file: str | Path | None) -> tuple[Position, str]:
    if not (file or parts):
        return Position(), "the validation split of COPES"
    examples, source = (read_examples(file), Path(file).name) if file else (parts["valid"], "the validation split")
    return Position.fit((example.story, example.causes) for example in examples), source


def _number_namesakes(systems: list[Predictions]) -> None:
    seen: Counter[str] = Counter()
    for system in systems:
        seen[system.name] += 1
        if seen[system.name] > 1:
            system.name = f"{system.name} ({seen[system.name]})"


class _Scorer:
    """Scores every system on the same resamples, so that differences are paired."""

    def __init__(self, examples: list[Example], position: Predictions, seed: int) -> None:
        self._examples, self._position, self._seed = examples, position, seed
        self._weights = metrics.bootstrap_weights(len(examples), seed)

    def result(self, system: Predictions) -> Result:
        with_k = self._metrics(system, k_given=True)
        can_do_without = all(named is not None for named in system.named + self._position.named)
        causes = [example.causes for example in self._examples]
        auc = metrics.content_auc(system.scores, causes, self._weights)
        has_auc = not (np.isnan(auc[0]) or np.isnan(auc[1:]).all())
        intervals = {**with_k.intervals, **({"content_auc": metrics.interval(auc)} if has_auc else {})}
        error = None
        if system.probabilities:
            error = metrics.calibration_error(system.probabilities, causes, self._weights)
            intervals["calibration_error"] = metrics.interval(error)
        return Result(
            **{**dict(with_k), "intervals": intervals},
            method=system.name,
            supervised=system.supervised,
            calibration_error=None if error is None else float(error[0]),
            twins=twins_result(self._examples, system.scores),
            content_auc=float(auc[0]) if has_auc else None,
            without_k=self._metrics(system, k_given=False) if can_do_without else None,
            stories_with_warnings=system.stories_with_warnings,
            settings=system.settings,
            replies=system.replies,
        )

    def _metrics(self, system: Predictions, k_given: bool) -> Metrics:
        own, prior = self._confusions(system, k_given), self._confusions(self._position, k_given)
        values = metrics.classification(own, self._weights)
        gain = values["accuracy"] - metrics.classification(prior, self._weights)["accuracy"]
        fewer_wrong = prior[:, 1:3].sum(axis=1) - own[:, 1:3].sum(axis=1)
        is_probed = bool(self._examples[0].probes)
        replies = [reply for reply in system.replies if is_probed or (reply.k is not None) == k_given]
        return Metrics(
            accuracy=values["accuracy"][0],
            f1=values["f1"][0],
            macro_f1=values["macro_f1"][0],
            intervals={name: metrics.interval(value) for name, value in values.items()},
            vs_position=Difference(
                accuracy=gain[0],
                interval=metrics.interval(gain),
                p_value=metrics.paired_p_value(fewer_wrong, self._seed),
            ),
            unparsed=sum(not reply.parsed for reply in replies) if system.replies else None,
        )

    def _confusions(self, system: Predictions, k_given: bool) -> Floats:
        rows = []
        for example, scores, named in zip(self._examples, system.scores, system.named, strict=True):
            best = rank(example.story, scores, self._seed)[: len(example.causes)]
            rows.append(metrics.confusion(best if k_given else named or (), example.causes, example.story.target))
        return np.array(rows, dtype=float)
