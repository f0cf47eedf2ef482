"""COPES (Wang et al., 2023; MIT licence), fetched from a pinned commit and checked."""

import hashlib
import logging
import os
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

from causal_cola.backends.cache import default_folder
from causal_cola.errors import InputError, first_line

logger = logging.getLogger(__name__)

COMMIT = "208775f2155095dc915399e7c9b52bfad66a9b27"
ADDRESS = f"https://raw.githubusercontent.com/HKUST-KnowComp/COLA/{COMMIT}/COPES_data"
CHECKSUMS = {
    "COPES.json": "54f1d54b9ffb83235d9ab1c987505467d21832e9350791ba33eea4356c595cfe",
    "split_idx_42.json": "dc032ce995f0065e3bd4e60de5accdf4fb34a881d20b9ae249fc2fdee74d1134",
}
_MAX_BYTES = 1_000_000
_TIMEOUT = 30


def fetch_copes() -> tuple[Path, Path]:
    """The stories and their split. COLA_COPES_URL names a mirror, whose files must be the same."""
    folder = default_folder() / "copes" / COMMIT
    stories, split = (_fetch(name, checksum, folder) for name, checksum in CHECKSUMS.items())
    return stories, split


def _fetch(name: str, checksum: str, folder: Path) -> Path:
    path = folder / name
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum:
        return path
    address = f"{(os.environ.get('COLA_COPES_URL') or ADDRESS).rstrip('/')}/{name}"
    logger.info("Downloading %s", address)
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT) as response:
            content = response.read(_MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot download {name} ({first_line(error)}); give the path of a copy instead") from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(f"{address} does not match the published file's checksum, so it was not kept")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)
    return path
