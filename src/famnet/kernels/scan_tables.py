"""A table of filters, rounded and rearranged for the CPU's scan."""

from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np

from famnet.kernels.compiling import intrinsic, kernel
from famnet.kernels.simd import INT64, aligned_zeros, int16_lanes, registers

STEP = 4  # parts are compiled for the multiples of this width
MOST_COST = 255
COARSEST = 0.04  # the mean rounding error that bytes may have, where scores have a spread of 1


class QuantisedTable(NamedTuple):
    """A window's score is `origins + units *` its sum. Both are [bank, filter]."""

    steps: np.ndarray
    units: np.ndarray
    origins: np.ndarray
    banks: np.ndarray
    parts: np.ndarray
    symbols: int


def widest_part(context: Any) -> int:
    """How many taps fit in the registers."""
    return registers(context)[1] - 4  # the rest hold the best sums and their windows


@intrinsic
def _widest(_: Any) -> Any:
    return numba.int64(), lambda context, *_: INT64(widest_part(context))


@kernel
def _widest_here() -> int:
    return _widest()


@cache
def _plan(widths: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Banks as (first row, width, first part, last part); parts as (first tap, size)."""
    widest = _widest_here()
    banks, first_row = [], 0
    parts: list[tuple[int, int]] = []
    for width in widths:
        steps = np.array_split(np.arange(0, width, STEP), -(-width // widest))
        banks.append((first_row, width, len(parts), len(parts) + len(steps) - 1))
        parts += [(taps[0], len(taps) * STEP) for taps in steps]
        first_row += width
    return np.array(banks, np.int64), np.array(parts, np.int64)


@kernel
def _arranged(
    table: np.ndarray, units: np.ndarray, plan: tuple, symbols: int, dtype: Any
) -> np.ndarray:
    """As [bank, block of filters, part, symbol, tap, lane]. The last symbol is for padding."""
    (banks, parts), filters = plan, table.shape[2]
    lanes = 2 * int16_lanes() // np.empty(0, dtype).itemsize
    blocks = -(-filters // lanes)
    steps = aligned_zeros(parts[:, 1].sum() * (symbols + 1) * blocks * int16_lanes()).view(dtype)
    at = 0
    for bank, (first_row, width, first_part, last_part) in enumerate(banks):
        scale = np.float32(1) / units[bank]
        for block in range(blocks):
            in_block = slice(block * lanes, min(filters, (block + 1) * lanes))
            block_scale = scale[in_block]
            for tap, size in parts[first_part : last_part + 1]:
                for symbol in range(table.shape[1]):
                    for k in range(min(size, width - tap)):
                        row = table[first_row + tap + k, symbol][in_block]
                        out = steps[at + (symbol * size + k) * lanes :]
                        for f in range(len(row)):
                            out[f] = np.int32(np.rint(row[f] * block_scale[f]))
                at += (symbols + 1) * size * lanes
    return steps


@kernel
def _finest_units(table: np.ndarray, banks: np.ndarray) -> np.ndarray:
    _, symbols, filters = table.shape
    units = np.empty((len(banks), filters), np.float32)
    for bank, (first_row, width, _, _) in enumerate(banks):
        reach = np.full(filters, 1e-20, np.float32)
        for k in range(width):
            largest = np.zeros(filters, np.float32)
            for symbol in range(symbols):
                row = table[first_row + k, symbol]
                for f in range(filters):
                    largest[f] = max(largest[f], abs(row[f]))
            reach += largest
        units[bank] = reach / np.float32(32767 - width)
    return units


def in_int16(table: np.ndarray, widths: tuple[int, ...]) -> QuantisedTable:
    """Each filter gets the finest unit at which no window's sum can overflow."""
    plan, symbols = _plan(widths), table.shape[1]
    units = _finest_units(table, plan[0])
    steps = _arranged(table, units, plan, symbols, np.dtype(np.int16))
    return QuantisedTable(steps, units, np.zeros_like(units), *plan, symbols)


def in_bytes(
    table: np.ndarray, widths: tuple[int, ...], floors: np.ndarray
) -> QuantisedTable | None:
    """Twice as quick to scan, for scores that count only above `floors`; None if too coarse.

    A step is a cost, counted down from the best window there could be. Costs only add up, so
    a sum can saturate at the floor, and all 255 steps go to the scores that count.
    """
    plan, symbols = _plan(widths), table.shape[1]
    padded = np.pad(table, ((0, 0), (0, 1), (0, 0)))
    best = padded.max(1)
    origins = np.add.reduceat(best, plan[0][:, 0])
    units = np.maximum(origins - floors, 1e-6) / MOST_COST
    if (units.mean(1) * np.sqrt(np.array(widths) / 12)).mean() > COARSEST:
        return None
    costs = np.minimum(best[:, None] - padded, MOST_COST * units.repeat(widths, 0)[:, None])
    steps = _arranged(costs, units, plan, symbols, np.dtype(np.uint8))
    return QuantisedTable(steps, -units, origins, *plan, symbols)
