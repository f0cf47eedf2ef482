"""Does the contextual outcome model ignore a rewording of the cause, and mind its opposite?

Run as: python data/paraphrase_check.py [READER]
"""

import sys
from pathlib import Path

import numpy as np

from causal_cola import Reasoner
from causal_cola.evaluation.metrics import bootstrap_weights, interval
from causal_cola.methods.cola import Cola
from causal_cola.reading.datasets import read_examples
from causal_cola.settings import SHIPPED_READER
from causal_cola.training.labelled import read_rewrites

VALID = Path(__file__).parent / "valid"


def main(reader: str = SHIPPED_READER) -> None:
    rewrites, examples = read_rewrites(VALID / "rewrites.jsonl"), read_examples(VALID / "narratives.jsonl")
    method = Reasoner("contextual", settings={"reader.model": reader}).implementation
    assert isinstance(method, Cola)
    drops = []
    for example in examples:
        index = next(index for index in example.causes if example.story.events[index] in rewrites)
        event = example.story.events[index]
        told, *others = method.outcomes(
            example.story, index, [event, rewrites[event].paraphrase, rewrites[event].opposite]
        )
        drops.append([told - other for other in others])
    means = bootstrap_weights(len(drops), seed=0) @ np.array(drops) / len(drops)
    for name, column in zip(("paraphrase", "opposite"), means.T, strict=True):
        low, high = interval(column)
        print(f"{name}: mean effect {column[0]:.3f} ({low:.3f}, {high:.3f}) over {len(drops)} causes")


if __name__ == "__main__":
    main(*sys.argv[1:])
