"""Loading a transformers checkpoint, strictly."""

from typing import Any

from causal_cola.backends.hub import ModelFiles
from causal_cola.errors import ModelError, first_line


def load_pretrained(files: ModelFiles, auto_class: str, device: str = "cpu") -> tuple[Any, Any]:
    """The model, in float32 and evaluation mode, and its tokenizer.

    transformers fills missing weights with random numbers and carries on, which would give
    confident nonsense, so such a checkpoint is refused.
    """
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = getattr(transformers, auto_class).from_pretrained(
            files.folder, output_loading_info=True, dtype=torch.float32
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
    except Exception as error:  # a damaged checkpoint fails in many libraries' own ways
        raise ModelError(f"cannot load {files.name!r} as {auto_class}: {first_line(error)}") from error
    # Nothing here reads BERT's pooler, which many checkpoints leave out.
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if missing:
        raise ModelError(
            f"model {files.name!r} lacks weights that {auto_class} needs, so they would be random: "
            f"{missing[0]} and {len(missing) - 1} more"
        )
    return model.to(device).eval(), tokenizer
