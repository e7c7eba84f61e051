"""Sequence logos as small SVG files: each letter's outline is stored once."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath

from famnet.motifs.matrix import Motif
from famnet.report.blocks import Picture
from famnet.sequences.alphabet import RESIDUES

COLUMN = 14
PER_BIT = 13
MARGIN = 16
MOST_BITS = 4.4
SMALLEST = 0.06  # bits; lower letters cannot be seen
# Polar, neutral, basic and acidic; the rest are hydrophobic.
_COLOURS = {"GSTYC": "#009e73", "QN": "#aa4499", "KRH": "#0072b2", "DE": "#d55e00"}


@cache
def _glyph(letter: str) -> str:
    """Stretched to fill a square of 100."""
    path = TextPath((0, 0), letter, 100, FontProperties(family="DejaVu Sans", weight="bold"))
    box, outline = path.get_extents(), []
    for polygon in path.to_polygons():
        x, y = ((np.asarray(polygon) - box.min) / box.size * 100).T
        x = 35 + x * 0.3 if letter == "I" else 3 + x * 0.94
        outline.append(
            "M" + " ".join(f"{a:.0f} {100 - b:.0f}" for a, b in zip(x, y, strict=True)) + "z"
        )
    colour = next((shade for letters, shade in _COLOURS.items() if letter in letters), "#222")
    return f'<path id="{letter}" fill="{colour}" d="{"".join(outline)}"/>'


def logo(name: str, motif: Motif, indent: int = 0, columns: int = 0) -> Picture:
    """It starts `indent` columns in, on a canvas of `columns`, so that stacked logos line up."""
    heights = motif.frequencies * motif.information[:, None]
    base, shapes, used = 3 + MOST_BITS * PER_BIT, [], set()
    for position, bits in enumerate(heights, indent):
        top = base
        for code in (code for code in bits.argsort() if bits[code] >= SMALLEST):
            top -= (height := bits[code] * PER_BIT)
            place = f"{COLUMN / 100} 0 0 {height / 100:.3f} {MARGIN + position * COLUMN} {top:.1f}"
            shapes.append(f'<use href="#{RESIDUES[code]}" transform="matrix({place})"/>')
            used.add(RESIDUES[code])
    ticks = (f'<text x="3" y="{base + 3 - bits * PER_BIT:.0f}">{bits}</text>' for bits in (0, 2, 4))
    left, width = MARGIN + indent * COLUMN, MARGIN + max(columns, indent + len(heights)) * COLUMN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{base + 5:.0f}" '
        f'viewBox="0 0 {width} {base + 5:.0f}" font-size="9" font-family="sans-serif">'
        f"<defs>{''.join(map(_glyph, sorted(used)))}</defs>{''.join(ticks)}"
        f'<path stroke="#999" d="M13 3V{base:.0f}M{left} {base + 1:.0f}h{len(heights) * COLUMN}"/>'
        f"{''.join(shapes)}</svg>"
    )
    numbers = pd.DataFrame(motif.frequencies.round(4), columns=list(RESIDUES))
    numbers.insert(0, "bits", motif.information.round(3))
    numbers.insert(0, "position", range(1, len(heights) + 1))
    return Picture(name, f"Logo of {motif.consensus}", svg.encode(), numbers)
