"""A masked language model, read only at its masks."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from causal_cola.backends.devices import batch_tokens, torch_device
from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.tokens import PlainText, padded, require_fit, sorted_batches
from causal_cola.causal.temporal import Floats
from causal_cola.progress import track


@contextmanager
def head_at_mask_only(model: Any, is_mask: Any) -> Iterator[None]:
    """Within this, logits have shape (masks, 1, vocabulary): the head skips every other position."""

    def keep_masks(_module: Any, _inputs: Any, output: Any) -> Any:
        output.last_hidden_state = output.last_hidden_state[is_mask].unsqueeze(1).float()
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
    """Never in int8, which moves one of RoBERTa's probabilities by up to a quarter."""

    def __init__(self, files: ModelFiles, device: str = "cpu", half: bool = False) -> None:
        self.files = files
        # The newer DeBERTa head reads the base model's embeddings, so the two cannot differ in precision.
        self._device, self._half = device, half and files.config().get("legacy", True)

    @property
    def identity(self) -> str:
        return self.files.revision + "/half" * self._half

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        device = torch_device(self._device)
        model, tokenizer = load_pretrained(self.files, "AutoModelForMaskedLM", device, half=self._half)
        if self._half:  # logits in half precision would move a probability by several per cent
            for name, head in list(model.named_children()):
                if head is not model.base_model:
                    setattr(model, name, copy.deepcopy(head).float())
        return model, tokenizer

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
        lengths = [len(sequence) for sequence in sequences]
        require_fit(max(lengths), window_of(model, tokenizer), self.files.name)
        results: dict[int, Floats] = {}
        for batch in track(list(sorted_batches(lengths, batch_tokens(model.device.type))), "Masked-LM batches"):
            with torch.inference_mode():
                scores = self._logits([sequences[index] for index in batch]).log_softmax(-1)
            tokens = torch.tensor([tokens for index in batch for tokens in wanted[index]], device=scores.device)
            picked = scores.gather(1, tokens).cpu()
            for index, rows in zip(batch, picked.split([len(wanted[index]) for index in batch]), strict=True):
                results[index] = rows.numpy().astype(np.float64)
        return [results[index] for index in range(len(sequences))]

    def _logits(self, batch: list[list[int]]) -> Any:
        """One row a mask."""
        model, tokenizer = self._loaded
        inputs = padded(batch, model.device, tokenizer.pad_token_id)
        with head_at_mask_only(model, inputs["input_ids"] == tokenizer.mask_token_id):
            return model(**inputs).logits[:, 0]
