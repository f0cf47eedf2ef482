"""The options that commands share."""

import tomllib
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from causal_cola.errors import InputError
from causal_cola.methods import DEFAULT_METHOD, METHODS
from causal_cola.reading.text import SplitMode

if TYPE_CHECKING:
    from causal_cola.reasoner import Reasoner

METHOD_NAMES = ", ".join(METHODS)

StoryFile = Annotated[str, Argument(metavar="FILE", help="The story, or - for standard input.")]
MethodName = Annotated[
    str | None, Option("--method", "-m", metavar="NAME", help=f"One of {METHOD_NAMES}. Default: {DEFAULT_METHOD}.")
]
Preset = Annotated[str, Option(metavar="NAME|FILE.toml", help="The models and settings to start from.")]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as matching.epsilon=0.01. Repeatable."),
]
Seed = Annotated[int, Option(metavar="N", help="Fixes every sample and every tie.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the cache of samples and scores.")]
TopK = Annotated[int | None, Option(metavar="K", help="Name exactly K causes. Otherwise the method decides.")]
Events = Annotated[SplitMode, Option("--events", case_sensitive=False, help="What counts as one event in a text.")]


def make_reasoner(
    method: str | None,
    preset: str,
    changes: list[str] | None,
    seed: int,
    device: str,
    no_cache: bool,
    own_covariates: list[str] | None = None,
) -> "Reasoner":
    from causal_cola.reasoner import Reasoner

    settings = dict(map(_parse_change, changes or []))
    if own_covariates:
        settings["covariates.own"] = own_covariates
    return Reasoner(method, preset, device, seed, settings=settings, cache=not no_cache)


def _parse_change(change: str) -> tuple[str, Any]:
    """A value is read as in TOML, but needs no quotes: numbers stay text, for the setting to convert."""
    key, equals, value = (part.strip() for part in change.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, not {change!r}")
    if key.lower().endswith("codes") and not value.startswith("["):
        return key, [code.strip().lower() for code in value.split(",")]
    if not value.startswith(("[", '"', "'")):
        return key, value
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except ValueError as error:
        raise InputError(f"--set {key}: {value} is not a valid list or quoted text") from error
