"""`cola train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from causal_cola.backends.devices import check_device
from causal_cola.cli import options
from causal_cola.cli.output import check_output, emit
from causal_cola.errors import InputError

app = typer.Typer(help="Train a model.", rich_markup_mode=None)

CheckpointEvery = Annotated[int, Option(metavar="N", help="Steps between checkpoints; two are kept.")]
MaxSteps = Annotated[int | None, Option(metavar="N", help="Train for this many steps instead.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the folder's last checkpoint.")]
NewFolder = Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")]


@app.command()
def reader(
    files: Annotated[list[str], Argument(help="Stories with cause_idx or ratings, or e-CARE questions.")],
    output: NewFolder = Path("reader-model"),
    model: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="A reader to train further (default: the shipped one), or an encoder."),
    ] = None,
    texts: Annotated[
        list[str] | None, Option(metavar="FILE", help="The stories that ratings name by hash. Repeatable.")
    ] = None,
    rewrites: Annotated[str | None, Option(metavar="FILE", help="Rows of text, paraphrase and opposite.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Default: 2.")] = None,
    batch_tokens: Annotated[int | None, Option(metavar="N", help="For each process. Default: 512.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="Default: 3e-4.")] = None,
    max_steps: MaxSteps = None,
    checkpoint_every: CheckpointEvery = 100,
    resume: Resume = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Train the reader on labelled stories."""
    from causal_cola.settings import validated
    from causal_cola.training.reader import ReaderTraining, train_reader

    given = {
        "model": model,
        "epochs": epochs,
        "batch_tokens": batch_tokens,
        "learning_rate": learning_rate,
        "max_steps": max_steps,
        "seed": seed,
    }
    results = train_reader(
        files,
        output,
        validated(ReaderTraining, {name: value for name, value in given.items() if value is not None}, "option"),
        texts=texts or (),
        rewrites=rewrites,
        resume=resume,
        checkpoint_every=checkpoint_every,
        device=check_device(device),
    )
    typer.echo(f"Trained for {results['steps']} steps on {results['targets']} labelled targets.")
    typer.echo(f"Use it with: --set reader.model={output}")


@app.command()
def calibration(
    data: Annotated[
        list[str], Argument(help="'copes' (downloaded), or files in its shape, that the reader never saw.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A new file.")] = Path("calibration.json"),
    split: Annotated[Path | None, Option(metavar="FILE", help="For the first file: only 'valid' is used.")] = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Fit the default method's probabilities, and print cross-validated figures."""
    from causal_cola.evaluation import tables
    from causal_cola.report.sheets import for_terminal
    from causal_cola.training.calibration import calibrate

    check_output(output)
    if output.exists() or str(output) == "-":
        raise InputError(f"{output} exists; name a new file" if output.exists() else "the output must be a file")
    fitted, checks = calibrate(data, options.make_reasoner("combined", preset, changes, seed, device, no_cache), split)
    emit(fitted.model_dump_json(indent=2), output)
    for check in checks:
        emit(for_terminal(tables.sheets(check, described=False), tables.notes(check)), None, width=130)
    typer.echo(f"Use it with: --set combined.calibration={output}")


@app.command()
def temporal(
    stories: Annotated[str, Argument(help="The ROCStories CSV, JSON Lines of stories, or e0/e1/label rows.")],
    output: NewFolder = Path("temporal-model"),
    kind: Annotated[
        Literal["fast", "masked"], Option(case_sensitive=False, help="A pair head, or the paper's masked LM.")
    ] = "fast",
    model: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="Default: MiniLM for fast, bert-base-uncased for masked."),
    ] = None,
    tune_encoder: Annotated[bool, Option("--tune-encoder", help="For fast: train the encoder too. Slow.")] = False,
    epochs: Annotated[int | None, Option(metavar="N")] = None,
    batch_size: Annotated[int | None, Option(metavar="N")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X")] = None,
    max_steps: MaxSteps = None,
    checkpoint_every: CheckpointEvery = 500,
    resume: Resume = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Train a temporal predictor on adjacent and unrelated events (the paper's Section 5)."""
    from causal_cola.settings import validated
    from causal_cola.training.temporal import TemporalTraining, train_temporal

    given = {
        "kind": kind,
        "model": model,
        "tune_encoder": tune_encoder,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "max_steps": max_steps,
        "seed": seed,
    }
    results = train_temporal(
        stories,
        output,
        validated(TemporalTraining, given, "option"),
        resume=resume,
        checkpoint_every=checkpoint_every,
        device=check_device(device),
    )
    for split in ("valid", "test"):
        typer.echo(f"{split}: {results[split]['accuracy']:.2%} three-way on {results[split]['examples']} examples")
    typer.echo(f"Use it with: --set matching.model={output}")


@app.command()
def polyjuice(
    files: Annotated[list[str], Argument(help="Rows of an original sentence and its counterfactual.")],
    output: NewFolder = Path("polyjuice-model"),
    model: Annotated[str | None, Option(metavar="NAME|FOLDER", help="Default: distilgpt2.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Default: 1.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Default: 16.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="Default: 2e-4.")] = None,
    max_steps: MaxSteps = None,
    checkpoint_every: CheckpointEvery = 100,
    resume: Resume = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Tune a small language model to write interventions in Polyjuice's format."""
    from causal_cola.settings import validated
    from causal_cola.training.polyjuice import PolyjuiceTraining, train_polyjuice

    given = {
        "model": model,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "max_steps": max_steps,
        "seed": seed,
    }
    results = train_polyjuice(
        files,
        output,
        validated(PolyjuiceTraining, {name: value for name, value in given.items() if value is not None}, "option"),
        resume=resume,
        checkpoint_every=checkpoint_every,
        device=check_device(device),
    )
    typer.echo(f"Trained for {results['steps']} steps.")
    typer.echo(f"Use it with: --preset paper --set interventions.model={output}")
