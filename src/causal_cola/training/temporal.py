"""Temporal fine-tuning (Section 5) of either kind of predictor, on transformers' Trainer."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from pydantic import Field, model_validator

from causal_cola.backends.devices import has_bfloat16, torch_device
from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.settings import Frozen
from causal_cola.training.pairs import PairData, Rows, read_pairs
from causal_cola.training.trainer import check_trainable, training_arguments
from causal_cola.training.workspace import Workspace

_FROZEN_ENCODER = {
    "model": "sentence-transformers/all-MiniLM-L6-v2",
    "epochs": 6,
    "batch_size": 512,
    "learning_rate": 2e-3,
}
_TUNED_ENCODER = {**_FROZEN_ENCODER, "epochs": 1, "batch_size": 64, "learning_rate": 1e-4}
_APPENDIX_A = {
    "model": "google-bert/bert-base-uncased",
    "epochs": 10,
    "batch_size": 256,
    "learning_rate": 1e-5,
}


class TemporalTraining(Frozen):
    """What decides the trained model. Options left out take the defaults of the kind."""

    kind: Literal["fast", "masked"] = "fast"
    tune_encoder: bool = False
    model: str
    epochs: int = Field(ge=1, le=100)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0, allow_inf_nan=False)
    max_steps: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        fast = _TUNED_ENCODER if given.get("tune_encoder") else _FROZEN_ENCODER
        defaults = _APPENDIX_A if given.get("kind") == "masked" else fast
        return {**defaults, **{name: value for name, value in given.items() if value is not None}}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tune_encoder and self.kind == "masked":
            raise ValueError("tune_encoder is for the fast kind; a masked LM is always tuned whole")
        return self


class _Task(Protocol):
    model: Any

    def collate(self, rows: list[Rows]) -> dict[str, Any]: ...

    def save(self, folder: Path) -> None: ...


def train_temporal(
    stories: str | Path,
    output: str | Path,
    options: TemporalTraining,
    *,
    resume: bool = False,
    checkpoint_every: int = 500,
    device: str = "auto",
) -> dict[str, Any]:
    """Train into the new folder `output`, and return the held-out three-way accuracies."""
    workspace = Workspace(Path(output), resume)
    check_trainable(checkpoint_every)
    data = read_pairs(stories, options.seed, options.epochs)
    files = find_model(options.model)
    device = torch_device(device)

    from transformers import Trainer, set_seed

    arguments = training_arguments(
        workspace,
        checkpoint_every,
        device,
        max_steps=options.max_steps or -1,
        per_device_train_batch_size=options.batch_size,
        per_device_eval_batch_size=options.batch_size,
        learning_rate=options.learning_rate,
        weight_decay=0.1,
        # The first DeBERTa's attention mask overflows in mixed precision.
        bf16=options.kind == "masked" and has_bfloat16(device) and files.config().get("model_type") != "deberta",
        eval_strategy="steps",
        eval_steps=checkpoint_every,
        seed=options.seed,
    )
    workspace.begin({**options.model_dump(), "model_revision": files.revision, "data": data.fingerprint()}, arguments)
    set_seed(options.seed)
    with arguments.main_process_first():  # it leaves the sentence vectors for the others
        task = _task(options, files, data, workspace)
    splits: dict[str, Any] = data.splits
    trainer = Trainer(
        model=task.model,
        args=arguments,
        data_collator=task.collate,
        train_dataset=splits["train"],
        eval_dataset=splits["valid"],
        compute_metrics=_accuracy,
    )
    checkpoint = workspace.last_checkpoint()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        results: dict[str, Any] = {"steps": trainer.state.global_step}
        for name in ("valid", "test"):
            accuracy = trainer.evaluate(splits[name])["eval_accuracy"]
            results[name] = {"accuracy": accuracy, "examples": len(splits[name])}
    if trainer.is_world_process_zero():
        task.save(workspace.folder)
        workspace.finish(results)
    return results


def _task(options: TemporalTraining, files: ModelFiles, data: PairData, workspace: Workspace) -> _Task:
    if options.kind == "masked":
        from causal_cola.training.masked import MaskedTask

        return MaskedTask(files, data.sentences)
    from causal_cola.training.fast import FastTask

    return FastTask(files, data.sentences, options.tune_encoder, workspace.checkpoints)


def _accuracy(predicted: Any) -> dict[str, float]:
    return {"accuracy": float((predicted.predictions.argmax(axis=1) == predicted.label_ids).mean())}
