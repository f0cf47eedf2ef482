"""The public entry: construct once, then `explain` any number of stories."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causal_cola.backends.cache import Cache, default_folder
from causal_cola.backends.devices import check_device
from causal_cola.causal.effect import require_reverse
from causal_cola.errors import InputError, ModelError
from causal_cola.explanation import Candidate, Explanation
from causal_cola.graph import CausalGraph
from causal_cola.methods import (
    FIXED_SETTINGS,
    METHOD_DEFAULTS,
    METHODS,
    SUPERVISED,
    Assessment,
    Method,
    build_method,
    default_method,
    method_name,
)
from causal_cola.methods.base import BatchingMethod, rank
from causal_cola.progress import track
from causal_cola.reading.text import SplitMode, split_events
from causal_cola.settings import Settings, load_settings
from causal_cola.story import Story, whole_number

if TYPE_CHECKING:
    from causal_cola.backends.runtime import Runtime
    from causal_cola.stages.assembly import Stages

_STAGES = ("covariates", "interventions", "temporal", "outcome")


class Reasoner:
    """Finds which earlier events of a story caused a later one.

    Args:
        method: a method's name, or an object of your own with `name` and `assess`. By default
            "combined", or "cola" where `stages` or settings that only it reads are given.
        preset: a preset's name, a TOML file, or `Settings`.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        seed: fixes every sample and every tie.
        settings: changes to the preset, nested or dotted: `{"matching.epsilon": 0.01}`.
        cache: False to keep nothing on disk, or a folder to keep it in.
        stages: your own "covariates", "interventions", "temporal" or "outcome" stage for `cola` or `rock`.

    No model is fetched or loaded until a story needs it.
    """

    def __init__(
        self,
        method: str | Method | None = None,
        preset: str | Path | Settings = "laptop",
        device: str = "auto",
        seed: int = 0,
        *,
        settings: Mapping[str, Any] | None = None,
        cache: bool | str | Path = True,
        stages: Mapping[str, Any] | None = None,
    ) -> None:
        if method is None:
            method = default_method(load_settings(preset, settings), bool(stages))
        self.method = method_name(method) if isinstance(method, str) else method.name
        self.own_method = None if isinstance(method, str) else method
        chosen = load_settings(preset, settings, METHOD_DEFAULTS.get(self.method))
        self.settings = load_settings(chosen, FIXED_SETTINGS.get(self.method))
        self.supervised = getattr(method, "supervised", False) if self.own_method else self.method in SUPERVISED
        self.device, self.seed = check_device(device), whole_number(seed, "the seed")
        if seed < 0:
            raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
        self._cache = Cache(default_folder() if cache is True else Path(cache) if cache else None)
        self._cache_choice = cache
        self._stages = dict(stages or {})
        self._sections = () if self.own_method else METHODS[self.method]
        if self._stages and ("outcome" not in self._sections or not set(self._stages) <= set(_STAGES)):
            raise InputError(f"stages are for cola and rock, and are called {', '.join(_STAGES)}")
        if "normalizations" in self._sections and "outcome" not in self._stages:
            has_reverse = "outcome" in self._sections and self.settings.outcome.kind == "temporal"
            require_reverse(self.settings.normalizations, has_reverse)

    def explain(
        self,
        events_or_text: str | Iterable[str] | Story,
        target: int | None = None,
        top_k: int | None = None,
        *,
        split: SplitMode = "auto",
        check: bool = False,
        what_ifs: Iterable[tuple[int, str]] = (),
    ) -> Explanation:
        """Explain event `target` (from 0; by default the last).

        With `top_k`, exactly that many events are causes. Without it the method decides, and may name none.
        `check` reruns the answer in other ways. `what_ifs` are your own alternatives, each (index, text).
        """
        story = _as_story(events_or_text, target, split)
        story.check_top_k(top_k)
        additions: dict[str, Any] = {}
        pairs = list(what_ifs.items() if isinstance(what_ifs, Mapping) else what_ifs)
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise InputError("what_ifs is a list of (index, text) pairs")
        if alternatives := [story.check_alternative(index, text) for index, text in pairs]:
            from causal_cola.probes.what_if import score_what_if

            additions["what_ifs"] = [score_what_if(self.implementation, story, *item) for item in alternatives]
        why = self._explanation(story, self.assess(story, top_k), top_k)
        if check:
            from causal_cola.probes.check import run_check

            additions["check"] = run_check(self, why)
        return why.model_copy(update=additions)

    def graph(
        self,
        events_or_text: str | Iterable[str] | Story,
        target: int | None = None,
        top_k: int | None = None,
        *,
        split: SplitMode = "auto",
    ) -> CausalGraph:
        """The causes of every event or, with `target`, of it and of all that led to it."""
        story = _as_story(events_or_text, target, split)
        story.check_top_k(top_k)
        last = story.target
        is_whole = target is None and last == len(story.events) - 1
        wanted, explanations = {last}, []
        for index in track(range(last, 0, -1), "Events"):
            if is_whole or index in wanted:
                explanations.append(self.explain(Story(story.events, index), top_k=top_k and min(top_k, index)))
                wanted.update(explanations[-1].causes)
        return CausalGraph(
            events=list(story.events),
            target=None if is_whole else last,
            method=self.method,
            explanations=explanations[::-1],
        )

    def variant(self, settings: Mapping[str, Any] | None = None, seed: int | None = None) -> "Reasoner":
        """This reasoner with other settings or another seed, on the models that it has loaded."""
        other = Reasoner(
            self.own_method or self.method,
            self.settings,
            self.device,
            self.seed if seed is None else seed,
            settings=settings,
            cache=self._cache_choice,
            stages=self._stages,
        )
        if (other.settings.engine, other.settings.precision) == (self.settings.engine, self.settings.precision):
            _ = self.implementation  # so that each records its own models' revisions
            other._runtime = self._runtime.with_seed(other.seed)
        return other

    @property
    def own_stages(self) -> frozenset[str]:
        """The names of the stages that were given, on which settings have no effect."""
        return frozenset(self._stages)

    def cola_stages(self, settings: Mapping[str, Any] | None = None, unused: Iterable[str] = ()) -> "Stages":
        """COLA's four stages under changed settings, on the loaded models. Those named `unused` fetch no model."""
        from causal_cola.stages.assembly import assemble

        absent: dict[str, Any] = {name: object() for name in unused}
        return assemble(load_settings(self.settings, settings), self._runtime, **{**self._stages, **absent})

    def explain_many(
        self, stories: Iterable[str | Iterable[str] | Story], top_k: int | None = None
    ) -> list[Explanation]:
        """The same as `explain` on each, but quicker where the method `reads_in_batches`."""
        checked = [_as_story(story, None, "auto") for story in stories]
        for story in checked:
            story.check_top_k(top_k)
        if not isinstance(self.implementation, BatchingMethod):
            return [self.explain(story, top_k=top_k) for story in checked]
        assessed = zip(checked, self.implementation.assess_many(checked), strict=True)
        return [self._explanation(story, self._checked(story, assessment), top_k) for story, assessment in assessed]

    @property
    def reads_in_batches(self) -> bool:
        return isinstance(self.implementation, BatchingMethod)

    def _explanation(self, story: Story, assessment: Assessment, top_k: int | None) -> Explanation:
        scores = [float(score) for score in assessment.scores]
        order = rank(story, scores, self.seed)
        ranks = {index: place for place, index in enumerate(order, 1)}
        count = assessment.count if top_k is None else top_k
        warnings = list(assessment.warnings)
        if 0 < count < len(order) and scores[order[count - 1]] == scores[order[count]]:
            warnings.append("candidates tied for the last place among the causes, which went by lot")
        return Explanation(
            events=list(story.events),
            target=story.target,
            method=self.method,
            causes=sorted(order[:count]),
            warnings=warnings,
            settings={**self.describe(), "top_k": None if top_k is None else int(top_k)},
            candidates=[
                Candidate(
                    index=index,
                    text=text,
                    score=scores[index],
                    rank=ranks[index],
                    probability=_at(assessment.probabilities, index),
                    contributions=_at(assessment.contributions, index),
                    evidence=_at(assessment.evidence, index),
                )
                for index, text in enumerate(story.candidates)
            ],
            reply=assessment.reply,
        )

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        """The method's own verdict, before any ranking."""
        story.check_top_k(top_k)
        return self._checked(story, self.implementation.assess(story, top_k))

    def _checked(self, story: Story, assessment: Assessment) -> Assessment:
        if len(assessment.scores) != story.target or not all(map(math.isfinite, assessment.scores)):
            raise ModelError(f"method {self.method!r} must give one finite score for each event before the target")
        return assessment

    def describe(self) -> dict[str, Any]:
        """All that bears on this reasoner's answers. It fetches the models, to learn their revisions."""
        provenance = {} if self.own_method else getattr(self.implementation, "provenance", {})
        return self.describe_fetched(provenance)

    def describe_fetched(self, provenance: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """As `describe`, with the revisions of only those models that were fetched so far."""
        described = {**json.loads(self.settings.model_dump_json(include=set(self._sections))), **(provenance or {})}
        if "precision" in self._sections and self._runtime.place != "cpu":  # a GPU computes in another precision
            described["device"] = self._runtime.place.partition(":")[0]
        if self._stages:
            described["stages"] = {name: type(stage).__name__ for name, stage in self._stages.items()}
        return {"seed": self.seed, **described, "revisions": dict(self._runtime.revisions)}

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process loads its own models."""
        return {name: value for name, value in vars(self).items() if name not in ("_runtime", "implementation")}

    @cached_property
    def _runtime(self) -> "Runtime":
        from causal_cola.backends.runtime import Runtime

        return Runtime(self._cache, self.seed, self.device, self.settings.engine, self.settings.precision)

    @cached_property
    def implementation(self) -> Method:
        """The method's object. Asking for it fetches the models."""
        if self._stages:
            from causal_cola.methods.cola import Cola
            from causal_cola.stages.assembly import assemble

            return Cola(assemble(self.settings, self._runtime, **self._stages), self.settings, self.method)
        return self.own_method or build_method(self.method, self.settings, self._runtime)


def _at(values: Sequence[Any] | None, index: int) -> Any:
    return values[index] if values is not None and index < len(values) else None


def _as_story(given: str | Iterable[str] | Story, target: int | None, split: SplitMode) -> Story:
    if isinstance(given, Story):
        return Story.of(given.events, given.target if target is None else target)
    if isinstance(given, bytes | Mapping | set) or not isinstance(given, Iterable):
        raise InputError(f"a story is a text or a list of events, not {type(given).__name__}")
    return Story.of(split_events(given, split) if isinstance(given, str) else given, target)
