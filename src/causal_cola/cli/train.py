"""`cola train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from causal_cola.backends.devices import check_device
from causal_cola.cli import options

app = typer.Typer(help="Train a model.", rich_markup_mode=None)


@app.command()
def temporal(
    stories: Annotated[str, Argument(help="The ROCStories CSV, JSON Lines of stories, or e0/e1/label rows.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")] = Path("temporal-model"),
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
    max_steps: Annotated[int | None, Option(metavar="N", help="Train for this many steps instead.")] = None,
    checkpoint_every: Annotated[int, Option(metavar="N", help="Steps between checkpoints; two are kept.")] = 500,
    resume: Annotated[bool, Option("--resume", help="Go on from the folder's last checkpoint.")] = False,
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
