"""The motif scan on a GPU, in Triton.

In a flat one-hot array a window is one contiguous run of width * symbols values. So the scan is
a matrix product whose rows overlap in memory: it runs on tensor cores, stops at each sequence's
real length, and keeps only the best score and its position.
"""

from functools import cache
from itertools import accumulate

import torch
import triton
import triton.language as tl

# The matrix product's tile, with up to 256 filters.
POSITIONS = 128
DEPTH = 32
STAGES = 4


@triton.jit
def _scan(  # type: ignore[no-untyped-def]
    hot, offsets, table, banks, best, where,
    BANKS: tl.constexpr, FILTERS: tl.constexpr, STRIDE: tl.constexpr, SYMBOLS: tl.constexpr,
    F: tl.constexpr, P: tl.constexpr, K: tl.constexpr,
):  # fmt: skip
    i = tl.program_id(0).to(tl.int64)
    bank = BANKS - 1 - tl.program_id(2)  # the slowest, widest banks start first
    start = tl.load(offsets + i)
    length = (tl.load(offsets + i + 1) - start).to(tl.int32)
    depth = tl.load(banks + 2 * bank + 1) * SYMBOLS
    table += tl.load(banks + 2 * bank) * SYMBOLS * STRIDE
    hot += start * SYMBOLS
    p, k, f = tl.arange(0, P), tl.arange(0, K), tl.program_id(1) * F + tl.arange(0, F)
    top, top_at = tl.full([F], -1e30, tl.float32), tl.zeros([F], tl.int32)
    for first in range(0, tl.maximum(length, 1), P):
        scores = tl.zeros([F, P], tl.float32)
        for d in range(0, depth, K):
            inside = (d + k) < depth
            filters = tl.load(table + f[:, None] + (d + k)[None, :] * STRIDE, inside[None, :], 0.0)
            place = (first + p)[None, :] * SYMBOLS + (d + k)[:, None]
            windows = tl.load(hot + place, place < length * SYMBOLS, 0.0)
            scores = tl.dot(filters, windows, scores)
        scores = tl.where((first + p)[None, :] < tl.maximum(length, 1), scores, -1e30)
        # The position rides in the score's lowest bits, so one max finds both.
        tagged = (scores.to(tl.int32, bitcast=True) & -P) | p[None, :]
        winner = tl.max(tagged.to(tl.float32, bitcast=True), 1).to(tl.int32, bitcast=True)
        score = (winner & -P).to(tl.float32, bitcast=True)
        top_at = tl.where(score > top, first + (winner & (P - 1)), top_at)
        top = tl.maximum(top, score)
    out = (i * BANKS + bank) * FILTERS + f
    tl.store(best + out, top, f < FILTERS)
    tl.store(where + out, top_at, f < FILTERS)


@triton.jit
def _table_gradient(  # type: ignore[no-untyped-def]
    codes, offsets, upstream, where, taps, out, count,
    BANKS: tl.constexpr, FILTERS: tl.constexpr, SYMBOLS: tl.constexpr,
    F: tl.constexpr, S: tl.constexpr, N: tl.constexpr,
):  # fmt: skip
    """One table row for F filters. There are no atomics: the same input gives the same bits."""
    row, f, s = tl.program_id(0), tl.program_id(1) * F + tl.arange(0, F), tl.arange(0, S)
    bank, tap = tl.load(taps + 2 * row), tl.load(taps + 2 * row + 1)
    total = tl.zeros([S, F], tl.float32)
    for first in range(0, count, N):
        for n in tl.static_range(N):  # unrolled, so that the loads overlap
            i = tl.minimum(first + n, count - 1)
            cell = (i * BANKS + bank) * FILTERS + f
            real = f < tl.where(first + n < count, FILTERS, 0)
            place = tl.load(offsets + i) + tl.load(where + cell, real, 0) + tap
            code = tl.load(codes + place, real & (place < tl.load(offsets + i + 1)), S)
            amount = tl.load(upstream + cell, real, 0.0)
            total += tl.where(code[None, :].to(tl.int32) == s[:, None], amount[None, :], 0.0)
    inside = (s < SYMBOLS)[:, None] & (f < FILTERS)[None, :]
    tl.store(out + (row * SYMBOLS + s[:, None]) * FILTERS + f[None, :], total, inside)


@cache
def _plan(widths: tuple[int, ...], symbols: int, device: torch.device) -> tuple[torch.Tensor, ...]:
    """Banks as (first row, width), rows as (bank, tap), and each code's one-hot vector."""
    banks = list(zip(accumulate(widths, initial=0), widths, strict=False))
    taps = [(bank, tap) for bank, width in enumerate(widths) for tap in range(width)]
    return (
        torch.tensor(banks, dtype=torch.int32, device=device),
        torch.tensor(taps, dtype=torch.int32, device=device),
        torch.arange(symbols, dtype=torch.uint8, device=device),
    )


class Scanner:
    """A table of scores in float16, padded to whole tiles."""

    def __init__(self, table: torch.Tensor, widths: tuple[int, ...]) -> None:
        self.shape = table.shape
        self.banks, self.taps, self.symbols = _plan(widths, self.shape[1], table.device)
        self.tile = min(256, max(64, triton.next_power_of_2(self.shape[2])))
        self.table = torch.nn.functional.pad(table.detach().half(), (0, -self.shape[2] % self.tile))
        self.table = self.table.contiguous()

    def scan(
        self, codes: torch.Tensor, offsets: torch.Tensor, locate: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each filter's best score in each sequence, and its window."""
        count, (_, symbols, filters) = len(offsets) - 1, self.shape
        hot = self.table.new_empty(len(codes), symbols)
        torch.eq(codes[:, None], self.symbols, out=hot)
        best = hot.new_empty(count, len(self.banks), filters, dtype=torch.float32)
        where = torch.empty_like(best, dtype=torch.int32)
        stride = self.table.shape[2]
        _scan[count, stride // self.tile, len(self.banks)](
            hot, offsets, self.table, self.banks, best, where,
            len(self.banks), filters, stride, symbols, self.tile, POSITIONS, DEPTH,
            num_warps=8 if self.tile > 64 else 4, num_stages=STAGES,
        )  # fmt: skip
        return best, where

    def gradient(
        self,
        upstream: torch.Tensor,
        where: torch.Tensor,
        codes: torch.Tensor,
        offsets: torch.Tensor,
    ) -> torch.Tensor:
        """The table's gradient, given the windows that `scan` located."""
        rows, symbols, filters = self.shape
        out = upstream.new_empty(self.shape)
        _table_gradient[rows, triton.cdiv(filters, 32)](
            codes, offsets, upstream, where, self.taps, out, len(upstream),
            len(self.banks), filters, symbols, 32, triton.next_power_of_2(symbols), 10,
            num_warps=1,
        )  # fmt: skip
        return out
