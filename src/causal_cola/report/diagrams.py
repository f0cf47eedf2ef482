"""A causal graph as Mermaid and DOT. Whatever an event says, it stays a label."""

import re
import textwrap

from causal_cola.graph import CausalGraph
from causal_cola.report.phrases import strength
from causal_cola.report.terminal import visible

_LABEL_WIDTH = 36
# A full stop, a clock time's colon and a figure's signs are spared, to keep the source readable.
_MERMAID_SYNTAX = re.compile(r"(?!\.(?:[ \d]|$)|(?<=\d)(?::(?:\d\d)? |%$)|[+-]\d)(?:[^\w ,?'\x80-\U0010ffff]|_)")


def as_mermaid(graph: CausalGraph) -> str:
    nodes = [f'    e{index + 1}["{"<br>".join(map(_mermaid, _label(graph, index)))}"]' for index in _shown(graph)]
    edges = [f'    e{edge.cause + 1} -->|"{_mermaid(strength(edge))}"| e{edge.effect + 1}' for edge in graph.edges]
    return "\n".join(["flowchart TD", *nodes, *edges]) + "\n"


def as_dot(graph: CausalGraph) -> str:
    labels = {index: r"\n".join(map(_dot, _label(graph, index))) for index in _shown(graph)}
    nodes = [f'  e{index + 1} [label="{label}"];' for index, label in labels.items()]
    edges = [f'  e{edge.cause + 1} -> e{edge.effect + 1} [label="{_dot(strength(edge))}"];' for edge in graph.edges]
    return "\n".join(["digraph causes {", "  node [shape=box, style=rounded];", *nodes, *edges, "}"]) + "\n"


def _shown(graph: CausalGraph) -> list[int]:
    if graph.target is None:
        return list(range(len(graph.events)))
    return sorted({graph.target, *(edge.cause for edge in graph.edges)})


def _label(graph: CausalGraph, index: int) -> list[str]:
    # "1." would open a list, since Mermaid reads labels as Markdown.
    return textwrap.wrap(f"{index + 1}: {visible(graph.events[index])}", _LABEL_WIDTH, break_on_hyphens=False)


def _mermaid(text: str) -> str:
    """Too many characters mean something to Mermaid to list, so all but the harmless become entity codes."""
    return _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", text)


def _dot(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
