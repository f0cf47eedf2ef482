"""`cola explain`."""

import logging
from typing import Annotated, Literal

from typer import Argument, Option

from causal_cola.cli import options
from causal_cola.cli.output import Output, check_output, chosen_format, emit
from causal_cola.reading.stories import read_story
from causal_cola.story import Story

logger = logging.getLogger(__name__)


def explain(
    file: Annotated[str, Argument(metavar="FILE", help="The story, or - for standard input.")],
    target: Annotated[int | None, Option(metavar="N", help="The event to explain, from 1. Default: the last.")] = None,
    top_k: options.TopK = None,
    output_format: Annotated[
        Literal["table", "json", "html"] | None,
        Option("--format", case_sensitive=False, help="Default: by the output's suffix, else table."),
    ] = None,
    output: Output = None,
    events: options.Events = "auto",
    method: options.MethodName = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Find the causes of one event in one story."""
    check_output(output, file, preset)
    reasoner = options.make_reasoner(method, preset, changes, seed, device, no_cache)
    story = read_story(file, events)
    if target is not None:
        story = Story.of(story.events, target, first=1)
    why = reasoner.explain(story, top_k=top_k)
    for warning in why.warnings:
        logger.warning("%s", warning)

    from causal_cola.report.table import explanation_table

    match chosen_format(output_format, output, {".json": "json", ".html": "html"}):
        case "json":
            emit(why.to_json(indent=2), output)
        case "html":
            emit(why.to_html(), output)
        case _:
            emit(explanation_table(why), output)
