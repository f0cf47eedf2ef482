"""Where models run."""

import ctypes
import os
import platform
import re
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError, ModelError

_CPU_BATCH_TOKENS = 512
_GPU_BATCH_TOKENS = 8192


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


def chosen_device(requested: str) -> str:
    """What "auto" means here. PyTorch takes seconds to import, so it is asked only where a GPU may be."""
    if requested != "auto":
        return requested
    return torch_device(requested) if _has_gpu_driver() else "cpu"


def _has_gpu_driver() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if platform.system() == "Windows" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's, which PyTorch calls cuda too
    return True


def torch_reaches_gpu(device: str) -> bool:
    """PyTorch's CPU build cannot, though CTranslate2 beside it may."""
    if not device.startswith("cuda"):
        return device != "cpu"
    import torch

    return torch.cuda.is_available()


def batch_tokens(device: str) -> int:
    return _CPU_BATCH_TOKENS if device == "cpu" else _GPU_BATCH_TOKENS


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
    return ("cuda", index) if kind == "cuda" else ("cpu", 0)


def has_bfloat16(device: str) -> bool:
    """Whether this PyTorch device computes in bfloat16 natively. Where it is emulated, it is slower than float32."""
    import torch

    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases cannot say
    return device == "cpu" and bool(capabilities.get("avx512_bf16"))


def half_type(device: str, model_type: str | None) -> Any:
    import torch

    is_recent_mac = device == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)
    if device == "cpu" or is_recent_mac or has_bfloat16(device):
        return torch.bfloat16
    return torch.float32 if model_type == "t5" else torch.float16  # T5 overflows float16
