"""What the API takes and gives. Unknown fields are refused, so no request can name a model, path or server."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from causal_cola.explanation import Explanation
from causal_cola.progress import Progress
from causal_cola.reading.text import SplitMode

MAX_WHAT_IFS = 10


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Text(_Request):
    story: str | list[str] = Field(description="A text to split, or a list of events.")
    split: SplitMode = "auto"


class Alternative(_Request):
    index: int = Field(description="The event to replace, from 0.")
    text: str


class Question(Text):
    target: int | None = Field(default=None, description="The event to explain, from 0. By default the last.")
    top_k: int | None = Field(default=None, description="Name exactly this many causes.")
    check: bool = Field(default=False, description="Rerun in other ways, and say whether the answer holds.")
    what_ifs: list[Alternative] = Field(default=[], max_length=MAX_WHAT_IFS)


class Events(BaseModel):
    events: list[str]


class Status(BaseModel):
    id: str
    state: Literal["waiting", "running", "done", "failed"]
    ahead: int = Field(description="Stories before this one in the queue.")
    progress: Progress | None = None
    result: Explanation | None = None
    error: str | None = None


class Problem(BaseModel):
    detail: str
