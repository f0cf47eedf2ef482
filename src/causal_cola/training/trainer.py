"""What every kind of training asks of transformers' Trainer."""

import sys
from typing import Any

from causal_cola.errors import InputError, require_extra
from causal_cola.training.workspace import Workspace


def check_trainable(checkpoint_every: int) -> None:
    require_extra("accelerate", "train", "training")
    if checkpoint_every < 1:
        raise InputError("checkpoints must be at least one step apart")


def training_arguments(workspace: Workspace, checkpoint_every: int, device: str, **own: Any) -> Any:
    from transformers import TrainingArguments

    return TrainingArguments(
        output_dir=str(workspace.checkpoints),
        num_train_epochs=1,  # the training rows already hold every epoch, each drawn anew
        warmup_steps=0.03,
        logging_steps=checkpoint_every,
        save_steps=checkpoint_every,
        save_total_limit=2,
        use_cpu=device == "cpu",
        dataloader_pin_memory=device.startswith("cuda"),
        remove_unused_columns=False,
        report_to="none",
        disable_tqdm=not sys.stderr.isatty(),
        ddp_find_unused_parameters=False,
        **own,
    )
