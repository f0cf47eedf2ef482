"""A masked language model on transformers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from causal_cola.backends.devices import torch_device
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.tokens import PlainText, equal_length_batches, require_fit
from causal_cola.causal.temporal import Floats
from causal_cola.progress import track


@contextmanager
def head_at_mask_only(model: Any, is_mask: Any) -> Iterator[None]:
    """Within this, logits have shape (masks, 1, vocabulary): the head skips every other position."""

    def keep_masks(_module: Any, _inputs: Any, output: Any) -> Any:
        output.last_hidden_state = output.last_hidden_state[is_mask].unsqueeze(1)
        return output

    hook = model.base_model.register_forward_hook(keep_masks)
    try:
        yield
    finally:
        hook.remove()


def window_of(model: Any, tokenizer: Any) -> int:
    # RoBERTa spends two of its positions on padding.
    return int(min(tokenizer.model_max_length, model.config.max_position_embeddings - 2))


class MaskedLM:
    def __init__(self, files: ModelFiles, device: str = "cpu") -> None:
        self.files = files
        self._device = device

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_pretrained(self.files, "AutoModelForMaskedLM", torch_device(self._device))

    @property
    def tokenizer(self) -> Any:
        return self._loaded[1]

    @cached_property
    def plain(self) -> PlainText:
        return PlainText(self.tokenizer.get_added_vocab())

    def at_masks(self, sequences: Sequence[list[int]], wanted: Sequence[list[list[int]]]) -> list[Floats]:
        """For each sequence and each of its masks, the log-probabilities of the tokens wanted there."""
        import torch

        model, tokenizer = self._loaded
        require_fit(max(map(len, sequences)), window_of(model, tokenizer), self.files.name)
        results: dict[int, Floats] = {}
        for batch in track(list(equal_length_batches(sequences, max_tokens=2048)), "Masked-LM batches"):
            ids = torch.tensor([sequences[index] for index in batch], device=model.device)
            with torch.inference_mode(), head_at_mask_only(model, ids == tokenizer.mask_token_id):
                scores = model(input_ids=ids).logits[:, 0].log_softmax(-1).cpu()
            picked = scores.gather(1, torch.tensor([tokens for index in batch for tokens in wanted[index]]))
            for index, rows in zip(batch, picked.split([len(wanted[index]) for index in batch]), strict=True):
                results[index] = rows.numpy().astype(np.float64)
        return [results[index] for index in range(len(sequences))]
