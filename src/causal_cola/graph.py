"""The causes of every event in a story. Like an explanation, it saves and reloads without any model."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator

from causal_cola.errors import InputError, require_extra
from causal_cola.explanation import Explanation, read_stored
from causal_cola.settings import validated

if TYPE_CHECKING:
    import networkx

FORMAT_VERSION = 1


class Edge(NamedTuple):
    cause: int
    effect: int
    score: float
    probability: float | None


class CausalGraph(BaseModel):
    """One explanation for each event after the first or, with a `target`, for it and all that led to it."""

    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    events: list[str]
    target: int | None = None
    method: str
    explanations: list[Explanation]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        targets = [why.target for why in self.explanations]
        is_ordered = bool(targets) and targets == sorted(set(targets)) and self.target in (None, targets[-1])
        if not is_ordered or any(why.events != self.events for why in self.explanations):
            raise ValueError("the explanations do not fit the events")
        return self

    @property
    def edges(self) -> list[Edge]:
        return [
            Edge(candidate.index, why.target, candidate.score, candidate.probability)
            for why in self.explanations
            for candidate in why.ranking
            if candidate.index in why.causes
        ]

    @property
    def outcome(self) -> int:
        """The target, or else the last event."""
        return len(self.events) - 1 if self.target is None else self.target

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for why in self.explanations for warning in why.warnings))

    def chain(self, target: int | None = None) -> list[Edge]:
        """Every edge on a path to `target`, the latest effect first."""
        return list(self._leading_to(self.outcome if target is None else target))

    def _leading_to(self, target: int) -> Iterator[Edge]:
        if target != 0 and target not in (why.target for why in self.explanations):
            raise InputError(f"event {target} (from 0) was not explained in this graph")
        reached = {target}
        for edge in sorted(self.edges, key=lambda edge: -edge.effect):
            if edge.effect in reached:
                reached.add(edge.cause)
                yield edge

    def root_causes(self, target: int | None = None) -> list[int]:
        """The events that led to `target` and have no clear cause of their own."""
        chain = self.chain(target)
        return sorted({edge.cause for edge in chain} - {edge.effect for edge in chain})

    def to_json(self, indent: int | None = None) -> str:
        stored = self.model_dump(mode="json")
        explanations = stored.pop("explanations")
        derived = {"edges": [edge._asdict() for edge in self.edges], "root_causes": self.root_causes()}
        return json.dumps({**stored, **derived, "explanations": explanations}, indent=indent)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return validated(cls, read_stored(text, "graph", FORMAT_VERSION), "graph field")

    def to_mermaid(self) -> str:
        from causal_cola.report.diagrams import as_mermaid

        return as_mermaid(self)

    def to_dot(self) -> str:
        from causal_cola.report.diagrams import as_dot

        return as_dot(self)

    def to_html(self) -> str:
        from causal_cola.report.page import render_graph

        return render_graph(self)

    def to_networkx(self) -> "networkx.DiGraph[int]":
        """Nodes are indices from 0, with their `text`; edges have `score`, and `probability` if there is one."""
        require_extra("networkx", "graph", "to_networkx")
        import networkx

        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_nodes_from((index, {"text": text}) for index, text in enumerate(self.events))
        for cause, effect, score, probability in self.edges:
            graph.add_edge(cause, effect, score=score, **({} if probability is None else {"probability": probability}))
        return graph

    def __str__(self) -> str:
        from causal_cola.report.graph_table import graph_table
        from causal_cola.report.terminal import to_text

        return to_text(graph_table(self))

    def _repr_html_(self) -> str:
        from causal_cola.report.page import in_frame

        return in_frame(self.to_html())
