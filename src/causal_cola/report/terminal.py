"""Showing users' text in a terminal as text."""

import io
import re

from rich.console import Console, RenderableType
from rich.text import Text

# Escape sequences, and the marks that reverse the direction of what follows.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(text: str, style: str = "") -> Text:
    """Rich reads no markup in a `Text`."""
    return Text(visible(text), style=style, overflow="fold")


def to_text(renderable: RenderableType, width: int = 100) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=width, color_system=None, force_jupyter=False).print(renderable)
    return "".join(f"{line.rstrip()}\n" for line in buffer.getvalue().splitlines())
