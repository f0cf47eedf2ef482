"""The int8 engine in several processes of one thread each.

A decoding step is too small to share between threads, and CTranslate2 has one seed a process, so only
processes can sample side by side. multiprocessing would import the user's script again in each.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from causal_cola.backends.conversion import converted
from causal_cola.backends.devices import cpu_threads
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.int8_engine import Int8Engine
from causal_cola.backends.language_model import Draw, Sample
from causal_cola.errors import ColaError, ModelError, first_line
from causal_cola.parallel import stop_if_abandoned

_MAX_WORKERS = 4  # each holds its own copy of the model


class Int8Workers:
    """Gives what `Int8Engine` gives, and serves calls from several threads at once."""

    is_parallel = True

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self.identity = Int8Engine(files).identity
        self._turns = threading.Semaphore(min(cpu_threads(), _MAX_WORKERS))
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()

    def sample(self, draw: Draw, seed: int) -> list[Sample]:
        return self._call("sample", draw, seed)

    def yes_log_odds(self, prompts: Sequence[str]) -> list[float]:
        return self._call("yes_log_odds", prompts)

    def log_likelihoods(self, prompts_and_answers: Sequence[tuple[str, str]]) -> list[float]:
        return self._call("log_likelihoods", prompts_and_answers)

    def _call(self, method: str, *arguments: Any) -> list[Any]:
        with self._turns:
            stop_if_abandoned()
            try:
                worker = self._idle.get_nowait()
            except queue.Empty:
                converted(self._files, "AutoModelForSeq2SeqLM")  # here, where its notice is seen
                worker = _Worker()
            # One that fails or is interrupted is not put back, and so ends.
            answer = worker.ask((self._files, method, arguments))
            self._idle.put(worker)
        if isinstance(answer, ColaError):
            raise answer
        return list(answer)


_IN_USE: weakref.WeakValueDictionary[tuple[int, ModelFiles], Int8Workers] = weakref.WeakValueDictionary()


def shared_workers(files: ModelFiles) -> Int8Workers:
    """Reasoners share them, or a loop over reasoners would pile up processes. A forked child gets its own."""
    return _IN_USE.setdefault((os.getpid(), files), Int8Workers(files))


class _Worker:
    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        weakref.finalize(self, _stop, self._process)

    def ask(self, request: object) -> Any:
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ModelError(
                "a model's process ended, perhaps for lack of memory; OMP_NUM_THREADS=1 needs less"
            ) from None


def _stop(process: Any) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        process.stdin.close()


def _serve() -> None:
    """Answers until the parent's end of the pipe closes, as it does however the parent ends."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not pass for an answer
    engine = None
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            files, method, arguments = pickle.load(sys.stdin.buffer)
            engine = engine or Int8Engine(files)
            try:
                answer = getattr(engine, method)(*arguments)
            except Exception as error:  # the parent raises it
                answer = error if isinstance(error, ColaError) else ModelError(f"{files.name}: {first_line(error)}")
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
