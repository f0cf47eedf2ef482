"""`cola graph`."""

import logging
from typing import Annotated, Literal

from typer import Option

from causal_cola.cli import options
from causal_cola.cli.output import Output, check_output, chosen_format, emit
from causal_cola.reading.stories import read_story
from causal_cola.story import Story

logger = logging.getLogger(__name__)

_SUFFIXES = {".json": "json", ".html": "html", ".mmd": "mermaid", ".mermaid": "mermaid", ".dot": "dot", ".gv": "dot"}


def graph(
    file: options.StoryFile,
    target: Annotated[int | None, Option(metavar="N", help="Only the chain behind this event, from 1.")] = None,
    top_k: Annotated[
        int | None, Option(metavar="K", help="K causes for each event that has as many before it.")
    ] = None,
    output_format: Annotated[
        Literal["table", "json", "mermaid", "dot", "html"] | None,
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
    """Find the causes of every event in one story, and the chain back to its root causes."""
    check_output(output, file, preset)
    reasoner = options.make_reasoner(method, preset, changes, seed, device, no_cache)
    story = read_story(file, events)
    found = reasoner.graph(story, None if target is None else Story.of(story.events, target, first=1).target, top_k)
    for warning in found.warnings:
        logger.warning("%s", warning)

    from causal_cola.report.graph_table import graph_table

    match chosen_format(output_format, output, _SUFFIXES):
        case "json":
            emit(found.to_json(indent=2), output)
        case "mermaid":
            emit(found.to_mermaid(), output)
        case "dot":
            emit(found.to_dot(), output)
        case "html":
            emit(found.to_html(), output)
        case _:
            emit(graph_table(found), output)
