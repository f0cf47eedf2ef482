"""Tuning a causal language model to Polyjuice's format, to stand in where Polyjuice cannot be had."""

import logging
import random
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from pydantic import Field

from causal_cola.backends.cache import digest
from causal_cola.backends.devices import has_bfloat16, torch_device
from causal_cola.backends.hub import find_model
from causal_cola.backends.pretrained import load_pretrained
from causal_cola.backends.tokens import padded
from causal_cola.errors import InputError, ModelError
from causal_cola.settings import Frozen
from causal_cola.training.perturbations import MAX_EDIT_WORDS, Perturbation, perturbation, read_counterfactuals
from causal_cola.training.trainer import check_trainable, training_arguments
from causal_cola.training.workspace import Workspace

logger = logging.getLogger(__name__)

_NO_LOSS = -100


class PolyjuiceTraining(Frozen):
    model: str = "distilbert/distilgpt2"
    epochs: int = Field(default=1, ge=1, le=100)
    batch_size: int = Field(default=16, ge=1)
    learning_rate: float = Field(default=2e-4, gt=0)
    max_steps: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)


def train_polyjuice(
    files: Sequence[str | Path],
    output: str | Path,
    options: PolyjuiceTraining,
    *,
    resume: bool = False,
    checkpoint_every: int = 100,
    device: str = "auto",
) -> dict[str, Any]:
    """Train into the new folder `output`, on each pair read both ways."""
    workspace = Workspace(Path(output), resume)
    check_trainable(checkpoint_every)
    pairs, chance = read_counterfactuals(files), random.Random(options.seed)
    tried = [perturbation(old, new, chance) for pair in pairs * options.epochs for old, new in (pair, pair[::-1])]
    examples = [example for example in tried if example]
    if not examples:
        raise InputError(f"no pair differs by 1 to {MAX_EDIT_WORDS} neighbouring words")
    logger.info(
        "%d examples; %d more were left out, as they differ in no word or in over %d",
        *(len(examples), len(tried) - len(examples), MAX_EDIT_WORDS),
    )
    start, device = find_model(options.model), torch_device(device)
    if not any(name.endswith(("LMHeadModel", "ForCausalLM")) for name in start.config().get("architectures") or []):
        raise ModelError(f"Polyjuice's format needs a causal language model such as GPT-2, not {start.name!r}")

    from transformers import Trainer

    model, tokenizer = load_pretrained(start, "AutoModelForCausalLM")
    arguments = training_arguments(
        workspace,
        checkpoint_every,
        device,
        max_steps=options.max_steps or -1,
        per_device_train_batch_size=options.batch_size,
        learning_rate=options.learning_rate,
        seed=options.seed,
        bf16=has_bfloat16(device),
        train_sampling_strategy="group_by_length",
    )
    workspace.begin({**options.model_dump(), "model_revision": start.revision, "data": digest(pairs)}, arguments)
    rows: Any = [_encoded(example, tokenizer) for example in examples]
    trainer = Trainer(model=model, args=arguments, train_dataset=rows, data_collator=_collate)
    checkpoint = workspace.last_checkpoint()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    results = {"steps": trainer.state.global_step, "examples": Counter(example.code for example in examples)}
    if trainer.is_world_process_zero():
        model.config.use_cache = True  # the trainer switches it off
        model.save_pretrained(workspace.folder)
        tokenizer.save_pretrained(workspace.folder)
        workspace.finish(results)
    return results


def _encoded(example: Perturbation, tokenizer: Any) -> dict[str, list[int]]:
    prompt, answer = tokenizer.encode(example.prompt), tokenizer.encode(example.answer, add_special_tokens=False)
    return {"input_ids": prompt + answer, "labels": [_NO_LOSS] * len(prompt) + answer}


def _collate(rows: list[dict[str, list[int]]]) -> dict[str, Any]:
    labels = padded([row["labels"] for row in rows], "cpu", _NO_LOSS)["input_ids"]
    # The head costs as much as the rest of a small model, so it skips what is prompt in every row.
    answered = labels.shape[1] - min(row["labels"].count(_NO_LOSS) for row in rows) + 1
    inputs = padded([row["input_ids"] for row in rows], "cpu")
    return {**inputs, "labels": labels[:, -answered:], "logits_to_keep": answered}
