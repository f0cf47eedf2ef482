"""Tables of text, written for a terminal, Markdown or LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from causal_cola.report.terminal import plain, visible

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\, these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "ε": r"$\epsilon$",
}


@dataclass(frozen=True)
class Sheet:
    """The first row is the header. The first column holds names, and the others figures."""

    title: str
    rows: Sequence[Sequence[str]]


def for_terminal(sheets: Sequence[Sheet], notes: Sequence[str]) -> RenderableType:
    parts: list[RenderableType] = []
    for sheet in sheets:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for number, heading in enumerate(sheet.rows[0]):
            table.add_column(plain(heading), justify="right" if number else "left", overflow="fold")
        for row in sheet.rows[1:]:
            table.add_row(*map(plain, row))
        parts += [plain(sheet.title, "bold"), table, ""]
    return Group(*parts, *(plain(note, "dim") for note in notes))


def as_markdown(sheets: Sequence[Sheet], notes: Sequence[str]) -> str:
    blocks = []
    for sheet in sheets:
        header, *rows = ([_markdown(cell) for cell in row] for row in sheet.rows)
        lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
        blocks += [f"**{_markdown(sheet.title)}**", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join([*blocks, *map(_markdown, notes)]) + "\n"


def as_latex(sheets: Sequence[Sheet], notes: Sequence[str]) -> str:
    lines = [r"% Needs \usepackage{booktabs}", *(f"% {_one_line(note)}" for note in notes)]
    for sheet in sheets:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in sheet.rows)
        lines += [
            r"\begin{table}",
            r"\centering\footnotesize",
            rf"\begin{{tabular}}{{l{'r' * (len(sheet.rows[0]) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{_latex(sheet.title)}}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_|<>&~$\[]", r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))
