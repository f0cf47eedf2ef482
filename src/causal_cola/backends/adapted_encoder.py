"""A text encoder with an adapter merged in: T5's in int8 on a CPU, any other through transformers."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from causal_cola.backends.conversion import CONVERSION_VERSION, converted
from causal_cola.backends.devices import cpu_threads, torch_device
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.pretrained import TEXT_ENCODER, load_pretrained
from causal_cola.parallel import loaded_once


class TokenEncoder(Protocol):
    @property
    def identity(self) -> str: ...

    def states(self, batch: Sequence[list[int]]) -> NDArray[np.float32]:
        """The last hidden states of sequences of one length."""
        ...


class Int8Encoder:
    identity = f"int8-v{CONVERSION_VERSION}"

    def __init__(self, base: ModelFiles, adapter: ModelFiles) -> None:
        self._base, self._adapter = base, adapter

    @loaded_once
    def _model(self) -> Any:
        import ctranslate2

        folder = converted(self._base, TEXT_ENCODER, self._adapter)
        return ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=cpu_threads())

    def states(self, batch: Sequence[list[int]]) -> NDArray[np.float32]:
        return np.array(self._model.forward_batch(list(batch)).last_hidden_state)


class TorchEncoder:
    def __init__(self, base: ModelFiles, adapter: ModelFiles, device: str, half: bool = False) -> None:
        self._base, self._adapter, self._device, self._half = base, adapter, device, half
        self.identity = "half" if half else "float32"

    @loaded_once
    def _model(self) -> Any:
        device = torch_device(self._device)
        return load_pretrained(self._base, TEXT_ENCODER, device, self._adapter, half=self._half)[0]

    def states(self, batch: Sequence[list[int]]) -> NDArray[np.float32]:
        import torch

        with torch.inference_mode():
            states = self._model(input_ids=torch.tensor(batch, device=self._model.device)).last_hidden_state
        return np.asarray(states.float().cpu().numpy())
