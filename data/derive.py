"""Writes the validation sets that are derived from others: python data/derive.py ROCSTORIES.jsonl NEW_FOLDER."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from causal_cola.reading.records import read_records
from causal_cola.training.labelled import MAIN_CAUSE, rated_targets, read_texts

HERE = Path(__file__).parent
COMMON = "the a an and to of in on his her he she was had for with that at is it my i we they their our by has but"
COMMON_WORDS = frozenset(f"{COMMON} never all from up out".split())
SIMILAR = 0.2

Row = dict[str, Any]


def any_target(rocstories: str) -> Iterator[Row]:
    """Each held-out target that has a main cause and a choice of candidates."""
    texts = read_texts([rocstories])
    for record in read_records(HERE / "valid" / "ratings.jsonl"):
        for story, ratings in rated_targets(record, texts):
            causes = [index for index, rating in enumerate(ratings) if rating == MAIN_CAUSE]
            if 0 < len(causes) < story.target:
                yield {"story": story.events, "cause_idx": causes, "res_idx": story.target}


def unfamiliar(name: str) -> list[Row]:
    """The stories that resemble no training story. One model wrote both sets, and it repeats its ideas."""
    trained = [stems(row) for path in (HERE / "train").glob("*.jsonl") for row in rows(path) if "story" in row]

    def is_familiar(row: Row) -> bool:
        own = stems(row)
        return any(len(own & other) >= SIMILAR * len(own | other) for other in trained)

    stories = rows(HERE / "valid" / name)
    familiar = {row.get("twin", number) for number, row in enumerate(stories) if is_familiar(row)}
    return [row for number, row in enumerate(stories) if row.get("twin", number) not in familiar]


def stems(row: Row) -> set[str]:
    return {word[:5] for word in re.findall("[a-z]+", " ".join(row["story"]).lower()) if word not in COMMON_WORDS}


def rows(path: Path) -> list[Row]:
    return [record.fields for record in read_records(path)]


def write(path: Path, found: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in found))


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir()
    write(folder / "any-target.jsonl", any_target(sys.argv[1]))
    for own in ("twins.jsonl", "narratives.jsonl"):
        write(folder / f"unfamiliar-{own}", unfamiliar(own))
