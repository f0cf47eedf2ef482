"""A training run's folder: never someone else's, and resumed only as it was begun."""

import json
import logging
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
RUN_FILE = "training.json"


class Workspace:
    def __init__(self, folder: Path, resume: bool) -> None:
        self.folder = folder
        self.checkpoints = folder / "checkpoints"
        self._run_file = folder / RUN_FILE
        self._earlier: dict[str, Any] | None = None
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file; name a new folder")
        if not folder.exists() or not any(folder.iterdir()):
            if resume:
                logger.warning("%s holds nothing to resume, so training starts afresh", folder)
            return
        if not self._run_file.is_file():
            raise InputError(f"{folder} is not empty; name a new folder")
        try:
            self._earlier = dict(json.loads(self._run_file.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._run_file} is damaged; name a new folder") from error
        if "results" in self._earlier:
            raise InputError(f"{folder} holds a finished model; name a new folder")
        if self._earlier.get("version") == FORMAT_VERSION and self._holds_no_work():
            self._earlier = None  # a start that failed must not block the corrected command
        elif not resume:
            raise InputError(f"{folder} holds an unfinished run; pass --resume, or name a new folder")

    def _holds_no_work(self) -> bool:
        return all(path == self._run_file or path.is_dir() for path in self.folder.rglob("*"))

    def begin(self, run: dict[str, Any], arguments: Any = None) -> None:
        """`arguments` are the trainer's, which say how many processes share the run."""
        run = {"version": FORMAT_VERSION, **run}
        if arguments and arguments.world_size > 1:
            run["processes"] = arguments.world_size
        if self._earlier is not None and self._earlier != run:
            changed = ", ".join(name for name in run | self._earlier if run.get(name) != self._earlier.get(name))
            raise InputError(f"cannot resume {self.folder}: it was begun with another {changed}")
        if not arguments or arguments.process_index == 0:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._write(run)

    def finish(self, results: dict[str, Any]) -> None:
        self._write({**json.loads(self._run_file.read_bytes()), "results": results})

    def last_checkpoint(self) -> Path | None:
        # The trainer writes its state last, so a checkpoint without one was cut short.
        whole = [state.parent for state in self.checkpoints.glob("checkpoint-*/trainer_state.json")]
        return max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)

    def _write(self, run: dict[str, Any]) -> None:
        draft = self._run_file.with_suffix(".tmp")
        draft.write_text(json.dumps(run, indent=2) + "\n")
        draft.replace(self._run_file)
