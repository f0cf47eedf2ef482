"""Loading a transformers checkpoint, strictly."""

from typing import Any

from causal_cola.backends.devices import half_type
from causal_cola.backends.hub import ModelFiles
from causal_cola.errors import ModelError, first_line

TEXT_ENCODER = "AutoModelForTextEncoding"


def load_pretrained(
    files: ModelFiles,
    auto_class: str,
    device: str = "cpu",
    adapter: ModelFiles | None = None,
    *,
    half: bool = False,
    may_lack_head: bool = False,
) -> tuple[Any, Any]:
    """The model, in evaluation mode with any adapter merged in, and its tokenizer.

    transformers fills missing weights with random numbers and carries on, which would give
    confident nonsense, so such a checkpoint is refused. One that is about to be trained `may_lack_head`.
    """
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    dtype = half_type(device, files.config().get("model_type")) if half else torch.float32
    try:
        model, report = getattr(transformers, auto_class).from_pretrained(
            files.folder, output_loading_info=True, dtype=dtype
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
    except Exception as error:  # a damaged checkpoint fails in many libraries' own ways
        raise ModelError(f"cannot load {files.name!r} as {auto_class}: {first_line(error)}") from error
    # Nothing here reads BERT's pooler, which many checkpoints leave out.
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if may_lack_head:
        missing = [key for key in missing if key.startswith(model.base_model_prefix)]
    if missing:
        raise ModelError(
            f"model {files.name!r} lacks weights that {auto_class} needs, so they would be random: "
            f"{missing[0]} and {len(missing) - 1} more"
        )
    if adapter:
        model = with_adapter(model, adapter).merge_and_unload()
    return model.to(device).eval(), tokenizer


def with_adapter(model: Any, adapter: ModelFiles, *, trainable: bool = False) -> Any:
    from peft import PeftModel

    # peft would take a folder without them for a hub model's name, and go looking.
    if not all((adapter.folder / name).is_file() for name in ("adapter_config.json", "adapter_model.safetensors")):
        raise ModelError(f"{adapter.name!r} lacks the adapter's configuration or weights")
    try:
        return PeftModel.from_pretrained(model, adapter.folder, is_trainable=trainable)
    except Exception as error:  # as for a damaged checkpoint
        raise ModelError(f"cannot load the adapter {adapter.name!r}: {first_line(error)}") from error
