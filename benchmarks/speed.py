"""The paper's procedure done plainly, beside ours, on a CPU: python benchmarks/speed.py [--help]."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from measure import COLA, ROOT, header, measure, row

from causal_cola import Reasoner, Story
from causal_cola.backends.tokens import PlainText
from causal_cola.parallel import each
from causal_cola.reading.text import split_events
from causal_cola.stages.comparison import compare
from causal_cola.stages.polyjuice import polyjuice_prompt
from causal_cola.stages.temporal_masked import temporal_prompt

BATCH = 8  # the default of the authors' fill-mask calls
PLAIN_SAMPLE = 30 * BATCH
PROPENSITY_PASSES, OUTCOME_PASSES = 2 * 50 * 51, 2 * 51  # for one candidate
RUNS = 3
RECHECKED = 8


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def our_stages(story: Story) -> list[float]:
    """One after another, on loaded models. In a real run the last three overlap."""
    reasoner = Reasoner("cola", device="cpu", cache=False)
    reasoner.explain(["Ann ran.", "Bo hid.", "Cy sang.", "Di left.", "Ed slept."])
    stages, numbers = reasoner.implementation.stages, range(story.target)

    def all_candidates(work: Callable[[int], Any]) -> tuple[float, Any]:
        return timed(lambda: list(each(work, numbers, stages.in_parallel)))

    sampling, covariates = timed(lambda: stages.covariates.sample(story))
    imagining, found = all_candidates(lambda at: stages.interventions.generate(story.events[at]))
    variants = [[story.events[at], *(item.text for item in found[at])] for at in numbers]
    matching, gaps = all_candidates(lambda at: compare(stages.temporal, covariates[at], variants[at], "").distances)
    nearest = [[0, *(1 + gaps[at].argsort()[: reasoner.settings.matching.nearest])] for at in numbers]
    scoring, _ = all_candidates(lambda at: stages.outcome.score(story, at, [variants[at][n] for n in nearest[at]]))
    return [sampling, imagining, matching, scoring]


def masked_path(reasoner: Reasoner, story: Story, plain_seconds: float, epsilons: list[float]) -> None:
    for epsilon in epsilons:
        early = reasoner.variant({"matching.epsilon": epsilon, "matching.drop_early": True})
        seconds, why = timed(partial(early.explain, story))
        matches = sum(len(candidate.evidence.matched) for candidate in why.candidates)
        row(f"dropping early, ε = {epsilon}", f"{seconds:.0f}", f"{plain_seconds / seconds:.1f}", matches)
    # Those nearest to the threshold are the ones that could have been decided wrongly.
    candidate = max(why.candidates, key=lambda candidate: len(candidate.evidence.matched))
    doubtful = sorted(candidate.evidence.interventions, key=lambda item: abs(item.distance - epsilon))[:RECHECKED]
    variants = [candidate.text, *(item.text for item in doubtful)]
    gaps = compare(
        reasoner.cola_stages().temporal, candidate.evidence.covariates, variants, reasoner.settings.normalizations
    ).distances
    agreeing = sum((gap <= epsilon) == item.matched for gap, item in zip(gaps, doubtful, strict=True))
    print(f"\nScored in full, {agreeing} of the {len(doubtful)} interventions nearest the last ε are decided alike.")


def whole_processes(files: list[Path]) -> dict[str, float]:
    header("whole process", "median seconds", "fastest and slowest", "peak GB")
    medians = {}
    for file in files:
        for method in ("cola", "combined"):
            command = [*COLA, "explain", file, "--method", method, "--device", "cpu"]
            with tempfile.TemporaryDirectory() as cache:
                fresh = [measure(command, cache), *(measure(command) for _ in range(RUNS - 1))]
                for state, runs in (("", fresh), (", cached", [measure(command, cache) for _ in range(RUNS)])):
                    name, seconds = f"{file.name}, {method}{state}", sorted(run.seconds for run in runs)
                    medians[name], peak = statistics.median(seconds), max(run.gigabytes for run in runs)
                    row(name, f"{medians[name]:.1f}", f"{seconds[0]:.1f}, {seconds[-1]:.1f}", f"{peak:.2f}")
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", nargs="*", type=Path, default=[ROOT / "examples" / "garden.txt"])
    parser.add_argument("--masked", default="FacebookAI/roberta-base", help="a RoBERTa, best a fine-tuned one")
    parser.add_argument("--epsilon", type=float, nargs="+", default=[0.001, 0.006])
    parser.add_argument("--normalizations", default="SE")
    given = parser.parse_args()
    story = Story.of(split_events(given.stories[0].read_text(), "auto"))

    settings = {"covariates.at_least": 50, "interventions.at_least": 50, "outcome.kind": "temporal"}
    sampler = Reasoner("cola", device="cpu", cache=False, settings=settings).cola_stages()  # it remembers its samples
    samples = [
        (covariates, [event, *(item.text for item in sampler.interventions.generate(event))])
        for event, covariates in zip(story.candidates, sampler.covariates.sample(story), strict=True)
    ]
    pairs = [way for xs, variants in samples for x in xs for a in variants for way in ((x, a), (a, x))]
    starts = random.Random(0).sample(range(0, len(pairs) - BATCH, BATCH), PLAIN_SAMPLE // BATCH)
    tried = [pair for start in starts for pair in pairs[start : start + BATCH]]  # whole batches, in their own order
    job = {
        "model": given.masked,
        "batch": BATCH,
        "event": story.events[0],
        "perturb": polyjuice_prompt(story.events[0], "lexical", (0, story.events[0].index(" "))),
        "prompts": [temporal_prompt(pair, "<mask>", PlainText([])) for pair in tried],
    }
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "job.json").write_text(json.dumps(job))
        run = measure([sys.executable, Path(__file__).with_name("plain.py"), Path(folder) / "job.json"])
    plain = json.loads(run.output)
    a_candidate = [
        plain["covariates"],
        plain["interventions"],
        *(plain["pass"] * n for n in (PROPENSITY_PASSES, OUTCOME_PASSES)),
    ]

    header("stage", "plain seconds", "our seconds")
    names = ("covariates", "interventions", "propensities", "outcomes")
    for name, theirs, ours in zip(names, a_candidate, our_stages(story), strict=True):
        row(name, f"{theirs * story.target:.0f}", f"{ours:.1f}")
    print(f"\nPlain: {1 / plain['pass']:.1f} passes a second over {PLAIN_SAMPLE}; peak {run.gigabytes:.2f} GB.")

    whole = whole_processes(given.stories)[f"{given.stories[0].name}, cola"]
    print(f"\nWhole cola is {sum(a_candidate[2:]) * story.target / whole:.0f} times faster than plain scoring alone.")

    masked = Reasoner(
        "cola",
        device="cpu",
        cache=False,
        settings={**settings, "matching.model": given.masked, "normalizations": given.normalizations},
        stages={"covariates": sampler.covariates, "interventions": sampler.interventions},
    )
    predictor = masked.cola_stages().temporal
    predictor.predict(tried[:BATCH])
    seconds, chances = timed(lambda: predictor.predict(tried))
    passes = len(pairs) + sum(2 * len(variants) for _, variants in samples)
    header(f"the same masked LM, {passes} passes if plain", "seconds", "times faster", "matched")
    row("plain, extrapolated", f"{passes * plain['pass']:.0f}", 1, "")
    row(
        "every pair, extrapolated",
        f"{passes * seconds / PLAIN_SAMPLE:.0f}",
        f"{plain['pass'] * PLAIN_SAMPLE / seconds:.1f}",
        "",
    )
    masked_path(masked, story, passes * plain["pass"], given.epsilon)
    print(f"\nOur chances differ from the plain ones by at most {abs(chances[:, 0] - plain['before']).max():.1g}.")


if __name__ == "__main__":
    main()
