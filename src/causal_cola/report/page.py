"""An explanation as one self-contained HTML page."""

import html
import json

from jinja2 import Environment, PackageLoader, StrictUndefined

from causal_cola.explanation import Explanation
from causal_cola.report import phrases


def render_page(explanation: Explanation) -> str:
    environment = Environment(
        loader=PackageLoader("causal_cola.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("explanation.html").render(
        why=explanation,
        phrases=phrases,
        candidates={candidate.index: candidate for candidate in explanation.candidates},
        settings=json.dumps(explanation.settings, indent=2),
    )


def render_frame(explanation: Explanation) -> str:
    """For a notebook, whose styles and ours must not touch each other."""
    page = html.escape(render_page(explanation))
    return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'
