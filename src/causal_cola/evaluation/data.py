"""A labelled data set, by name or path, with its split."""

from dataclasses import dataclass
from pathlib import Path

from causal_cola.evaluation.copes import fetch_copes
from causal_cola.reading.datasets import Example, read_examples, read_split


@dataclass(frozen=True)
class Data:
    """`parts` holds "valid" and "test", or nothing where there is no split."""

    name: str
    examples: list[Example]
    parts: dict[str, list[Example]]


def load_data(data: str | Path, split: str | Path | None = None) -> Data:
    path, name = Path(data), Path(data).name
    if str(data).lower() == "copes" and not path.is_file():
        path, own_split = fetch_copes()
        split, name = split or own_split, "COPES"
    examples = read_examples(path)
    return Data(name, examples, read_split(split, examples) if split else {})
