"""The fast temporal predictor: each sentence is encoded once, and a small head compares two of them.

`training/fast.py` holds the same head in PyTorch; this NumPy one spares a run the import.
"""

import copy
import hashlib
import json
import logging
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.backends.sentence_encoder import SentenceEncoder
from causal_cola.causal.temporal import Floats
from causal_cola.errors import ModelError, first_line
from causal_cola.stages.temporal import Pair

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
CONFIG_FILE = "temporal.json"
HEAD_FILE = "head.safetensors"
TUNED_ENCODER_FOLDER = "encoder"
SHIPPED = Path(__file__).parent.parent / "weights" / "temporal-fast"

_PAIRS_AT_ONCE = 4096

Singles = NDArray[np.float32]


def is_fast_predictor(files: ModelFiles) -> bool:
    return (files.folder / CONFIG_FILE).is_file()


class FastTemporalPredictor:
    def __init__(self, files: ModelFiles, cache: Cache) -> None:
        self._files, self._cache, self._revision = files, cache, files.revision
        try:
            config = json.loads((files.folder / CONFIG_FILE).read_bytes())
            version, encoder = config["version"], config["encoder"]
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{files.name!r} has a damaged {CONFIG_FILE}") from error
        if version != FORMAT_VERSION:
            raise ModelError(f"{files.name!r} has format version {version}; upgrade causal-cola to read it")
        self.has_tuned_encoder = encoder == TUNED_ENCODER_FOLDER
        source = str(files.folder / encoder) if self.has_tuned_encoder else encoder
        # One thread: its batches are small, and the samplers want the cores.
        self.encoder = SentenceEncoder(find_model(source), threads=1)
        if config.get("encoder_revision") not in (None, self.encoder.files.revision):
            logger.warning("%s has changed since the temporal predictor was trained on it", encoder)

    @cached_property
    def _head(self) -> dict[str, Singles]:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        try:
            stored = load_file(self._files.folder / HEAD_FILE)
        except (OSError, SafetensorError) as error:
            raise ModelError(f"cannot load the head of {self._files.name!r}: {first_line(error)}") from error
        return {name: weights.astype(np.float32) for name, weights in stored.items()}

    def with_head(self, head: dict[str, Singles]) -> Self:
        """The same encoder under other weights, whose scores are cached apart."""
        other = copy.copy(self)
        other._head = head
        other._revision = hashlib.sha256(b"".join(head[name].tobytes() for name in sorted(head))).hexdigest()
        return other

    def predict(self, pairs: Sequence[Pair]) -> Floats:
        if not pairs:
            return np.empty((0, 3))
        # One entry for the whole table: looking up a single pair would cost more than scoring it.
        key = ("temporal-fast", self._revision, self.encoder.files.revision, pairs)
        packed = self._cache.one(key, lambda: b64encode(self._predict(pairs).astype("<f4").tobytes()).decode())
        return np.frombuffer(b64decode(packed), dtype="<f4").reshape(-1, 3).astype(np.float64)

    def _predict(self, pairs: Sequence[Pair]) -> Floats:
        index = {text: number for number, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
        tokens = [self.encoder.tokenizer.ids(text) for text in index]
        numbered = np.array([(index[first], index[second]) for first, second in pairs])
        try:
            logits = self.logits(tokens, self.encoder.encode(tokens), numbered).astype(float)
        except KeyError as error:
            raise ModelError(f"the head of {self._files.name!r} lacks the weights {error}") from error
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def logits(self, tokens: list[list[int]], vectors: Singles, pairs: NDArray[Any]) -> Singles:
        head = self._head
        vectors = vectors * np.float32(vectors.shape[1] ** 0.5)
        words = np.stack([head["words.weight"][ids].sum(axis=0) / len(ids) ** 0.5 for ids in tokens])
        openers = head["openers.weight"][[ids[1] for ids in tokens]]
        states = self._layer("sentence", np.hstack([vectors, words, openers]))
        as_first, as_second = self._linear("first", states), self._linear("second", states)
        leading, following = self._linear("leading", states), self._linear("following", states)

        vocabulary = np.unique(np.concatenate(tokens))
        present = np.stack([np.isin(vocabulary, ids) for ids in tokens])
        shared_weights = head["shared.weight"][vocabulary]

        results = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            a, b = pairs[start : start + _PAIRS_AT_ONCE].T
            product = vectors[a] * vectors[b]
            shared = present[a] & present[b]
            features = [
                product,
                product.mean(axis=1, keepdims=True) * 10,
                leading[a] * following[b],
                leading[b] * following[a],
                shared.astype(np.float32) @ shared_weights,
            ]
            hidden = np.maximum(as_first[a] + as_second[b] + self._linear("pair", np.hstack(features)), 0)
            results.append(self._linear("relation", self._layer("hidden", hidden)))
        return np.concatenate(results)

    def _linear(self, name: str, inputs: Singles) -> Singles:
        return inputs @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"]

    def _layer(self, name: str, inputs: Singles) -> Singles:
        return np.maximum(self._linear(name, inputs), 0)
