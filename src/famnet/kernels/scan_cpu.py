"""The motif scan on a CPU, as table look-ups in int16, or in bytes.

For one vector of filters, the unfinished window sums stay in registers: each residue adds a
table row to each of them and completes one window. A filter that is wider than the registers
allow is scanned in parts, which hand their sums on through memory.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir

from famnet.kernels.compiling import cgutils, intrinsic, kernel
from famnet.kernels.scan_tables import MOST_COST, STEP, in_bytes, in_int16, widest_part
from famnet.kernels.simd import INT64, Vectors, aligned_zeros, int16_lanes, pointers

SEGMENT = 1024  # windows per pass, so that int16 positions cannot wrap
_POOL_LOCK = Lock()
GROUP = 64  # sequences whose results stay in the cache while the filters pass over them


def _emit_pass(
    v: Vectors, width: int, rows: Any, codes: Any, windows: Any, carried: Any, finish: Callable
) -> None:
    """Call `finish(window, sum)` for each window. Sums start from `carried`, if given."""
    b, costs = v.builder, v.bits == 8
    add = v.saturated_cost if costs else b.add
    sums = [v.variable(0) for _ in range(width)]

    def feed(position: ir.Value) -> None:
        row = v.row(rows, b.zext(b.load(b.gep(codes, [position])), INT64), width)
        for k in reversed(range(1, width)):
            b.store(add(b.load(sums[k - 1]), v.load(row, k)), sums[k])
        b.store(v.load(row), sums[0])

    def complete(window: ir.Value, total: ir.Value) -> None:
        finish(window, total if carried is None else add(total, v.load(carried, window)))

    # Short of a whole segment, only padding follows: the sums still in registers are complete,
    # unless they are costs, which padding has too.
    overhang = INT64(width - 1)
    at_end = b.and_(
        b.icmp_signed("<", windows, INT64(SEGMENT)), b.icmp_signed(">=", windows, overhang)
    )
    at_end = cgutils.false_bit if costs else at_end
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
        v = Vectors(context, b, signature.args[0].dtype.bitwidth)
        costs, (first, last) = v.bits == 8, cgutils.unpack_tuple(b, ends)
        if costs and locate.literal_value:
            return
        rows, codes = b.gep(table, [table_at]), b.gep(codes, [codes_at])
        carried = v.row(work, INT64(2), 1)
        top, top_at, at = v.variable(MOST_COST if costs else v.lowest), v.variable(0), v.variable(0)

        def carry(window: ir.Value, total: ir.Value) -> None:
            v.store(total, carried, window)

        def pool(_: ir.Value, total: ir.Value) -> None:
            if locate.literal_value:
                better = b.icmp_signed(">", total, b.load(top))
                b.store(b.select(better, b.load(at), b.load(top_at)), top_at)
                b.store(b.add(b.load(at), v.constant(1)), at)
            b.store((v.cheaper if costs else v.larger)(total, b.load(top)), top)

        for size in range(STEP, widest_part(context) + 1, STEP):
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


@kernel
def _pad(codes: np.ndarray, offsets: np.ndarray, gap: int, padding: int) -> np.ndarray:
    """Put `gap` padding codes, which score zero, after each sequence."""
    padded = np.full(offsets[-1] + gap * len(offsets), padding, np.uint8)
    for i in range(len(offsets) - 1):
        source, target = codes[offsets[i] : offsets[i + 1]], padded[offsets[i] + i * gap :]
        for k in range(len(source)):
            target[k] = min(source[k], padding)
    return padded


@kernel
def _scan(filters: tuple, batch: tuple, best: np.ndarray, where: np.ndarray, rows: tuple) -> None:
    scores, units, origins, banks, parts, symbols = filters
    padded, offsets, gap = batch
    lanes, locate = 2 * int16_lanes() // scores.itemsize, where.size > 0
    work = aligned_zeros((2 + SEGMENT) * int16_lanes()).view(scores.dtype)
    tap_size = (symbols + 1) * lanes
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
                            number = np.uint64(f) + lane
                            score = (
                                np.float32(work[lane]) * units[bank, number] + origins[bank, number]
                            )
                            if segment == 0 or score > best[i, bank, number]:
                                best[i, bank, number] = score
                                if locate:
                                    where[i, bank, number] = segment + work[np.uint64(lanes) + lane]
                block_at += (parts[last, 0] + parts[last, 1]) * tap_size


@kernel(parallel=True)
def _scan_shares(
    filters: tuple, batch: tuple, best: np.ndarray, where: np.ndarray, bounds: np.ndarray
) -> None:
    for share in numba.prange(len(bounds) - 1):
        _scan(filters, batch, best, where, (bounds[share], bounds[share + 1]))


@kernel(parallel=True)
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


@contextmanager
def _numba_pool() -> Iterator[int]:
    """Give numba as many threads as torch has. Its `workqueue` layer aborts on a second caller."""
    with _POOL_LOCK:
        threads = torch.get_num_threads()
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
        torch.set_num_threads(threads)  # starting numba's pool resets OpenMP, which torch shares
        yield threads


class Scanner:
    """With `floors`, a score below its floor may be given as any that is, and none is located."""

    def __init__(
        self, table: torch.Tensor, widths: tuple[int, ...], floors: torch.Tensor | None = None
    ) -> None:
        self.shape, self.gap = table.shape, max(widths) + STEP
        values = table.detach().contiguous().numpy()
        quick = None if floors is None else in_bytes(values, widths, floors.numpy())
        self._table = quick or in_int16(values, widths)

    def _batch(self, codes: torch.Tensor, offsets: torch.Tensor) -> tuple:
        bounds = offsets.numpy()
        if bounds[0] != 0 or bounds[-1] > len(codes) or (np.diff(bounds) < 0).any():
            raise ValueError("offsets must rise from 0 and stay inside codes")
        return _pad(codes.numpy(), bounds, self.gap, self.shape[1]), bounds, self.gap

    def scan(
        self, codes: torch.Tensor, offsets: torch.Tensor, locate: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each filter's best score in each sequence and, with `locate`, its window."""
        if locate and self._table.steps.itemsize == 1:
            raise ValueError("a scan with floors cannot locate")
        batch, count = self._batch(codes, offsets), len(offsets) - 1
        best = torch.empty(count, len(self._table.banks), self.shape[2])
        where = torch.empty_like(best if locate else best[:0], dtype=torch.int32)
        if torch.get_num_threads() == 1:
            _scan(tuple(self._table), batch, best.numpy(), where.numpy(), (0, count))
        else:
            cost = batch[1] + np.arange(count + 1) * self.gap
            with _numba_pool() as threads:
                bounds = np.searchsorted(cost, np.linspace(0, cost[-1], threads + 1))
                _scan_shares(tuple(self._table), batch, best.numpy(), where.numpy(), bounds)
        return best, where

    def gradient(
        self,
        upstream: torch.Tensor,
        where: torch.Tensor,
        codes: torch.Tensor,
        offsets: torch.Tensor,
    ) -> torch.Tensor:
        """The table's gradient, given the windows that `scan` located."""
        out, batch = torch.empty(self.shape), self._batch(codes, offsets)
        with _numba_pool():
            _table_gradient(upstream.numpy(), where.numpy(), batch, self._table.banks, out.numpy())
        return out
