"""An evaluation as tables and the notes that go under them."""

from causal_cola.evaluation.results import Description, Evaluation, Metrics, Result
from causal_cola.report.sheets import Sheet

_METRICS = {"accuracy": "Accuracy", "f1": "F1", "macro_f1": "Macro-F1"}


def sheets(evaluation: Evaluation, described: bool = True) -> list[Sheet]:
    """`described` adds the tables about the data itself."""
    data, results = evaluation.data, evaluation.results
    header = ["Method", *_METRICS.values(), "vs position", "p"]
    subject = f"{data.name}{f' ({data.split})' if data.split else ''}: {data.stories} stories, {data.pairs} pairs"
    with_k = [
        [*header, "Content AUC"],
        *([_name(result), *_cells(result), _auc(result)] for result in results),
    ]
    without_k = [[_name(result), *_cells(result.without_k)] for result in results if result.without_k]
    return [
        Sheet(f"{subject}; number of causes given", with_k),
        *([Sheet("Number of causes not given", [header, *without_k])] if without_k else []),
        *_calibration(results),
        *_twins(results),
        *(_description(data) if described else []),
    ]


def notes(evaluation: Evaluation) -> list[str]:
    lines = [
        f"In brackets: 95% bootstrap intervals over stories ({evaluation.resamples} resamples).",
        "vs position: the paired difference in accuracy; p: a two-sided sign-flip test of it.",
        f"position was fitted on {evaluation.position_fitted_on}.",
    ]
    if any(result.supervised for result in evaluation.results):
        lines.append(
            "†: supervised. The shipped reader learned mostly from model-labelled stories, and never from COPES."
        )
    for result in evaluation.results:
        if fitted_on := result.settings.get("calibrated_on"):
            lines.append(f"{result.method} was calibrated on {', '.join(fitted_on)}: figures there are not held out.")
        if result.unparsed is not None:
            without = f", {result.without_k.unparsed} without" if result.without_k else ""
            lines.append(
                f"{result.method}: of {len(result.replies)} replies, unparsable: {result.unparsed} with k{without}. "
                "With k they are guessed by lot; without, they name no cause. The JSON keeps every reply."
            )
        if result.stories_with_warnings:
            lines.append(
                f"{result.method} gave warnings on {result.stories_with_warnings} stories; `cola batch` shows them."
            )
    return [*lines, *(f"Warning: {warning}." for warning in evaluation.warnings)]


def _name(result: Result) -> str:
    return result.method + " †" * result.supervised


def _calibration(results: list[Result]) -> list[Sheet]:
    rows = [
        [_name(result), f"{result.calibration_error:.3f} {span(result.intervals['calibration_error'], 1, '.3f')}"]
        for result in results
        if result.calibration_error is not None
    ]
    return [Sheet("Expected calibration error, ten bins", [["Method", "Error"], *rows])] if rows else []


def _twins(results: list[Result]) -> list[Sheet]:
    rows = [
        [_name(result), str(twins.pairs), f"{100 * twins.both_ways:.1f} {span(twins.interval, 100, '.1f')}"]
        for result in results
        if (twins := result.twins)
    ]
    title = "Twins with the rival causes in the right order both ways (Wilson intervals)"
    return [Sheet(title, [["Method", "Pairs", "%"], *rows])] if rows else []


def _cells(metrics: Metrics) -> list[str]:
    cells = [f"{100 * getattr(metrics, name):.2f} {span(metrics.intervals[name], 100, '.1f')}" for name in _METRICS]
    gain = metrics.vs_position
    p_value = "<0.001" if gain.p_value < 0.001 else f"{gain.p_value:.3f}"
    return [*cells, f"{100 * gain.accuracy:+z.2f} {span(gain.interval, 100, 'z.1f')}", p_value]


def _auc(result: Result) -> str:
    if result.content_auc is None:
        return "-"
    return f"{result.content_auc:.3f} {span(result.intervals['content_auc'], 1, '.2f')}"


def span(interval: tuple[float, float], scale: int, form: str) -> str:
    return f"({interval[0] * scale:{form}}, {interval[1] * scale:{form}})"


def _description(data: Description) -> list[Sheet]:
    counts = [
        [str(count), str(stories), f"{100 * stories / data.stories:.1f}"]
        for count, stories in data.stories_by_cause_count.items()
    ]
    places = [
        [str(position + 1), str(causes), str(data.causes_by_distance[position + 1])]
        for position, causes in data.causes_by_position.items()
    ]
    return [
        Sheet("Causes in a story", [["Causes", "Stories", "%"], *counts]),
        Sheet(f"Where the {data.causes} causes stand", [["N", "Event N", "N before the target"], *places]),
    ]
