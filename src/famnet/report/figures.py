"""The report's figures, as SVG."""

from base64 import b64encode
from io import BytesIO

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from famnet.methods import METHODS

# Okabe and Ito's palette, which survives colour blindness.
_PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_STYLE = {"svg.hashsalt": "famnet", "axes.spines.top": False, "axes.spines.right": False}


def colour(method: str) -> str:
    return _PALETTE[list(METHODS).index(method) % len(_PALETTE)]


def loss_curves(method: str, curves: list[list[float]]) -> str:
    """A `data:` address of a plot with one line for each fold."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(3.6, 2.4), layout="constrained")
        axes = figure.subplots()
        for curve in curves:
            marker = "." if len(curve) < 30 else None
            axes.plot(
                range(1, len(curve) + 1), curve, color=colour(method), alpha=0.7, marker=marker
            )
        axes.set(
            xlabel="Epoch", ylabel="Cross-entropy", title=METHODS[method].title, ylim=(0, None)
        )
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        figure.savefig(file := BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}"
