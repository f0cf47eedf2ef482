"""Turning rows of stories into rows of results. A bad story becomes an error record."""

from dataclasses import dataclass
from typing import Any

from causal_cola.errors import InputError
from causal_cola.explanation import FORMAT_VERSION, Explanation
from causal_cola.reading.records import Record
from causal_cola.reading.stories import story_id, story_of
from causal_cola.reading.text import SplitMode
from causal_cola.reasoner import Reasoner

_STORIES_AT_ONCE = 64

Row = dict[str, Any]


@dataclass(frozen=True)
class Answerer:
    reasoner: Reasoner
    top_k: int | None
    split: SplitMode

    @property
    def group_size(self) -> int:
        return _STORIES_AT_ONCE if self.reasoner.reads_in_batches else 1

    def __call__(self, records: list[Record]) -> list[Row]:
        try:
            explanations = self._explain(records)
        except InputError as error:
            if len(records) > 1:  # halving finds the bad story, and keeps the others in batches
                return self(records[: len(records) // 2]) + self(records[len(records) // 2 :])
            (record,) = records
            message = str(error).removeprefix(f"{record.source}, ")
            return [{"version": FORMAT_VERSION, "id": story_id(record), "line": record.line, "error": message}]
        return [
            explanation.model_copy(update={"id": story_id(record)}).model_dump(mode="json")
            for record, explanation in zip(records, explanations, strict=True)
        ]

    def _explain(self, records: list[Record]) -> list[Explanation]:
        stories = [story_of(record, self.split) for record in records]
        try:
            return self.reasoner.explain_many(stories, self.top_k)
        except InputError as error:
            raise records[0].error(error) from error
