"""Where models run."""

import os
import re

from causal_cola.errors import InputError, ModelError


def check_device(given: str) -> str:
    device = str(given).strip().lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", device):
        raise InputError(f"unknown device {given!r}: choose auto, cpu, cuda, cuda:N or mps")
    return device


def cpu_threads() -> int:
    """OMP_NUM_THREADS if set, as for PyTorch; else the cores that this process may use, up to 8."""
    requested = os.environ.get("OMP_NUM_THREADS", "")
    if requested.isdecimal() and int(requested) > 0:
        return int(requested)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def torch_device(requested: str) -> str:
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if requested == "auto":
        return next(name for name, found in present.items() if found)
    if not present[requested.partition(":")[0]]:
        raise ModelError(f"device {requested!r} is not available here; use --device cpu")
    return requested


def ctranslate_device(requested: str) -> tuple[str, int]:
    """CTranslate2's device and its index. It has no MPS support, so there it runs on the CPU."""
    import ctranslate2

    kind, _, number = requested.partition(":")
    index = int(number or 0)
    if kind == "cuda" and index >= ctranslate2.get_cuda_device_count():
        raise ModelError(f"device {requested!r} is not available here; use --device cpu")
    # "auto" stays on the CPU: a visible GPU does not mean that CTranslate2 finds the CUDA libraries it needs.
    return ("cuda", index) if kind == "cuda" else ("cpu", 0)
