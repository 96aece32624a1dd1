"""The plot of a comparison."""

from typing import Any

import narwhals as nw
import numpy as np

from .plan import BASELINE

MARKERS = "osD^vP<>X"


def plot_comparison(result: Any, model: str | None = None) -> Any:
    """A matplotlib figure of what `compare` returned: score above, and model size below.

    Each model, or the one named, has a column of panels, in which tables are ordered by their
    score without a step. It needs `pip install featsmith[plot]`.
    """
    from matplotlib import pyplot

    rows = nw.from_native(result, eager_only=True).rows(named=True)
    models = list(dict.fromkeys(row["model"] for row in rows))
    if model is not None and model not in models:
        raise ValueError(f"model must be one of {models}, got {model!r}")
    models = models if model is None else [model]
    steps = list(dict.fromkeys(row["step"] for row in rows))
    width = max(3.2, 1 + 0.3 * len({row["table"] for row in rows}))
    size = (max(6, width * len(models)), 6)
    figure = pyplot.figure(figsize=size, layout="constrained")
    panels = figure.subplots(2, len(models), sharex="col", squeeze=False, height_ratios=(3, 2))
    for name, (above, below) in zip(models, panels.T, strict=True):
        _draw([row for row in rows if row["model"] == name], steps, above, below)
        above.set_title(name, parse_math=False)
    panels[0, 0].set_ylabel("held-out score")
    panels[1, 0].set_ylabel("model size")
    legend = figure.legend(
        panels[1, 0].lines, steps, loc="outside lower center", ncols=3, frameon=False
    )
    for label in legend.get_texts():
        label.set_parse_math(False)
    return figure


def _draw(rows: list[dict[str, Any]], steps: list[str], above: Any, below: Any) -> None:
    cells = {(row["table"], row["step"]): row for row in rows}

    def figures(tables: list[str], step: str, column: str) -> Any:
        return np.array([cells.get((it, step), {}).get(column) for it in tables], dtype=float)

    tables = list(dict.fromkeys(row["table"] for row in rows))
    tables = [tables[at] for at in np.argsort(figures(tables, BASELINE, "score"), kind="stable")]
    for at, step in enumerate(steps):
        places = np.arange(len(tables)) + 0.7 * ((at + 0.5) / len(steps) - 0.5)
        style = {
            "color": "0.45" if step == BASELINE else f"C{at - 1 if at else 9}",
            "marker": MARKERS[at % len(MARKERS)],
            "markersize": 4.5,
            "linestyle": "",
        }
        score, spread = (figures(tables, step, column) for column in ("score", "spread"))
        above.errorbar(places, score, spread, elinewidth=0.7, **style)
        below.plot(places, figures(tables, step, "size"), **style)
    if any((row["size"] or 0) > 0 for row in rows):
        below.set_yscale("log")
    below.set_xticks(range(len(tables)), tables, rotation=60, ha="right", parse_math=False)
    below.set_xlim(-0.6, len(tables) - 0.4)
    for panel in (above, below):
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", color="0.92")
