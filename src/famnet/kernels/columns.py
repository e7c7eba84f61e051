"""The form in which every profile kernel reads a profile: 32 int16 scores for each column.

A column has the log odds of each residue code, then the log probabilities of its transitions.
"""

from typing import Any

import numpy as np

from famnet.kernels.compiling import inline

UNIT = 255  # steps per bit; an odd multiple of BYTE_UNIT, so that rounding twice changes nothing
BYTE_UNIT = 3  # steps per bit in the byte kernels, as in HMMER's first filter
LOWEST_BYTE = -128
SLOTS = 32
SEGMENT = 32  # residues in the stretch of a protein that a seed points to
STOP = 24  # the code after the 24 letters; no column emits it
SYMBOLS = 25
MM, MI, MD, IM, II, DM, DD = range(SYMBOLS, SLOTS)  # HMMER's order


@inline
def as_byte(score: Any) -> np.int8:
    """A score rounded to the byte kernels' unit."""
    rounded = np.int32(np.rint(np.float32(score) * np.float32(BYTE_UNIT / UNIT)))
    return np.int8(min(max(rounded, np.int32(LOWEST_BYTE)), np.int32(127)))


@inline
def entry_bits(columns: Any) -> Any:
    """The log probability that a hit has one given first and last column."""
    return np.log2(2 / (columns * (columns + 1.0)))


@inline
def flank_bits(length: Any) -> Any:
    """What HMMER's filters add to a single hit's score, for a protein of this length.

    That is entering and leaving the hit, the flanks' loops (-3 nats), and the null model.
    """
    null = length * np.log2(length / (length + 1.0)) - np.log2(length + 1.0)
    return 2 * np.log2(3 / (length + 3.0)) - 1 - 3 / np.log(2) - null
