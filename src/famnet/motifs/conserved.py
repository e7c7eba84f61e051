"""The conserved blocks of an alignment: motifs that owe nothing to a network."""

import numpy as np

from famnet.motifs.matrix import Motif
from famnet.sequences.packed import Packed

# The limits that the DeepFam paper gives to MEME.
NARROWEST = 8
WIDEST = 36
MOST = 30
FILLED = 0.5  # emptier columns are insertions


def conserved_blocks(rows: list[str]) -> list[Motif]:
    """Stretches whose columns most exceed the median information, best first, none overlapping."""
    codes = Packed.of(rows).codes.reshape(len(rows), -1)
    filled = np.mean([np.frombuffer(row.encode(), np.uint8) != ord("-") for row in rows], 0)
    codes = codes[:, filled >= FILLED]
    if codes.shape[1] < NARROWEST:
        return []
    information = Motif.of("", codes).information
    gains, blocks = information - np.median(information) + 1e-6, list[Motif]()
    while len(blocks) < MOST:
        widths = range(NARROWEST, min(WIDEST, len(gains)) + 1)
        sums = {w: np.lib.stride_tricks.sliding_window_view(gains, w).sum(1) for w in widths}
        width = max(sums, key=lambda w: sums[w].max())
        start = sums[width].argmax()
        if sums[width][start] <= 0:
            break
        blocks.append(Motif.of(f"block_{len(blocks) + 1}", codes[:, start : start + width]))
        gains[start : start + width] = -np.inf
    return blocks
