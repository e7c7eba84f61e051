"""The motif scan on a CPU, as table look-ups in int16.

For one vector of filters, the unfinished window sums stay in registers: each residue adds a
table row to each of them and completes one window. A filter that is wider than the registers
allow is scanned in parts, which hand their sums on through memory.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils

from famnet.kernels.vectors import (
    INT64,
    LOWEST,
    Vectors,
    aligned_zeros,
    intrinsic,
    pointers,
    registers,
)

STEP = 4  # parts are compiled for the multiples of this width
SEGMENT = 1024  # windows per pass, so that int16 positions cannot wrap
GROUP = 64  # sequences whose results stay in the cache while the filters pass over them


def _widest_part(context: Any) -> int:
    return registers(context)[1] - 4  # the rest hold the best sums and their windows


@intrinsic
def _layout(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, _: Any) -> Any:
        sizes = registers(context)[0], _widest_part(context)
        return context.make_tuple(builder, signature.return_type, [INT64(n) for n in sizes])

    return numba.types.UniTuple(numba.int64, 2)(), emit


def _emit_pass(
    v: Vectors, width: int, rows: Any, codes: Any, windows: Any, carried: Any, finish: Callable
) -> None:
    """Call `finish(window, sum)` for each window. Sums start from `carried`, if given."""
    b = v.builder
    sums = [v.variable(0) for _ in range(width)]

    def feed(position: ir.Value) -> None:
        row = v.row(rows, b.zext(b.load(b.gep(codes, [position])), INT64), width)
        for k in reversed(range(1, width)):
            b.store(b.add(b.load(sums[k - 1]), v.load(row, k)), sums[k])
        b.store(v.load(row), sums[0])

    def complete(window: ir.Value, total: ir.Value) -> None:
        finish(window, total if carried is None else b.add(total, v.load(carried, window)))

    # Short of a whole segment, only padding follows: the sums still in registers are complete.
    overhang = INT64(width - 1)
    at_end = b.and_(
        b.icmp_signed("<", windows, INT64(SEGMENT)), b.icmp_signed(">=", windows, overhang)
    )
    fed = b.select(at_end, b.sub(windows, overhang), windows)
    with cgutils.for_range(b, overhang) as loop:
        feed(loop.index)
    with cgutils.for_range(b, fed) as loop:
        feed(b.add(loop.index, overhang))
        complete(loop.index, b.load(sums[-1]))
    with b.if_then(at_end):
        for k, total in enumerate(reversed(sums[:-1])):
            complete(b.add(fed, INT64(k)), b.load(total))


@intrinsic(prefer_literal=True)
def _scan_part(  # type: ignore[no-untyped-def]
    typing, table, table_at, codes, codes_at, windows, width, ends, work, locate
) -> Any:
    """`ends` says if the part is a filter's first, and its last.

    work[0] and work[1] get the best sums and their windows; the rest carries sums between parts.
    """

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        table, table_at, codes, codes_at, windows, width, ends, work, _ = pointers(
            context, b, signature, arguments
        )
        v, (first, last) = Vectors(context, b), cgutils.unpack_tuple(b, ends)
        rows, codes = b.gep(table, [table_at]), b.gep(codes, [codes_at])
        carried = v.row(work, INT64(2), 1)
        top, top_at, at = v.variable(LOWEST), v.variable(0), v.variable(0)

        def carry(window: ir.Value, total: ir.Value) -> None:
            v.store(total, carried, window)

        def pool(_: ir.Value, total: ir.Value) -> None:
            if locate.literal_value:
                better = b.icmp_signed(">", total, b.load(top))
                b.store(b.select(better, b.load(at), b.load(top_at)), top_at)
                b.store(b.add(b.load(at), v.constant(1)), at)
            b.store(v.larger(total, b.load(top)), top)

        for size in range(STEP, _widest_part(context) + 1, STEP):
            with b.if_then(b.icmp_signed("==", width, INT64(size))), b.if_else(first) as starts:
                for start, source in zip(starts, (None, carried), strict=True):
                    with start, b.if_else(last) as stops:
                        for end, finish in zip(stops, (pool, carry), strict=True):
                            with end:
                                _emit_pass(v, size, rows, codes, windows, source, finish)
        v.store(b.load(top), work, 0)
        v.store(b.load(top_at), work, 1)

    size = numba.int64
    return numba.void(table, size, codes, size, size, size, ends, work, locate), emit


@numba.njit(cache=True)
def _lanes_and_widest_part() -> tuple[int, int]:
    return _layout()


@numba.njit(nogil=True, cache=True)
def _quantise(table: np.ndarray, banks: np.ndarray, parts: np.ndarray, blocks: int) -> tuple:
    """Each filter gets the finest unit at which no window's sum can leave int16."""
    lanes = _layout()[0]
    _, symbols, filters = table.shape
    scores = aligned_zeros(parts[:, 1].sum() * (symbols + 1) * blocks * lanes)
    units = np.ones((len(banks), blocks * lanes), np.float32)
    at = 0
    for bank, (first_row, width, first_part, last_part) in enumerate(banks):
        reach = np.full(filters, 1e-20, np.float32)
        for k in range(width):
            largest = np.zeros(filters, np.float32)
            for symbol in range(symbols):
                row = table[first_row + k, symbol]
                for f in range(filters):
                    largest[f] = max(largest[f], abs(row[f]))
            reach += largest
        units[bank, :filters] = reach / np.float32(32767 - width)
        scale = np.float32(1) / units[bank]
        for block in range(blocks):
            own = slice(block * lanes, min(filters, (block + 1) * lanes))
            own_scale = scale[own]
            for tap, size in parts[first_part : last_part + 1]:
                for symbol in range(symbols):
                    for k in range(min(size, width - tap)):
                        row = table[first_row + tap + k, symbol][own]
                        out = scores[at + (symbol * size + k) * lanes :]
                        for f in range(len(row)):
                            out[f] = np.int16(np.int32(np.rint(row[f] * own_scale[f])))
                at += (symbols + 1) * size * lanes
    return scores, units


@numba.njit(nogil=True, cache=True)
def _pad(codes: np.ndarray, offsets: np.ndarray, gap: int, padding: int) -> np.ndarray:
    """Put `gap` padding codes, whose table rows are zero, after each sequence."""
    padded = np.full(offsets[-1] + gap * len(offsets), padding, np.uint8)
    for i in range(len(offsets) - 1):
        source, target = codes[offsets[i] : offsets[i + 1]], padded[offsets[i] + i * gap :]
        for k in range(len(source)):
            target[k] = min(source[k], padding)
    return padded


@numba.njit(nogil=True, cache=True)
def _scan(filters: tuple, batch: tuple, best: np.ndarray, where: np.ndarray, rows: tuple) -> None:
    scores, units, banks, parts, symbols = filters
    padded, offsets, gap = batch
    lanes, locate = _layout()[0], where.size > 0
    work, tap_size = aligned_zeros((2 + SEGMENT) * lanes), (symbols + 1) * lanes
    for group in range(rows[0], rows[1], GROUP):
        block_at = 0
        for bank in range(len(banks)):
            first, last = banks[bank, 2], banks[bank, 3]
            for f in range(0, best.shape[2], lanes):
                for i in range(group, min(group + GROUP, rows[1])):
                    length = max(1, offsets[i + 1] - offsets[i])
                    for segment in range(0, length, SEGMENT):
                        windows = min(SEGMENT, length - segment)
                        start = offsets[i] + i * gap + segment
                        for p in range(first, last + 1):
                            tap, size = parts[p, 0], parts[p, 1]
                            at, ends = block_at + tap * tap_size, (p == first, p == last)
                            if locate:
                                _scan_part(
                                    scores, at, padded, start + tap, windows, size, ends, work, 1
                                )
                            else:
                                _scan_part(
                                    scores, at, padded, start + tap, windows, size, ends, work, 0
                                )
                        # Unsigned indices spare numba's test for negative ones.
                        for lane in range(np.uint64(min(lanes, best.shape[2] - f))):
                            own = np.uint64(f) + lane
                            score = np.float32(work[lane]) * units[bank, own]
                            if segment == 0 or score > best[i, bank, own]:
                                best[i, bank, own] = score
                                if locate:
                                    where[i, bank, own] = segment + work[np.uint64(lanes) + lane]
                block_at += (parts[last, 0] + parts[last, 1]) * tap_size


@numba.njit(parallel=True, cache=True)
def _scan_shares(
    filters: tuple, batch: tuple, best: np.ndarray, where: np.ndarray, bounds: np.ndarray
) -> None:
    for share in numba.prange(len(bounds) - 1):
        _scan(filters, batch, best, where, (bounds[share], bounds[share + 1]))


@numba.njit(parallel=True, cache=True)
def _table_gradient(
    gradient: np.ndarray, where: np.ndarray, batch: tuple, banks: np.ndarray, out: np.ndarray
) -> None:
    """Only a filter's best window gets a gradient. One thread sums each filter, in one order."""
    padded, offsets, gap = batch
    symbols, count = out.shape[1:]
    for block in numba.prange((count + 15) // 16):
        first, size = block * 16, min(16, count - block * 16)
        for bank in range(len(banks)):
            first_row, width = banks[bank, 0], banks[bank, 1]
            sums = np.zeros((size, width, symbols + 1), np.float32)
            for i in range(len(gradient)):
                for f in range(size):
                    amount = gradient[i, bank, first + f]
                    if amount != 0:
                        start = np.uint64(offsets[i] + i * gap + where[i, bank, first + f])
                        for k in range(np.uint64(width)):
                            sums[f, k, padded[start + k]] += amount
            for k in range(width):
                for symbol in range(symbols):
                    for f in range(size):
                        out[first_row + k, symbol, first + f] = sums[f, k, symbol]


@cache
def _plan(widths: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Banks as (first row, width, first part, last part); parts as (first tap, size)."""
    widest = _lanes_and_widest_part()[1]
    banks, first_row = [], 0
    parts: list[tuple[int, int]] = []
    for width in widths:
        steps = np.array_split(np.arange(0, width, STEP), -(-width // widest))
        banks.append((first_row, width, len(parts), len(parts) + len(steps) - 1))
        parts += [(taps[0], len(taps) * STEP) for taps in steps]
        first_row += width
    return np.array(banks, np.int64), np.array(parts, np.int64)


def _threads() -> int:
    """Make numba follow torch's thread count."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    torch.set_num_threads(threads)  # starting numba's pool resets OpenMP, which torch shares
    return threads


class Filters:
    """A table of scores, rearranged and rounded for scanning."""

    def __init__(self, table: torch.Tensor, widths: tuple[int, ...]) -> None:
        self.shape, self.gap = table.shape, max(widths) + STEP
        self.banks, parts = _plan(widths)
        blocks = -(-self.shape[2] // _lanes_and_widest_part()[0])
        scores, units = _quantise(table.detach().contiguous().numpy(), self.banks, parts, blocks)
        self._arrays = scores, units, self.banks, parts, self.shape[1]

    def _batch(self, codes: torch.Tensor, offsets: torch.Tensor) -> tuple:
        bounds = offsets.numpy()
        if bounds[0] != 0 or bounds[-1] > len(codes) or (np.diff(bounds) < 0).any():
            raise ValueError("offsets must rise from 0 and stay inside codes")
        return _pad(codes.numpy(), bounds, self.gap, self.shape[1]), bounds, self.gap

    def scan(
        self, codes: torch.Tensor, offsets: torch.Tensor, locate: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        batch, count = self._batch(codes, offsets), len(offsets) - 1
        best = torch.empty(count, len(self.banks), self.shape[2])
        where = torch.empty_like(best if locate else best[:0], dtype=torch.int32)
        if torch.get_num_threads() == 1:
            _scan(self._arrays, batch, best.numpy(), where.numpy(), (0, count))
        else:
            cost = batch[1] + np.arange(count + 1) * self.gap
            bounds = np.searchsorted(cost, np.linspace(0, cost[-1], _threads() + 1))
            _scan_shares(self._arrays, batch, best.numpy(), where.numpy(), bounds)
        return best, where

    def gradient(
        self,
        upstream: torch.Tensor,
        where: torch.Tensor,
        codes: torch.Tensor,
        offsets: torch.Tensor,
    ) -> torch.Tensor:
        out, batch = torch.empty(self.shape), self._batch(codes, offsets)
        _threads()
        _table_gradient(upstream.numpy(), where.numpy(), batch, self.banks, out.numpy())
        return out
