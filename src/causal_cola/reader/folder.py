"""A reader on disk: a peft adapter, the heads, and a note of the model that they sit on."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.errors import ModelError
from causal_cola.settings import SHIPPED_READER

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
CONFIG_FILE = "reader.json"
HEADS_FILE = "heads.safetensors"
ADAPTER_FOLDER = "adapter"
SHIPPED = Path(__file__).parent.parent / "weights" / "reader"


@dataclass(frozen=True)
class ReaderFiles:
    own: ModelFiles
    adapter: ModelFiles
    base: ModelFiles

    @property
    def revision(self) -> str:
        return f"{self.own.revision[:20]}{self.adapter.revision[:20]}"


def find_files(name: str) -> ModelFiles:
    return find_model(str(SHIPPED) if name == SHIPPED_READER else name)


def is_reader(files: ModelFiles) -> bool:
    return (files.folder / CONFIG_FILE).is_file()


def open_reader(files: ModelFiles) -> ReaderFiles:
    if not (is_reader(files) and (files.folder / ADAPTER_FOLDER).is_dir()):
        raise ModelError(f"{files.name!r} is not a reader: `cola train reader` makes one")
    try:
        config = json.loads((files.folder / CONFIG_FILE).read_bytes())
        if config["version"] != FORMAT_VERSION:
            raise ModelError(f"{files.name!r} has format version {config['version']}; upgrade causal-cola to read it")
        base, revision = find_model(config["base"]), config["base_revision"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{files.name!r} has a damaged {CONFIG_FILE}") from error
    if revision != base.revision:
        logger.warning("%s has changed since the reader was trained on it", base.name)
    return ReaderFiles(files, find_model(str(files.folder / ADAPTER_FOLDER)), base)


def write_config(folder: Path, base: ModelFiles) -> None:
    name = str(base.folder) if Path(base.name).expanduser().is_dir() else base.name
    config = {"version": FORMAT_VERSION, "base": name, "base_revision": base.revision}
    (folder / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n")
