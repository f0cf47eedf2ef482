"""`cola evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from causal_cola.cli import options
from causal_cola.cli.output import Output, check_output, chosen_format, emit
from causal_cola.methods import method_name


def evaluate(
    data: Annotated[str, Argument(help="'copes' (downloaded), a file in its shape, or COPA's XML.")],
    split: Annotated[Path | None, Option(metavar="FILE", help="JSON with the rows of 'valid' and 'test'.")] = None,
    on: Annotated[
        Literal["valid", "test", "all"] | None,
        Option(case_sensitive=False, help="Default: valid if there is a split, else all."),
    ] = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", "-m", metavar="NAME", help=f"Repeatable, or with commas: {options.METHOD_NAMES}."),
    ] = None,
    scores: Annotated[list[Path] | None, Option(metavar="FILE", help="Another system's scores. Repeatable.")] = None,
    fit_position: Annotated[
        Path | None, Option(metavar="FILE", help="Fit the position prior on these stories instead.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Only N stories, drawn by the seed.")] = None,
    output_format: Annotated[
        Literal["table", "json", "markdown", "latex"] | None,
        Option("--format", case_sensitive=False, help="Default: by the output's suffix, else table."),
    ] = None,
    output: Output = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Measure methods on labelled stories, always beside random, recency and position."""
    from causal_cola import evaluation
    from causal_cola.evaluation import tables
    from causal_cola.report.sheets import as_latex, as_markdown, for_terminal

    check_output(output, data, split, fit_position, preset, *(scores or []))
    listed = [name for given in methods or [] for name in given.split(",")]
    names: list[str | None] = [*dict.fromkeys(map(method_name, listed))] or ([] if scores else [None])
    reasoners = [options.make_reasoner(name, preset, changes, seed, device, no_cache) for name in names]
    found = evaluation.evaluate(
        data,
        reasoners,
        split=split,
        on=on,
        scores=scores or (),
        fit_position=fit_position,
        sample=sample,
        seed=seed,
    )
    form = chosen_format(output_format, output, {".json": "json", ".md": "markdown", ".tex": "latex"})
    if form == "json":
        emit(found.to_json(indent=2), output)
    else:
        write = {"table": for_terminal, "markdown": as_markdown, "latex": as_latex}[form]
        emit(write(tables.sheets(found), tables.notes(found)), output, width=130)
