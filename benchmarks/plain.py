"""The paper's procedure with no tuning: transformers, float32, and the whole head at every token.

Prints JSON for `speed.py`. gpt2 stands in for GPT-J, which is 49 times its size, and for Polyjuice, which is its size.
"""

import json
import sys
import time
from pathlib import Path

import torch
import transformers

SAMPLES = 50


def sampling_seconds(prompt: str, tokens: int, temperature: float) -> float:
    model = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
    tokenizer = transformers.AutoTokenizer.from_pretrained("openai-community/gpt2")
    options = {"max_new_tokens": tokens, "temperature": temperature, "num_return_sequences": SAMPLES}
    model(**tokenizer(prompt, return_tensors="pt"))  # the first call loads the weights
    started = time.perf_counter()
    model.generate(**tokenizer(prompt, return_tensors="pt"), do_sample=True, **options)
    return time.perf_counter() - started


def scoring(name: str, prompts: list[str], size: int) -> tuple[float, list[float]]:
    """Seconds a pass, and each prompt's chance of "before"."""
    model = transformers.AutoModelForMaskedLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    [before] = tokenizer.encode(" before", add_special_tokens=False)

    def chances(batch: list[str]) -> list[float]:
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        return model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id].softmax(-1)[:, before].tolist()

    chances(prompts[:size])  # the first call loads the weights
    started = time.perf_counter()
    found = [chance for start in range(0, len(prompts), size) for chance in chances(prompts[start : start + size])]
    return (time.perf_counter() - started) / len(prompts), found


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    job = json.loads(Path(sys.argv[1]).read_text())
    with torch.inference_mode():
        covariates = sampling_seconds(f"{job['event']} Before that,", 15, 0.9)
        interventions = sampling_seconds(job["perturb"], 40, 1.0)
        a_pass, before = scoring(job["model"], job["prompts"], job["batch"])
    print(json.dumps({"covariates": covariates, "interventions": interventions, "pass": a_pass, "before": before}))
