"""Making the int8 CTranslate2 copy of a checkpoint, once."""

import logging
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from causal_cola.backends.hub import ModelFiles, find_model
from causal_cola.errors import ModelError, first_line

logger = logging.getLogger(__name__)

CONVERSION_VERSION = 1


def converted(files: ModelFiles, auto_class: str, adapter: ModelFiles | None = None) -> Path:
    """The folder of the converted model. It lies beside the downloads, and outlives the result cache."""
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    home = cached_assets_path("causal-cola", f"int8-v{CONVERSION_VERSION}")
    folder = home / f"{files.revision}-{adapter.revision if adapter else auto_class}"
    if folder.is_dir():
        return folder
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            logger.info("Converting %s to int8 (first use only)", "the reader" if adapter else files.name)
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                draft = Path(scratch) / "model"
                # A child process, so that PyTorch and the float32 weights do not stay in our memory.
                command = [sys.executable, "-P", "-m", __name__, files.name, auto_class, str(draft)]
                command += [adapter.name] if adapter else []
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                if done.returncode:
                    reasons = done.stderr.strip().splitlines()
                    raise ModelError(reasons[-1] if reasons else f"converting {files.name!r} was cut short")
                draft.rename(folder)
    return folder


def _convert(files: ModelFiles, auto_class: str, destination: str) -> None:
    from ctranslate2.converters import TransformersConverter

    from causal_cola.backends.pretrained import load_pretrained

    model, tokenizer = load_pretrained(files, auto_class)

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    try:
        Converter(str(files.folder)).convert(destination, quantization="int8")
    except ValueError as error:
        reason = first_line(error).split(" (supported")[0]
        raise ModelError(f"CTranslate2 cannot run {files.name!r}: {reason}") from error
    tokenizer.backend_tokenizer.save(str(Path(destination) / "tokenizer.json"))


def _convert_t5_encoder(files: ModelFiles, adapter: ModelFiles, destination: str) -> None:
    """CTranslate2 has no recipe for T5's encoder alone, but fills one from its recipe for the whole."""
    from ctranslate2 import specs
    from ctranslate2.converters.transformers import T5Loader

    from causal_cola.backends.pretrained import TEXT_ENCODER, load_pretrained

    model, tokenizer = load_pretrained(files, TEXT_ENCODER, adapter=adapter)
    config, loader = model.config, T5Loader()
    encoder = specs.TransformerEncoderSpec(
        config.num_layers,
        config.num_heads,
        activation={"gelu_new": specs.Activation.GELUTanh, "relu": specs.Activation.RELU}[config.dense_act_fn],
        ffn_glu=config.is_gated_act,
        relative_attention_bias=True,
        rms_norm=True,
    )
    loader.set_stack(encoder, model.encoder)
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(loader.get_vocabulary(model, tokenizer))
    spec.config.layer_norm_epsilon = config.layer_norm_epsilon
    spec.validate()
    spec.optimize(quantization="int8")
    Path(destination).mkdir()
    spec.save(destination)


if __name__ == "__main__":
    try:
        if sys.argv[4:]:
            _convert_t5_encoder(find_model(sys.argv[1]), find_model(sys.argv[4]), sys.argv[3])
        else:
            _convert(find_model(sys.argv[1]), sys.argv[2], sys.argv[3])
    except ModelError as refusal:
        sys.exit(str(refusal))
