"""The reader in PyTorch, with its loss. `reader/heads.py` holds the same heads in NumPy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.pretrained import TEXT_ENCODER, load_pretrained, with_adapter
from causal_cola.errors import ModelError
from causal_cola.reader.folder import ADAPTER_FOLDER, HEADS_FILE, ReaderFiles, write_config
from causal_cola.reader.heads import SUPPORT_WEIGHT
from causal_cola.reader.layout import Passage
from causal_cola.training.lessons import Lesson

_ENCODERS = ("t5", "bert", "roberta", "xlm-roberta")
_RANK = 16
_HIDDEN = 256
_DISTANCES = 6
_TUNED_SHARE = 2 / 3
_POINTWISE_WEIGHT = 0.35
_OUTCOME_WEIGHT = 0.7
_LESSONS_A_STEP = 8


@dataclass(frozen=True)
class Item:
    lesson: Lesson
    passage: Passage


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.pair, self.cause = nn.Linear(3 * width, _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.ending, self.chance = nn.Linear(width, _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.distance = nn.Parameter(torch.zeros(_DISTANCES))

    def forward(self, events: Tensor) -> tuple[Tensor, Tensor]:
        """From one vector an event: each earlier event's log-odds as a cause, and the outcome's."""
        vectors = self.norm(events)
        causes, outcome = vectors[:-1], vectors[-1].expand_as(vectors[:-1])
        pairs = functional.relu(self.pair(torch.cat([causes, outcome, causes * outcome], dim=1)))
        as_causes = self.cause(pairs)[:, 0]
        alone = self.chance(functional.relu(self.ending(vectors[-1])))[0]
        return as_causes, alone + SUPPORT_WEIGHT * as_causes.logsumexp(dim=0)


class ReaderNetwork(nn.Module):
    def __init__(self, base: ModelFiles, earlier: ReaderFiles | None = None) -> None:
        super().__init__()
        self._base = base
        encoder = load_pretrained(base, TEXT_ENCODER)[0]
        if encoder.config.model_type not in _ENCODERS or not (base.folder / "tokenizer.json").is_file():
            raise ModelError(
                f"a reader needs a T5, BERT or RoBERTa with a tokenizer.json, and {base.name!r} is not one"
            )
        self.heads = Heads(encoder.config.hidden_size)
        self.encoder: Any
        if earlier:
            self.encoder = with_adapter(encoder, earlier.adapter, trainable=True)
            self.heads.load_state_dict(load_file(earlier.own.folder / HEADS_FILE))
        else:
            depth = encoder.config.num_hidden_layers
            top = "|".join(map(str, range(int(depth * (1 - _TUNED_SHARE)), depth)))
            linear = r"(q|k|v|o|wi|wi_0|wi_1|wo|query|key|value|dense)"
            modules = rf"encoder\.(block|layer)\.({top})\..*\.{linear}"
            self.encoder = get_peft_model(encoder, LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=modules))

    def train(self, mode: bool = True) -> "ReaderNetwork":
        # No dropout: it would blur the small differences between twins, and slows a CPU.
        return super().train(False)

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """Only what is trained, which keeps a checkpoint small."""
        return {name: weights.detach() for name, weights in self.named_parameters() if weights.requires_grad}

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        return super().load_state_dict({**super().state_dict(), **state_dict})

    def read(self, passages: list[Passage]) -> list[tuple[Tensor, Tensor]]:
        rows = [torch.tensor(passage.ids, device=self.heads.distance.device) for passage in passages]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self.encoder.config.pad_token_id)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        with torch.autocast(states.device.type, enabled=False):  # twins differ by less than half precision tells
            return [
                self.heads(torch.stack([tokens[start:end].mean(dim=0) for start, end in passage.spans]))
                for tokens, passage in zip(states.float(), passages, strict=True)
            ]

    def forward(self, items: list[Item]) -> dict[str, Tensor]:
        # Several processes must all give every weight a gradient, whatever their lessons teach.
        loss = 0 * sum((weights.sum() for weights in self.heads.parameters()), self.heads.distance[0])
        for item, (causes, ending) in zip(items, self.read([item.passage for item in items]), strict=True):
            lesson = item.lesson
            if lesson.chance is not None:
                loss = loss + _OUTCOME_WEIGHT * _cross_entropy(ending, ending.new_tensor(lesson.chance))
            if lesson.strengths is not None:
                back = torch.arange(len(causes) - 1, -1, -1).clamp(max=_DISTANCES - 1)
                scores = causes + self.heads.distance[back] * lesson.has_order
                loss = loss + _cause_loss(scores, scores.new_tensor(lesson.strengths))
        return {"loss": loss / _LESSONS_A_STEP}

    def save(self, folder: Path) -> None:
        self.encoder.peft_config["default"].base_model_name_or_path = self._base.name
        self.encoder.half().save_pretrained(folder / ADAPTER_FOLDER, save_embedding_layers=False)
        (folder / ADAPTER_FOLDER / "README.md").unlink(missing_ok=True)  # peft's blank model card
        save_file({name: weights.half() for name, weights in self.heads.state_dict().items()}, folder / HEADS_FILE)
        write_config(folder, self._base)


def _cause_loss(scores: Tensor, strengths: Tensor) -> Tensor:
    """A softmax ranks the candidates. Judging each alone too makes scores comparable between windows and stories."""
    shares = strengths**2 / (strengths**2).sum().clamp(min=1e-6)
    ranking = -(shares * scores.log_softmax(dim=0)).sum() * strengths.max()
    return ranking + _POINTWISE_WEIGHT * _cross_entropy(scores, strengths)


def _cross_entropy(log_odds: Tensor, chances: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(log_odds, chances, reduction="sum")
