"""Answering on Ray Data. Rows come back in order, so writing and resuming are the same as on one machine."""

import json
import logging
import os
import pickle
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from causal_cola.batch.answers import Answerer, Row
from causal_cola.errors import ColaError, ModelError, first_line
from causal_cola.reading.records import Record

_MOST_BLOCKS = 2_000
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


class _Worker:
    """Ray makes one for each worker process, which so loads its models once."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        answers = []
        for group in batch["group"]:
            try:
                answers.append(json.dumps({"rows": self._answerer(pickle.loads(group))}))
            except ColaError as error:  # Ray would bury the one line in a traceback
                answers.append(json.dumps({"failure": str(error)}))
        return {"answer": answers}


def answer_on_ray(answerer: Answerer, groups: Iterator[list[Record]], workers: int | None) -> Iterator[Row]:
    items = [{"group": pickle.dumps(group)} for group in groups]
    if not items:
        return
    with _cluster() as ray:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        on_gpu = answerer.reasoner.device.startswith("cuda")
        most = workers or max(1, int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 1)))
        answers = ray.data.from_items(items, override_num_blocks=min(len(items), _MOST_BLOCKS)).map_batches(
            _Worker,
            fn_constructor_args=(answerer,),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=most),
            num_cpus=1,
            num_gpus=int(on_gpu),
            max_restarts=3,  # a story that kills every worker must end the run, not loop
            max_task_retries=3,
        )
        try:
            for batch in answers.iter_batches(batch_size=None, prefetch_batches=0):
                for answer in map(json.loads, batch["answer"]):
                    if "failure" in answer:
                        raise ModelError(answer["failure"])
                    yield from answer["rows"]
        except ray.exceptions.RayError as error:
            raise ModelError(f"Ray could not finish; the same command resumes: {first_line(error)}") from error


@contextmanager
def _cluster() -> Iterator[Any]:
    """The caller's own Ray session, the cluster at RAY_ADDRESS, or else a private one on loopback."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield sys.modules["ray"]
        return
    is_private = not os.environ.get("RAY_ADDRESS")
    private = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, it means loopback only; read on import
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    with _environment(private if is_private else {}), tempfile.TemporaryDirectory() as scratch:
        import ray

        try:
            try:
                if is_private:
                    _start_private(ray, Path(scratch))
                else:
                    ray.init(**_QUIET)
            except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
                raise ModelError(f"cannot start or reach Ray: {first_line(error)}") from error
            yield ray
        finally:
            ray.shutdown()


def _start_private(ray: Any, home: Path) -> None:
    """Even with its usage reports off, Ray asks the cloud metadata addresses where it is running, unless
    its home folder holds a cluster's configuration. So it gets a home that does; the workers keep ours."""
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    ours = dict.fromkeys(("HOME", "USERPROFILE"), str(Path.home()))
    with _environment({"PYTHONUSERBASE": site.getuserbase(), **dict.fromkeys(ours, str(home))}):
        ray.init(address="local", include_dashboard=False, runtime_env={"env_vars": ours}, **_QUIET)


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            os.environ.pop(name, None)
        os.environ.update(before)
