"""`cola serve`."""

import logging
import socket
from typing import Annotated

from typer import Option

from causal_cola.cli import options
from causal_cola.errors import InputError, require_extra

logger = logging.getLogger(__name__)


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")] = 8765,
    queue: Annotated[int, Option(metavar="N", min=1, help="Stories that may be waiting or under way.")] = 32,
    method: options.MethodName = None,
    preset: options.Preset = "laptop",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
) -> None:
    """Serve a page and a JSON API, to this machine only."""
    for module in ("fastapi", "uvicorn"):
        require_extra(module, "serve", "cola serve")
    reasoner = options.make_reasoner(method, preset, changes, seed, device, no_cache)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: it is in use or not allowed; choose another --port") from error

    import uvicorn

    from causal_cola.web.app import create_app

    with listener:
        reasoner.describe()  # a missing model should stop the command, not the first request
        logger.info("Open http://127.0.0.1:%d (Ctrl-C stops it)", listener.getsockname()[1])
        config = uvicorn.Config(create_app(reasoner, queue), log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run(sockets=[listener])
