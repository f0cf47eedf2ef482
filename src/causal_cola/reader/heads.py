"""The reader's heads in NumPy, which spares a run the import of PyTorch. `training/` has the originals."""

import numpy as np
from numpy.typing import NDArray

from causal_cola.backends.hub import ModelFiles
from causal_cola.errors import ModelError, first_line
from causal_cola.reader.folder import HEADS_FILE

Singles = NDArray[np.float32]

# An ending is likelier the better some earlier event accounts for it.
SUPPORT_WEIGHT = 0.7
_LAYERS = ("norm", "pair", "cause", "ending", "chance")


class Heads:
    def __init__(self, files: ModelFiles) -> None:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        try:
            stored = {name: array.astype(np.float32) for name, array in load_file(files.folder / HEADS_FILE).items()}
            self._layers = {name: (stored[f"{name}.weight"], stored[f"{name}.bias"]) for name in _LAYERS}
            self._distance = stored["distance"]
        except (OSError, SafetensorError, KeyError) as error:
            raise ModelError(f"cannot load the heads of {files.name!r}: {first_line(error)}") from error

    def distance_term(self, steps_back: int) -> float:
        return float(self._distance[min(steps_back, len(self._distance)) - 1])

    def __call__(self, events: Singles) -> tuple[list[float], float]:
        """From one vector an event: each earlier event's log-odds as a cause, and the outcome's."""
        scale, shift = self._layers["norm"]
        centred = events - events.mean(axis=1, keepdims=True)
        vectors = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5) * scale + shift
        causes, outcome = vectors[:-1], vectors[-1]
        pairs = np.hstack([causes, np.broadcast_to(outcome, causes.shape), causes * outcome])
        as_causes = self._linear("cause", np.maximum(self._linear("pair", pairs), 0))
        as_ending = self._linear("chance", np.maximum(self._linear("ending", outcome), 0))
        return as_causes[:, 0].tolist(), float(as_ending[0] + SUPPORT_WEIGHT * np.logaddexp.reduce(as_causes[:, 0]))

    def _linear(self, name: str, inputs: Singles) -> Singles:
        weights, bias = self._layers[name]
        # Not `@`: BLAS threads keep spinning afterwards, on the cores that the encoder needs next.
        return np.asarray(np.einsum("...i,oi->...o", inputs, weights) + bias)
