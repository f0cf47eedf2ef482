"""Opening the text files that users name."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from causal_cola.errors import InputError

STANDARD_INPUT = "-"


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """A UTF-8 file, or standard input for "-"."""
    try:
        binary = sys.stdin.buffer if str(path) == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    with io.TextIOWrapper(binary, encoding="utf-8-sig") as text:
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(f"{display_name(path)} is not UTF-8 text; save it as UTF-8") from error
