"""Section 5's temporal examples: adjacent events in both orders, and unrelated ones."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from causal_cola.errors import InputError
from causal_cola.reading.records import Record, read_records
from causal_cola.reading.stories import story_of
from causal_cola.stages.temporal import RELATIONS
from causal_cola.story import check_event

BEFORE, AFTER, NONE = range(3)
SPLITS = ("train", "valid", "test")
MIN_GROUPS = 10

T = TypeVar("T")
Rows = NDArray[np.int64]


@dataclass(frozen=True)
class PairData:
    """Each split holds rows of (first sentence, second sentence, relation), sentences by index."""

    sentences: list[str]
    splits: dict[str, Rows]

    def fingerprint(self) -> str:
        digest = hashlib.sha256("\n".join(self.sentences).encode())
        for rows in self.splits.values():
            digest.update(rows.tobytes())
        return digest.hexdigest()


def read_pairs(path: str | Path, seed: int, epochs: int = 1) -> PairData:
    """Examples from a file of stories, or from one of ready-made `e0`, `e1`, `label` rows."""
    records = read_records(path)
    first = next(records, None)
    if first is None:
        raise InputError(f"{path} has no rows")
    everything = itertools.chain([first], records)
    if "e0" in first.fields:
        return _ready_made(everything, seed, epochs)
    return build_pairs([story_of(record).events for record in everything], seed, epochs)


def build_pairs(stories: Iterable[Sequence[str]], seed: int, epochs: int = 1) -> PairData:
    """Split by story, then make as many "before", "after" and unrelated examples within each split.

    The training split is laid out `epochs` times, each with new unrelated events.
    """
    random = np.random.default_rng(seed)
    distinct = list({" ".join(story).lower(): story for story in stories}.values())
    sentences: list[str] = []
    splits = {}
    for number, (name, part) in enumerate(_split(distinct, "distinct stories", random).items()):
        random = np.random.default_rng([seed, number])  # held-out examples do not depend on the epochs
        lengths = [len(story) for story in part]
        draws = epochs if name == "train" else 1
        rows = np.concatenate([temporal_examples(lengths, random) for _ in range(draws)])
        rows[:, :2] += len(sentences)
        sentences.extend(itertools.chain.from_iterable(part))
        splits[name] = rows
    return PairData(sentences, splits)


def temporal_examples(lengths: list[int], random: np.random.Generator) -> Rows:
    sizes = np.array(lengths)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    earlier = np.flatnonzero(owner[:-1] == owner[1:])
    later, count = earlier + 1, len(earlier)

    other_story = (owner[earlier] + random.integers(1, len(sizes), count)) % len(sizes)
    stranger = (np.cumsum(sizes) - sizes)[other_story] + random.integers(0, sizes[other_story])
    kept = np.where(random.random(count) < 0.5, earlier, later)
    unrelated = random.permuted(np.column_stack([kept, stranger]), axis=1)

    rows = np.concatenate(
        [
            np.column_stack([earlier, later, np.full(count, BEFORE)]),
            np.column_stack([later, earlier, np.full(count, AFTER)]),
            np.column_stack([unrelated, np.full(count, NONE)]),
        ]
    )
    return random.permutation(rows)


def _ready_made(records: Iterable[Record], seed: int, epochs: int) -> PairData:
    """These rows name no story, so the split keeps at least a pair and its mirror image together."""
    index: dict[str, int] = {}
    groups: dict[frozenset[int], list[list[int]]] = {}
    for record in records:
        if record.problem:
            raise record.error(record.problem)
        label = str(record.fields.get("label")).strip().lower().strip("[]")
        if label not in RELATIONS:
            raise record.error(f"the label must be before, after or [none], not {record.fields.get('label')!r}")
        try:
            events = [check_event(record.fields.get(name, ""), name) for name in ("e0", "e1")]
        except InputError as error:
            raise record.error(error) from error
        pair = [index.setdefault(event, len(index)) for event in events]
        groups.setdefault(frozenset(pair), []).append([*pair, RELATIONS.index(label)])
    parts = _split(list(groups.values()), "distinct pairs", np.random.default_rng(seed))
    parts["train"] *= epochs
    return PairData(list(index), {name: np.concatenate(part) for name, part in parts.items()})


def _split(groups: list[T], noun: str, random: np.random.Generator) -> dict[str, list[T]]:
    """98:1:1, but at least two in each, since an unrelated event must come from another story."""
    if len(groups) < MIN_GROUPS:
        raise InputError(f"training needs at least {MIN_GROUPS} {noun}; the file has {len(groups)}")
    shuffled = [groups[index] for index in random.permutation(len(groups))]
    held = max(2, round(len(groups) / 100))
    return dict(zip(SPLITS, (shuffled[2 * held :], shuffled[:held], shuffled[held : 2 * held]), strict=True))
