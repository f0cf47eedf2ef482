"""`cola explain`."""

import logging
import re
from typing import Annotated, Literal

from typer import Option

from causal_cola.cli import options
from causal_cola.cli.output import Output, check_output, chosen_format, emit
from causal_cola.errors import InputError
from causal_cola.methods import METHODS
from causal_cola.reading.stories import read_story
from causal_cola.story import Story

logger = logging.getLogger(__name__)


def explain(
    file: options.StoryFile,
    target: Annotated[int | None, Option(metavar="N", help="The event to explain, from 1. Default: the last.")] = None,
    top_k: options.TopK = None,
    output_format: Annotated[
        Literal["table", "json", "html"] | None,
        Option("--format", case_sensitive=False, help="Default: by the output's suffix, else table."),
    ] = None,
    output: Output = None,
    check: Annotated[bool, Option("--check", help="Rerun in other ways, and say whether the answer holds.")] = False,
    what_ifs: Annotated[
        list[str] | None, Option("--what-if", metavar='"N: TEXT"', help="Score your own alternative to event N.")
    ] = None,
    covariates: Annotated[
        list[str] | None, Option("--covariate", metavar="TEXT", help="Something that came before, to match on too.")
    ] = None,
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
    reasoner = options.make_reasoner(method, preset, changes, seed, device, no_cache, covariates)
    if covariates and "covariates" not in METHODS[reasoner.method]:
        raise InputError(f"{reasoner.method} does no matching, so it has no use for covariates")
    story = read_story(file, events)
    if target is not None:
        story = Story.of(story.events, target, first=1)
    why = reasoner.explain(
        story, top_k=top_k, check=check, what_ifs=[_what_if(given, story) for given in what_ifs or []]
    )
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


def _what_if(given: str, story: Story) -> tuple[int, str]:
    parts = re.fullmatch(r"\s*(?:event\s*)?(\d{1,6})\s*[:.)](.*)", given, re.IGNORECASE | re.DOTALL)
    if not parts:
        raise InputError(
            f'--what-if takes an event\'s number and its replacement, as in "3: She had eaten.", not {given!r}'
        )
    return story.check_alternative(int(parts[1]), parts[2], first=1)
