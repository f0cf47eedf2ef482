"""Keeping users' text apart from a model's control tokens, and batching it."""

import bisect
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError


class PlainText:
    """Breaks up any control token in a text ("[MASK]" becomes "[ MASK]"), so that it is read as words.

    The tokenizers' own switch for this is not enough: T5 has "</s>" among its ordinary pieces too.
    """

    def __init__(self, control_tokens: Iterable[str]) -> None:
        alternatives = [re.escape(token) for token in control_tokens if len(token.strip()) > 1]
        self._pattern = re.compile("|".join(alternatives) or "(?!)")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


class PlainTokenizer:
    """A `tokenizer.json` that never truncates and never obeys a control token in the text."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self.backend: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.backend.no_truncation()
        self.backend.no_padding()
        self._plain = PlainText(token.content for token in self.backend.get_added_tokens_decoder().values())

    def ids(self, text: str, *, framed: bool = True) -> list[int]:
        return list(self.backend.encode(self._plain(text), add_special_tokens=framed).ids)

    def spans(self, parts: Sequence[str]) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of `parts` read as one text, and the slice of them that each part takes."""
        plain = [self._plain(part) for part in parts]
        encoding = self.backend.encode(" ".join(plain))
        first = encoding.special_tokens_mask.index(0)
        token_ends = [end for _, end in encoding.offsets[first:] if end]
        part_ends = itertools.accumulate(len(part) + 1 for part in plain)
        bounds = [first, *(first + bisect.bisect_left(token_ends, end) for end in part_ends)]
        return list(encoding.ids), list(itertools.pairwise(bounds))

    def pieces(self, text: str, *, framed: bool = True) -> list[str]:
        return [self.backend.id_to_token(token) for token in self.ids(text, framed=framed)]

    def text(self, pieces: Sequence[str]) -> str:
        return str(self.backend.decode([self.backend.token_to_id(piece) for piece in pieces], False))


def equal_length_batches(sequences: Sequence[Sized], max_tokens: int) -> Iterator[list[int]]:
    """Indices in batches that need no padding, so that a score does not depend on its neighbours."""
    by_length = defaultdict(list)
    for index, sequence in enumerate(sequences):
        by_length[len(sequence)].append(index)
    for length, indices in sorted(by_length.items()):
        size = max(1, max_tokens // max(1, length))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]


def sorted_batches(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indices in batches of nearly one length, each within `max_tokens` once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(rows: Sequence[list[int]], device: Any, filler: int = 0, side: str = "right") -> dict[str, Any]:
    """A transformers model's inputs."""
    import torch

    def stacked(tensors: list[Any], value: int) -> Any:
        return torch.nn.utils.rnn.pad_sequence(tensors, True, value, side).to(device)

    ids = [torch.tensor(row) for row in rows]
    return {"input_ids": stacked(ids, filler), "attention_mask": stacked([torch.ones_like(row) for row in ids], 0)}


def require_fit(length: int, window: int, model: str) -> None:
    if length > window:
        raise InputError(f"the text takes {length} tokens, but {model} reads at most {window}; shorten it")
