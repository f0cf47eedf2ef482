"""A BERT-like sentence encoder on CTranslate2, in int8."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causal_cola.backends.conversion import converted
from causal_cola.backends.devices import cpu_threads
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.tokens import PlainTokenizer, equal_length_batches, require_fit
from causal_cola.parallel import loaded_once


class SentenceEncoder:
    def __init__(self, files: ModelFiles, threads: int | None = None) -> None:
        self.files, self._threads = files, threads or cpu_threads()
        self._config = files.config()

    @loaded_once
    def tokenizer(self) -> PlainTokenizer:
        return PlainTokenizer(converted(self.files, "AutoModel"))

    @loaded_once
    def _model(self) -> Any:
        import ctranslate2

        folder = str(converted(self.files, "AutoModel"))
        return ctranslate2.Encoder(folder, compute_type="int8", intra_threads=self._threads)

    def encode(self, sentences: Sequence[list[int]]) -> NDArray[np.float32]:
        """The mean of each tokenised sentence's last hidden states, at unit length."""
        vectors = np.empty((len(sentences), self._config["hidden_size"]), dtype=np.float32)
        for batch in equal_length_batches(sentences, max_tokens=2048):
            require_fit(len(sentences[batch[0]]), self._config["max_position_embeddings"], self.files.name)
            output = self._model.forward_batch([sentences[index] for index in batch])
            vectors[batch] = np.asarray(output.last_hidden_state).mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
