"""`cola experiments`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_cola.cli import options
from causal_cola.cli.output import check_output, emit
from causal_cola.errors import InputError, require_extra
from causal_cola.experiments import EXPERIMENTS

_FILES = ("findings.json", "tables.md", "tables.tex", "epsilon.png", "covariates.png")


def experiments(
    data: Annotated[str, Argument(help="'copes' (downloaded), or a file in its shape.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="For the tables, the plots and findings.json.")
    ] = Path("experiments"),
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Repeatable, or with commas: {', '.join(EXPERIMENTS)}.")
    ] = None,
    split: Annotated[Path | None, Option(metavar="FILE", help="JSON with the rows of 'valid' and 'test'.")] = None,
    test: Annotated[bool, Option("--test", help="Measure on the test split, instead of by cross-validation.")] = False,
    sample: Annotated[int | None, Option(metavar="N", help="Only N stories of each split.")] = None,
    untuned: Annotated[str | None, Option(metavar="NAME|FOLDER", help="The masked LM for 'w/o Temp'.")] = None,
    covariates: Annotated[Path | None, Option(metavar="FILE", help="Samples in the authors' format.")] = None,
    interventions: Annotated[Path | None, Option(metavar="FILE", help="Samples in the authors' format.")] = None,
    scores: Annotated[
        tuple[Path, Path] | None, Option(metavar="COVARIATES.npy OUTCOMES.npy", help="The authors' score arrays.")
    ] = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Rerun the paper's ablations, curves and comparisons. The same command resumes from the cache."""
    from causal_cola.experiments import plots, tables
    from causal_cola.experiments.run import run_experiments
    from causal_cola.report.sheets import as_latex, as_markdown, for_terminal

    chosen = [name.strip().lower() for given in only for name in given.split(",")] if only else EXPERIMENTS
    if {"epsilon", "covariates"} & set(chosen):
        require_extra("matplotlib", "paper", "plotting")
    if output.is_file() or any((output / name).exists() for name in _FILES):
        raise InputError(f"{output} {'is a file' if output.is_file() else 'holds results already'}; name a new folder")
    check_output(output / _FILES[0] if output.is_dir() else output)
    findings = run_experiments(
        data,
        options.make_reasoner("cola", preset, changes, seed, device, no_cache),
        chosen,
        split=split,
        test=test,
        sample=sample,
        untuned=untuned,
        covariates=covariates,
        interventions=interventions,
        scores=scores,
    )
    sheets, notes = tables.sheets(findings), tables.notes(findings)
    output.mkdir(exist_ok=True)
    emit(findings.to_json(indent=2), output / "findings.json")
    emit(as_markdown(sheets, notes), output / "tables.md")
    emit(as_latex(sheets, notes), output / "tables.tex")
    for name, curves in findings.curves.items():
        plots.plot(curves, output / f"{name}.png")
    emit(for_terminal(sheets, [*notes, f"Written to {output}."]), None, width=130)
