"""What the trainer needs for the paper's masked-LM temporal predictor."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.masked_lm import head_at_mask_only, window_of
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.tokens import PlainText, require_fit
from causal_cola.stages.temporal_masked import NONE_TOKEN, connective_ids, temporal_prompt
from causal_cola.training.pairs import Rows


class ConnectiveModel(nn.Module):
    """The loss is over the whole vocabulary, as in the paper; the logits are those of the three answers."""

    def __init__(self, language_model: Any, mask_id: int, connectives: list[int]) -> None:
        super().__init__()
        self.language_model, self._mask_id, self._connectives = language_model, mask_id, connectives

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> dict[str, Tensor]:
        with head_at_mask_only(self.language_model, input_ids == self._mask_id):
            logits = self.language_model(input_ids=input_ids, attention_mask=attention_mask).logits[:, 0]
        connectives = torch.tensor(self._connectives, device=logits.device)
        return {
            "loss": nn.functional.cross_entropy(logits, connectives[labels]),
            "logits": logits[:, connectives],
        }

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        # safetensors refuses tensors that share memory, as the tied embeddings do.
        return {name: value.clone() for name, value in super().state_dict(*args, **kwargs).items()}


class MaskedTask:
    def __init__(self, files: ModelFiles, sentences: list[str]) -> None:
        self._name, self._sentences = files.name, sentences
        self._language_model, self._tokenizer = load_pretrained(files, "AutoModelForMaskedLM", may_lack_head=True)
        if self._tokenizer.add_tokens([NONE_TOKEN]):
            self._language_model.resize_token_embeddings(len(self._tokenizer))
        self._plain = PlainText(self._tokenizer.get_added_vocab())
        self.model: nn.Module = ConnectiveModel(
            self._language_model, self._tokenizer.mask_token_id, connective_ids(self._tokenizer)
        )

    def collate(self, rows: list[Rows]) -> dict[str, Tensor]:
        pairs = [(self._sentences[first], self._sentences[second]) for first, second, _ in rows]
        prompts = [temporal_prompt(pair, self._tokenizer.mask_token, self._plain) for pair in pairs]
        batch = self._tokenizer(prompts, padding=True, return_tensors="pt")
        require_fit(batch["input_ids"].shape[1], window_of(self._language_model, self._tokenizer), self._name)
        labels = torch.tensor([int(row[2]) for row in rows])
        return {"input_ids": batch["input_ids"], "attention_mask": batch["attention_mask"], "labels": labels}

    def save(self, folder: Path) -> None:
        self._language_model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
