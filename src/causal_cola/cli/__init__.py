"""The `cola` command. Its modules import the library only once a command runs, so help is quick."""

import logging
import os
import sys

import typer

from causal_cola.cli import batch, cache, evaluate, experiments, explain, graph, serve, train
from causal_cola.errors import ColaError
from causal_cola.version import __version__

app = typer.Typer(
    help="Why did that happen? Finds the causes of an event in a story, and shows its evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(explain.explain)
app.command()(graph.graph)
app.command()(serve.serve)
app.command()(batch.batch)
app.command()(evaluate.evaluate)
app.command()(experiments.experiments)
app.add_typer(train.app, name="train")
app.add_typer(cache.app, name="cache")


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        typer.echo(f"causal-cola {__version__}")
        raise typer.Exit


class _Notices(logging.Handler):
    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        message = ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()
        if message != self._last:  # a batch reads its input twice
            _say(message)
        self._last = message


def _say(message: str) -> None:
    from tqdm import tqdm

    from causal_cola.report.terminal import visible

    tqdm.write(visible(" ".join(message.splitlines())), file=sys.stderr)


def main() -> None:
    """Run the command. Whatever a user can mend is reported in one line."""
    logger = logging.getLogger("causal_cola")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        status = app(prog_name="cola", standalone_mode=False, args=sys.argv[1:] or ["--help"])
    except ColaError as error:
        _say(f"error: {error}")
        status = 2
    except typer.TyperException as error:
        _say(f"error: {error.format_message()}")
        status = 2
    except OSError as error:
        _say(f"error: {error.filename or 'cannot go on'}: {error.strerror or error}")
        status = 2
    sys.exit(status or 0)
