"""Curves as pictures."""

from pathlib import Path

from causal_cola.experiments.findings import Curves

_WIDE_RANGE = 100
_DASHES = ("--", ":", "-.", (0, (6, 4)), (0, (1, 4)))


def plot(curves: Curves, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, values in curves.lines.items():
        axes.plot(curves.x, [100 * value for value in values], marker="o", markersize=4, label=name)
    for (name, level), dashes in zip(curves.levels.items(), _DASHES, strict=False):
        axes.axhline(100 * level, color="0.4", linestyle=dashes, linewidth=1, label=name)
    axes.set(title=curves.title, xlabel=curves.x_label, ylabel=f"{curves.y_label} on validation (%)")
    if max(curves.x) >= _WIDE_RANGE * min(curves.x):
        axes.set_xscale("log")
    else:
        axes.set_xticks(curves.x)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
