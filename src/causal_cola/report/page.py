"""An explanation or a graph as one self-contained HTML page."""

import html
import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from causal_cola.explanation import Explanation
from causal_cola.graph import CausalGraph
from causal_cola.report import drawing, phrases, trust
from causal_cola.report.terminal import visible


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("causal_cola.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.globals.update(phrases=phrases, drawing=drawing, trust=trust)
    return environment


def render_page(explanation: Explanation) -> str:
    template = _environment().get_template("explanation.html")
    return template.render(
        why=explanation,
        candidates={candidate.index: candidate for candidate in explanation.candidates},
        is_effect=drawing.scores_are_effects(explanation),
        settings=json.dumps(explanation.settings, indent=2),
    )


def render_graph(graph: CausalGraph) -> str:
    first, template = graph.explanations[0], _environment().get_template("graph.html")
    return template.render(graph=graph, is_effect=drawing.scores_are_effects(first))


def in_frame(page: str) -> str:
    """For a notebook, whose styles and ours must not touch each other."""
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="width:100%;height:40rem;border:0"></iframe>'


def render_frame(explanation: Explanation) -> str:
    return in_frame(render_page(explanation))
