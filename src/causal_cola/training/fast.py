"""What the trainer needs for the fast temporal predictor."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from causal_cola.backends.hub import ModelFiles
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.sentence_encoder import SentenceEncoder
from causal_cola.progress import track
from causal_cola.stages.temporal_fast import CONFIG_FILE, FORMAT_VERSION, HEAD_FILE, TUNED_ENCODER_FOLDER, Singles
from causal_cola.training.pairs import Rows

_WORD_SIZE, _OPENER_SIZE, _SHARED_SIZE, _LINK_SIZE, _STATE_SIZE, _HIDDEN_SIZE = 16, 4, 4, 96, 384, 256
_ENCODING_CHUNK = 5_000


class PairHead(nn.Module):
    """Compares two sentences by their vectors, their words, and the words that they share.

    A sentence vector blurs names and openers ("Finally", "She"), which say most about whether two
    events belong to one story and in which order; the word tables bring them back.
    """

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, _WORD_SIZE)
        self.openers = nn.Embedding(vocabulary, _OPENER_SIZE)
        self.shared = nn.Embedding(vocabulary, _SHARED_SIZE)
        nn.init.zeros_(self.words.weight)
        nn.init.zeros_(self.openers.weight)
        nn.init.constant_(self.shared.weight, 0.5)  # so that sharing a word never seen in training counts
        self.sentence = nn.Linear(width + _WORD_SIZE + _OPENER_SIZE, _STATE_SIZE)
        self.first = nn.Linear(_STATE_SIZE, _HIDDEN_SIZE)
        self.second = nn.Linear(_STATE_SIZE, _HIDDEN_SIZE)
        self.leading = nn.Linear(_STATE_SIZE, _LINK_SIZE)
        self.following = nn.Linear(_STATE_SIZE, _LINK_SIZE)
        self.pair = nn.Linear(width + 1 + 2 * _LINK_SIZE + _SHARED_SIZE, _HIDDEN_SIZE)
        self.hidden = nn.Linear(_HIDDEN_SIZE, _HIDDEN_SIZE // 2)
        self.relation = nn.Linear(_HIDDEN_SIZE // 2, 3)
        self.dropout = nn.Dropout(0.2)

    def forward(self, ids: Tensor, mask: Tensor, vectors: Tensor) -> Tensor:
        """Inputs have shape (pairs, 2, ...)."""
        vectors = vectors * vectors.shape[-1] ** 0.5
        words = (self.words(ids) * mask[..., None]).sum(2) / mask.sum(2, keepdim=True).sqrt()
        states = self.sentence(self.dropout(torch.cat([vectors, words, self.openers(ids[..., 1])], -1))).relu()
        a, b = self.dropout(states).unbind(1)

        same = (ids[:, 0, :, None] == ids[:, 1, None, :]) & mask[:, 1, None, :]
        is_repeat = (ids[:, 0, :, None] == ids[:, 0, None, :]).tril(-1).any(-1)
        is_shared = same.any(-1) & mask[:, 0] & ~is_repeat
        product = vectors[:, 0] * vectors[:, 1]
        features = [
            product,
            product.mean(1, keepdim=True) * 10,  # the cosine, scaled to stand out among hundreds of inputs
            self.leading(a) * self.following(b),
            self.leading(b) * self.following(a),
            (self.shared(ids[:, 0]) * is_shared[..., None]).sum(1),
        ]
        hidden = (self.first(a) + self.second(b) + self.pair(torch.cat(features, -1))).relu()
        logits: Tensor = self.relation(self.hidden(hidden).relu())
        return logits


def untrained_head(encoder: ModelFiles, seed: int) -> dict[str, Singles]:
    """Weights as they are drawn before training."""
    config = encoder.config()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        head = PairHead(config["vocab_size"], config["hidden_size"])
    return {name: weights.numpy() for name, weights in head.state_dict().items()}


class FastModel(nn.Module):
    def __init__(self, head: PairHead, encoder: Any | None) -> None:
        super().__init__()
        self.head, self.encoder = head, encoder

    def forward(self, ids: Tensor, mask: Tensor, labels: Tensor, vectors: Tensor | None = None) -> dict[str, Tensor]:
        if self.encoder is not None:
            states = self.encoder(input_ids=ids.flatten(0, 1), attention_mask=mask.flatten(0, 1))[0]
            pooled = (states.unflatten(0, (-1, 2)) * mask[..., None]).sum(2)
            vectors = nn.functional.normalize(pooled, dim=-1)
        logits = self.head(ids, mask, vectors)
        return {"loss": nn.functional.cross_entropy(logits, labels), "logits": logits}


class FastTask:
    """With a frozen encoder, sentences are encoded once, by the same int8 engine as in use."""

    def __init__(self, files: ModelFiles, sentences: list[str], tune_encoder: bool, workspace: Path) -> None:
        self._files = files
        engine = SentenceEncoder(files)
        self._tokens = [engine.tokenizer.ids(sentence) for sentence in track(sentences, "Tokenising")]
        self._tokenizer: Any
        encoder, self._tokenizer = load_pretrained(files, "AutoModel") if tune_encoder else (None, None)
        self._vectors = None if tune_encoder else self._encode(engine, workspace / "vectors")
        config = files.config()
        self.model: nn.Module = FastModel(PairHead(config["vocab_size"], config["hidden_size"]), encoder)

    def _encode(self, engine: SentenceEncoder, folder: Path) -> Tensor:
        """In chunks kept on disk, so that a resumed run does not encode again."""
        folder.mkdir(parents=True, exist_ok=True)
        chunks = []
        for start in track(range(0, len(self._tokens), _ENCODING_CHUNK), "Encoding sentences"):
            path = folder / f"{start}.npy"
            if not path.exists():
                draft = folder / "draft.npy"
                np.save(draft, engine.encode(self._tokens[start : start + _ENCODING_CHUNK]).astype(np.float16))
                draft.rename(path)
            chunks.append(np.load(path))
        return torch.from_numpy(np.concatenate(chunks)).float()

    def collate(self, rows: list[Rows]) -> dict[str, Tensor]:
        table = np.stack(rows)
        tokens = [self._tokens[sentence] for sentence in table[:, :2].ravel().tolist()]
        lengths = np.array([len(ids) for ids in tokens])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        ids[mask] = [token for sentence in tokens for token in sentence]
        batch = {
            "ids": torch.from_numpy(ids).unflatten(0, (-1, 2)),
            "mask": torch.from_numpy(mask).unflatten(0, (-1, 2)),
            "labels": torch.from_numpy(table[:, 2]),
        }
        if self._vectors is not None:
            batch["vectors"] = self._vectors[torch.from_numpy(table[:, :2])]
        return batch

    def save(self, folder: Path) -> None:
        model: Any = self.model
        save_file({name: value.half().cpu() for name, value in model.head.state_dict().items()}, folder / HEAD_FILE)
        encoder = str(self._files.folder) if Path(self._files.name).is_dir() else self._files.name
        config = {"encoder": encoder, "encoder_revision": self._files.revision}
        if model.encoder is not None:
            config = {"encoder": TUNED_ENCODER_FOLDER}
            model.encoder.save_pretrained(folder / TUNED_ENCODER_FOLDER)
            self._tokenizer.save_pretrained(folder / TUNED_ENCODER_FOLDER)
        (folder / CONFIG_FILE).write_text(json.dumps({"version": FORMAT_VERSION, **config}) + "\n")
