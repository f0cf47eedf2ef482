"""Where a command's result goes."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from causal_cola.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

Output = Annotated[Path | None, Option("--output", "-o", metavar="PATH", help="Write the result to this file.")]


def check_output(output: Path | None, *inputs: str | Path | None) -> None:
    """Refuse a place that cannot take the result before the work is done, not after."""
    if output is None or str(output) == "-":
        return
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError(f"cannot write {output}: permission denied")
    if output.is_file() and any(_is_same_file(output, path) for path in inputs if path):
        raise InputError(f"{output} is an input too; name another file for the result")


def _is_same_file(output: Path, path: str | Path) -> bool:
    try:
        return os.path.samestat(output.stat(), os.fstat(sys.stdin.fileno()) if str(path) == "-" else Path(path).stat())
    except OSError:
        return False


def chosen_format(given: str | None, output: Path | None, by_suffix: dict[str, str]) -> str:
    return given or by_suffix.get(output.suffix.lower() if output else "", "table")


def emit(result: "RenderableType", output: Path | None, width: int = 100) -> None:
    """`width` is for a table that goes to a file or a pipe."""
    from rich.console import Console

    from causal_cola.report.terminal import to_text

    is_stdout = output is None or str(output) == "-"
    if is_stdout and not isinstance(result, str) and sys.stdout.isatty():
        Console().print(result)
        return
    text = (result if isinstance(result, str) else to_text(result, width)).rstrip("\n") + "\n"
    if output is None or is_stdout:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    else:
        output.write_text(text, encoding="utf-8")
