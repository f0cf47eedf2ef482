"""Turning a model's name into files on disk, and a revision that cache keys can rely on."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causal_cola.errors import ModelError, first_line

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHT_FORMATS = ["model*.safetensors", "pytorch_model*.bin"]


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str

    def config(self) -> dict[str, Any]:
        try:
            config: dict[str, Any] = json.loads((self.folder / "config.json").read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"model {self.name!r} has no readable config.json") from error
        return config


def find_model(name: str) -> ModelFiles:
    """A folder, or a hub model (`name` or `name@revision`), which is downloaded only if it is not here."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return ModelFiles(name, folder.resolve(), _folder_revision(folder))
    if folder.is_absolute() or name.startswith(".") or folder.exists():
        raise ModelError(f"model {name!r} is not a folder")
    snapshot = _snapshot(name, offline=True) or _snapshot(name, offline=False)
    if snapshot is None:
        raise ModelError(f"model {name!r} has no PyTorch or safetensors weights")
    return ModelFiles(name, snapshot, snapshot.name)


def is_here(name: str) -> bool:
    """Whether `find_model` would download nothing."""
    folder = Path(name).expanduser()
    return folder.exists() or folder.is_absolute() or name.startswith(".") or bool(_snapshot(name, offline=True))


def _snapshot(name: str, *, offline: bool) -> Path | None:
    from huggingface_hub import errors, snapshot_download

    repository, _, revision = name.partition("@")
    for weights in _WEIGHT_FORMATS:
        try:
            path = snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=[*_SMALL_FILES, weights],
                ignore_patterns=["*/*"],
                local_files_only=offline,
            )
        except errors.HFValidationError as error:
            raise ModelError(f"{name!r} is neither a folder nor a model's name") from error
        except errors.LocalEntryNotFoundError as error:
            if offline:
                continue
            raise ModelError(f"model {name!r} is not on this machine, and the hub did not supply it") from error
        except Exception as error:  # the hub, its HTTP client and the disk each fail in their own ways
            raise ModelError(f"cannot download model {name!r}: {first_line(error)}") from error
        if any(Path(str(path)).glob(weights)):
            return Path(str(path))
    return None


def _folder_revision(folder: Path) -> str:
    """Changes when a file does. Large weights are known by size and time: hashing them takes seconds."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.suffix != ".md":
            stat = path.stat()
            digest.update(path.name.encode())
            is_small = stat.st_size < 20_000_000
            digest.update(path.read_bytes() if is_small else f"{stat.st_size}:{stat.st_mtime_ns}".encode())
    return digest.hexdigest()[:40]
