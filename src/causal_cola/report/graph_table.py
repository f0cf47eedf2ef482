"""A causal graph in a terminal: each event's causes, then the chain behind the outcome."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from causal_cola.graph import CausalGraph
from causal_cola.report.phrases import CAVEAT, root_causes, strength
from causal_cola.report.terminal import plain


def graph_table(graph: CausalGraph) -> RenderableType:
    return Group(*_parts(graph))


def _parts(graph: CausalGraph) -> Iterator[RenderableType]:
    if graph.target is None:
        yield _causes(graph)
        yield ""
    yield plain(f"Why event {graph.outcome + 1}? {graph.events[graph.outcome]}", "bold")
    steps = Table.grid(padding=(0, 2))
    for _ in range(2):
        steps.add_column(no_wrap=True, justify="right")
    steps.add_column(overflow="fold")
    for edge in graph.chain():
        steps.add_row(
            f"  {edge.effect + 1} because of {edge.cause + 1}", strength(edge), plain(graph.events[edge.cause])
        )
    yield steps
    yield plain(root_causes(graph))
    yield ""
    yield plain(f"Method: {graph.method}. {CAVEAT}", "dim")


def _causes(graph: CausalGraph) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("Event", justify="right", no_wrap=True)
    table.add_column("What happened", overflow="fold")
    table.add_column("Caused by", min_width=9)
    edges = graph.edges
    for index, text in enumerate(graph.events):
        causes = [f"{edge.cause + 1}\N{NO-BREAK SPACE}({strength(edge)})" for edge in edges if edge.effect == index]
        table.add_row(str(index + 1), plain(text), plain(", ".join(causes) or "-", "green" if causes else "dim"))
    return table
