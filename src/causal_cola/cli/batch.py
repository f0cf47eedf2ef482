"""`cola batch`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from causal_cola.cli import options
from causal_cola.cli.output import check_output

logger = logging.getLogger(__name__)


def batch(
    file: Annotated[
        str, Argument(metavar="FILE", help="JSON Lines, JSON, CSV, TSV, Parquet, a folder of texts, or -.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT.jsonl", help="Gets one result a line. Or OUT.parquet.")
    ],
    top_k: options.TopK = None,
    events: options.Events = "auto",
    engine: Annotated[
        Literal["local", "ray"], Option(case_sensitive=False, help="ray: on the cluster at RAY_ADDRESS, else here.")
    ] = "local",
    workers: Annotated[int | None, Option(metavar="N", help="For ray. Default: one for each core.")] = None,
    method: options.MethodName = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Explain every story in a file.

    The same command resumes an interrupted run. The exit status is 1 if any story failed.
    """
    from causal_cola.batch import run_batch

    check_output(output, file, preset)
    reasoner = options.make_reasoner(method, preset, changes, seed, device, no_cache)
    summary = run_batch(reasoner, file, output, top_k, events, engine=engine, workers=workers)
    logger.info(
        "%s: %d answered (%d with warnings), %d failed; %d were there already",
        *(output, summary.answered, summary.with_warnings, summary.failed, summary.resumed),
    )
    if summary.failed:
        raise Exit(1)
