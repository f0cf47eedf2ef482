"""Training a reader, from a pretrained encoder or further from another reader."""

import itertools
import logging
import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from causal_cola.backends.cache import digest
from causal_cola.backends.devices import has_bfloat16, torch_device
from causal_cola.backends.tokens import PlainTokenizer, require_fit
from causal_cola.reader.folder import find_files, is_reader, open_reader
from causal_cola.reader.layout import passage, token_limit
from causal_cola.settings import SHIPPED_READER, Frozen
from causal_cola.training.labelled import Labelled, read_labelled, read_rewrites, read_texts
from causal_cola.training.lessons import Teacher
from causal_cola.training.trainer import check_trainable, training_arguments
from causal_cola.training.workspace import Workspace

if TYPE_CHECKING:
    from causal_cola.training.reader_network import Item

logger = logging.getLogger(__name__)

_FEW_STORIES_SORTED = 400


class ReaderTraining(Frozen):
    """What decides the trained reader. `model` is a reader to train further, or an encoder to start from."""

    model: str = SHIPPED_READER
    epochs: int = Field(default=2, ge=1, le=100)
    batch_tokens: int = Field(default=512, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0)
    max_steps: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)


def train_reader(
    files: Sequence[str | Path],
    output: str | Path,
    options: ReaderTraining,
    *,
    texts: Sequence[str | Path] = (),
    rewrites: str | Path | None = None,
    resume: bool = False,
    checkpoint_every: int = 100,
    device: str = "auto",
) -> dict[str, Any]:
    """Train into the new folder `output`. A file named twice is gone through twice."""
    workspace = Workspace(Path(output), resume)
    check_trainable(checkpoint_every)
    known = read_texts(texts)
    stories = [story for file in files for story in read_labelled(file, known)]
    rewritten = read_rewrites(rewrites) if rewrites else {}
    start = find_files(options.model)
    earlier = open_reader(start) if is_reader(start) else None
    base = earlier.base if earlier else start
    device = torch_device(device)

    from transformers import Trainer, set_seed

    from causal_cola.training.reader_network import ReaderNetwork

    set_seed(options.seed)
    network = ReaderNetwork(base, earlier)
    teacher = Teacher(stories, rewritten, options.seed)
    batches = _batches(stories, teacher, PlainTokenizer(base.folder), options)
    require_fit(max(map(_longest, batches)), token_limit(base.config()), base.name)
    arguments = training_arguments(
        workspace,
        checkpoint_every,
        device,
        max_steps=options.max_steps or -1,
        per_device_train_batch_size=1,  # each row is a whole batch
        learning_rate=options.learning_rate,
        seed=options.seed,
        bf16=has_bfloat16(device),
    )
    data = digest([astuple(story) for story in stories], [(text, astuple(rest)) for text, rest in rewritten.items()])
    revision = earlier.revision if earlier else start.revision
    workspace.begin({**options.model_dump(), "model_revision": revision, "data": data}, arguments)
    tokens = sum(len(item.passage.ids) for batch in batches for item in batch)
    logger.info("%d labelled targets: %d batches, %d tokens in all", len(stories), len(batches), tokens)
    rows: Any = batches
    trainer = Trainer(model=network, args=arguments, train_dataset=rows, data_collator=lambda row: {"items": row[0]})
    checkpoint = workspace.last_checkpoint()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    results = {"steps": trainer.state.global_step, "targets": len(stories), "tokens": tokens}
    if trainer.is_world_process_zero():
        network.save(workspace.folder)
        workspace.finish(results)
    return results


def _batches(
    stories: list[Labelled], teacher: Teacher, tokenizer: PlainTokenizer, options: ReaderTraining
) -> list[list["Item"]]:
    """Batches of about equal cost and little padding. Twins and a story's altered forms stay together,
    so that what they share cancels in the gradient and only their difference is learned."""
    from causal_cola.training.reader_network import Item

    groups = [list(group) for _, group in itertools.groupby(stories, key=lambda story: story.group or object())] * (
        options.epochs
    )
    random.Random(options.seed).shuffle(groups)
    bundles = [
        [Item(lesson, passage(lesson.events, tokenizer)) for story in group for lesson in teacher.lessons(story)]
        for group in groups
    ]
    batches: list[list[Item]] = [[]]
    for start in range(0, len(bundles), _FEW_STORIES_SORTED):
        # Alternating the direction keeps lengths close where one stretch meets the next.
        is_odd = bool(start // _FEW_STORIES_SORTED % 2)
        for bundle in sorted(bundles[start : start + _FEW_STORIES_SORTED], key=_longest, reverse=is_odd):
            grown = batches[-1] + bundle
            if batches[-1] and len(grown) * _longest(grown) > options.batch_tokens + len(bundle) * _longest(bundle) / 2:
                batches.append([])
            batches[-1] += bundle
    return batches


def _longest(items: list["Item"]) -> int:
    return max(len(item.passage.ids) for item in items)
