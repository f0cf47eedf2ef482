"""The failures that a user can act on. Each message is one line."""

import importlib.util


class ColaError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ColaError, ValueError):
    """A story, file or option cannot be used as given."""


class ModelError(ColaError):
    """A model cannot be found, loaded or run."""


def require_extra(module: str, extra: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise ModelError(f"{purpose} needs an extra: pip install '.[{extra}]' in the project's folder")


def first_line(error: BaseException) -> str:
    """The part of a library's exception that fits in one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
