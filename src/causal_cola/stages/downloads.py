"""Saying what the stages' models will need, before gigabytes are downloaded."""

import logging
from collections.abc import Sequence
from pathlib import Path

from causal_cola.backends.hub import is_here
from causal_cola.backends.runtime import Runtime
from causal_cola.errors import ModelError
from causal_cola.settings import FLAN_T5, PAPER_TEMPORAL_MODEL, SHIPPED_TEMPORAL_MODEL

logger = logging.getLogger(__name__)

# From the paper's Appendix A, so that its preset can say what it needs with no network.
_PARAMETERS = {"EleutherAI/gpt-j-6b": 6.05e9, "uw-hai/polyjuice": 124e6, PAPER_TEMPORAL_MODEL: 355e6}
_HEADROOM = 1.15
_TRAIN_IT = f"cola train temporal STORIES --kind masked --model FacebookAI/roberta-large -o {PAPER_TEMPORAL_MODEL}"


def check_before_download(models: Sequence[str], runtime: Runtime) -> None:
    """The laptop preset's models are too small to mention."""
    names = [name for name in dict.fromkeys(models) if name not in (FLAN_T5, SHIPPED_TEMPORAL_MODEL)]
    absent = [name for name in names if not is_here(name)]
    sizes = {name: size for name in (names if absent else ()) if (size := _parameters(name))}
    needed = sum(sizes.values()) * (2 if runtime.half else 4) * _HEADROOM if sizes else 0
    if sizes:
        logger.info(
            "These models need about %.1f GB of %s, in %s: %s",
            needed / 1e9,
            "memory" if runtime.place == "cpu" else "the GPU's memory",
            "half precision" if runtime.half else "float32",
            ", ".join(sizes),
        )
    if PAPER_TEMPORAL_MODEL in names and not Path(PAPER_TEMPORAL_MODEL).is_dir():
        raise ModelError(
            f"the paper's temporal predictor must be trained first, or named in matching.model: {_TRAIN_IT}"
        )
    if needed and needed > (present := _memory(runtime.place)):
        advice = "name smaller models" + ", or set precision=half" * (not runtime.half)
        raise ModelError(f"there are only {present / 1e9:.1f} GB, so nothing was downloaded; {advice}")


def _parameters(name: str) -> float | None:
    if name in _PARAMETERS:
        return _PARAMETERS[name]
    import torch
    import transformers

    repository, _, revision = name.partition("@")
    try:
        config = transformers.AutoConfig.from_pretrained(repository, revision=revision or None, trust_remote_code=False)
        with torch.device("meta"):  # shapes without weights
            return float(transformers.AutoModel.from_config(config, trust_remote_code=False).num_parameters())
    except (OSError, ValueError):  # fetching it says what is wrong
        return None


def _memory(device: str) -> float:
    import psutil

    if not device.startswith("cuda"):
        return float(psutil.virtual_memory().total)
    import torch

    from causal_cola.backends.devices import torch_device

    return float(torch.cuda.get_device_properties(torch_device(device)).total_memory)
