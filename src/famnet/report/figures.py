"""Plots as SVG, in one style."""

from collections.abc import Callable
from io import BytesIO

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from famnet.report.blocks import Picture

# Okabe and Ito's palette, which survives colour blindness, and then Paul Tol's muted one.
PALETTE = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#332288",
    "#000000", "#999933", "#aa4499", "#777777", "#44aa99",
]  # fmt: skip
_STYLE = {
    "svg.hashsalt": "famnet",
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,  # a name with two dollar signs stays text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlepad": 10,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.markersize": 4,
}


def picture(
    name: str,
    title: str,
    numbers: pd.DataFrame,
    draw: Callable[[Axes], object],
    height: float = 3.3,
) -> Picture:
    """Make a figure with `draw`, and keep the `numbers` that it shows."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.4, height), layout="constrained")
        axes = figure.subplots()
        axes.set_title(title)
        draw(axes)
        handles, labels = axes.get_legend_handles_labels()
        if labels:
            columns = 3 if max(map(len, labels)) < 18 else 2
            figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        figure.savefig(file := BytesIO(), format="svg", metadata={"Date": None})
    return Picture(name, title, file.getvalue(), numbers)


def logarithmic(axes: Axes, which: str) -> None:
    """Give the x or y axis a log scale with plain labels."""
    axes.set(**{f"{which}scale": "log"})
    axis, (low, high) = getattr(axes, f"{which}axis"), getattr(axes, f"get_{which}lim")()
    getattr(axes, f"set_{which}lim")(low / 1.5, high * 1.5)
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())
