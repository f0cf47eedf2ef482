"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
COLA = [sys.executable, "-m", "causal_cola"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    output: str


def measure(command: list[object], cache: str | None = None) -> Measured:
    """A whole process, with an empty cache unless one is named. Memory is the peak sum over it and its children."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as output:
        environment = {**os.environ, "COLA_CACHE_DIR": cache or empty, "TQDM_DISABLE": "1"}
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, env=environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Measured(seconds, peak / 1e9, output.read())


def header(*columns: str) -> None:
    print(f"\n{platform.platform()}, {os.cpu_count()} cores\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
