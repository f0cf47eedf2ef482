"""Findings as tables and the notes that go under them."""

import math

from causal_cola.evaluation.tables import span
from causal_cola.experiments.findings import Findings, Row
from causal_cola.report.sheets import Sheet


def sheets(findings: Findings) -> list[Sheet]:
    held = "Test" if findings.held_out == "test" else "Cross-validated"
    header = ["System", "Norm.", "ε", "Matched", "Validation", held, "vs COLA", "F1", "Macro-F1", "AUC"]
    found = [Sheet(table.title, [header, *map(_cells, table.rows)]) for table in findings.tables.values()]
    if findings.self_bleu:
        rows = [[sampler, f"{100 * score:.2f}"] for sampler, score in findings.self_bleu.items()]
        found.append(Sheet("Self-BLEU of a candidate's covariates", [["Sampler", "Self-BLEU"], *rows]))
    if findings.predictors:
        rows = [
            [item.model, str(item.examples), f"{100 * item.accuracy:.2f} {span(item.interval, 100, '.1f')}"]
            for item in findings.predictors
        ]
        found.append(Sheet("Table 5: three-way accuracy on these stories", [["Predictor", "Pairs", "Accuracy"], *rows]))
    return found


def notes(findings: Findings) -> list[str]:
    sizes = [f"{median:g} {name} ({fewest} to {most})" for name, (fewest, median, most) in findings.samples]
    held = f"{findings.test_stories} test stories" if findings.test_stories else "ten-fold cross-validation"
    return [
        f"{findings.data}: {findings.validation_stories} validation stories, number of causes given. "
        f"The median candidate has {' and '.join(sizes)}.",
        "Each system's normalisations and ε are its best on validation, so that accuracy is optimistic. "
        f"The columns after it come from {held}; position was fitted on {findings.position_fitted_on}.",
        "Matched: the candidates with a match. AUC: content AUC. In brackets: 95% bootstrap intervals over stories.",
        *(f"Not run: {reason}." for reason in findings.not_run),
        *(f"Warning: {warning}." for warning in findings.warnings),
    ]


def _cells(row: Row) -> list[str]:
    gain = row.vs_full
    return [
        row.name,
        "" if row.normalizations is None else row.normalizations or "none",
        "" if row.epsilon is None or row.epsilon == -math.inf else f"{row.epsilon:g}",
        "" if row.matched_share is None else f"{row.matched_share:.0%}",
        f"{100 * row.validation:.2f}",
        f"{100 * row.accuracy:.2f} {span(row.interval, 100, '.1f')}",
        f"{100 * gain.accuracy:+z.2f} {span(gain.interval, 100, 'z.1f')}",
        f"{100 * row.f1:.2f}",
        f"{100 * row.macro_f1:.2f}",
        "-" if row.content_auc is None else f"{row.content_auc:.3f}",
    ]
