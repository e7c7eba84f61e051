"""Explicit vectors for numba, whose own vectoriser does not keep sums in registers."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

import numba
import numpy as np
from llvmlite import ir

from famnet.kernels.compiling import cgutils, cpu_features, inline, intrinsic, kernel

LOWEST = -32768
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)


def registers(context: Any) -> tuple[int, int]:
    """The int16 lanes in one vector register of the CPU being compiled for, and their count."""
    triple, features = cpu_features(context)
    if "+avx512bw" in features:
        return 32, 32
    if "+avx2" in features:
        return 16, 16
    return 8, 16 if triple.startswith("x86") else 32


@kernel
def aligned_zeros(size: int) -> np.ndarray:
    """Start on a cache line: a load that straddles two costs double."""
    spare = np.zeros(size + 32, np.int16)
    skip = -np.int64(spare.ctypes.data) % 64 // 2
    return spare[skip : skip + size]


@inline
def aligned_array(size: Any, dtype: Any) -> np.ndarray:
    """`aligned_zeros` for any type."""
    return aligned_zeros((size * np.empty(0, dtype).itemsize + 3) // 4 * 2).view(dtype)[:size]


@intrinsic
def int16_lanes(_: Any) -> Any:
    """How many int16 values a vector register holds, as a compile-time constant."""
    return numba.int64(), lambda context, *_: INT64(registers(context)[0])


class Vectors:
    """Emits operations on whole registers of integers, which are signed unless they are costs."""

    def __init__(self, context: Any, builder: ir.IRBuilder, bits: int = 16) -> None:
        self.builder, self.bits, self.lanes = builder, bits, registers(context)[0] * 16 // bits
        self.features = cpu_features(context)[1]
        self.type, self.lowest = ir.VectorType(ir.IntType(bits), self.lanes), -(1 << bits - 1)

    def constant(self, value: int) -> ir.Value:
        """A vector with `value` in each lane."""
        return ir.Constant(self.type, [value] * self.lanes)

    def variable(self, value: int) -> ir.Value:
        """A place for a vector that changes. LLVM keeps it in a register."""
        return cgutils.alloca_once_value(self.builder, self.constant(value))

    def _place(self, pointer: ir.Value, index: ir.Value | int) -> ir.Value:
        vectors = self.builder.bitcast(pointer, self.type.as_pointer())
        return self.builder.gep(vectors, [INT64(index) if isinstance(index, int) else index])

    def row(self, pointer: ir.Value, index: ir.Value, size: int) -> ir.Value:
        """A pointer to row `index`, where a row is `size` vectors."""
        return self._place(pointer, self.builder.mul(index, INT64(size)))

    def load(self, pointer: ir.Value, index: ir.Value | int = 0) -> ir.Value:
        """Vector number `index` of an array."""
        return self.builder.load(self._place(pointer, index), align=1)

    def store(self, value: ir.Value, pointer: ir.Value, index: ir.Value | int = 0) -> None:
        """Write vector number `index` of an array."""
        self.builder.store(value, self._place(pointer, index), align=1)

    def _call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        signature = ir.FunctionType(result, [self.type] * len(arguments))
        full_name = f"llvm.{name}.v{self.lanes}{self.type.element}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, full_name)
        return self.builder.call(function, arguments)

    def saturated_sum(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """x + y, held within the signed range."""
        return self._call("sadd.sat", self.type, x, y)

    def larger(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """The signed maximum in each lane."""
        return self._call("smax", self.type, x, y)

    def saturated_cost(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """x + y, held within the unsigned range."""
        return self._call("uadd.sat", self.type, x, y)

    def cheaper(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """The unsigned minimum in each lane."""
        return self._call("umin", self.type, x, y)

    def largest_lane(self, x: ir.Value) -> ir.Value:
        """The maximum over all lanes."""
        return self._call("vector.reduce.smax", self.type.element, x)

    def mask_above(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """An integer with a bit for each lane in which x > y."""
        return self.builder.bitcast(self._above(x, y), ir.IntType(self.lanes))

    def _above(self, x: ir.Value, y: ir.Value) -> ir.Value:
        return self.builder.icmp_signed(">", x, y)

    def any_above(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """Whether x > y in any lane."""
        mask = self.mask_above(x, y)
        return self.builder.icmp_unsigned("!=", mask, mask.type(0))

    def _pick(self, x: ir.Value, y: ir.Value, lanes: Sequence[int]) -> ir.Value:
        order = ir.Constant(ir.VectorType(INT32, self.lanes), list(lanes))
        return self.builder.shuffle_vector(x, y, order)

    def shifted(self, x: ir.Value, by: int) -> ir.Value:
        """Move each value `by` lanes up. The lowest value comes in."""
        below = self.constant(self.lowest)
        return self._pick(below, x, range(self.lanes - by, 2 * self.lanes - by))

    def shifted_down(self, x: ir.Value, above: ir.Value) -> ir.Value:
        """Move each value one lane down. The first lane of `above` comes in at the top."""
        return self._pick(x, above, range(1, self.lanes + 1))

    def spread(self, scalar: ir.Value) -> ir.Value:
        """A vector with `scalar` in each lane."""
        first = self.builder.insert_element(self.constant(0), scalar, INT32(0))
        return self._pick(first, first, [0] * self.lanes)


class Probabilities(Vectors):
    """Floats in place of scores: a path multiplies where it added, and adds where it took the best.

    So code for the Viterbi algorithm, given this class, emits the Forward algorithm.
    """

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        super().__init__(context, builder, 32)
        self.type, self.lowest = ir.VectorType(ir.FloatType(), self.lanes), 0

    def saturated_sum(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """The product."""
        return self.builder.fmul(x, y, flags=["fast"])

    def larger(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """The sum."""
        return self.builder.fadd(x, y, flags=["fast"])

    def largest_lane(self, x: ir.Value) -> ir.Value:
        """The sum over all lanes."""
        for power in reversed(range(self.lanes.bit_length() - 1)):
            x = self.larger(x, self._pick(x, x, [k ^ 1 << power for k in range(self.lanes)]))
        return self.builder.extract_element(x, INT32(0))

    def _above(self, x: ir.Value, y: ir.Value) -> ir.Value:
        return self.builder.fcmp_ordered(">", x, y)


class ByteTables(Vectors):
    """Looks each lane's code up in a table of 32 bytes, by the best means that the CPU has."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        super().__init__(context, builder, 8)

    def _x86(self, name: str, x: ir.Value, y: ir.Value) -> ir.Value:
        signature = ir.FunctionType(self.type, [self.type] * 2)
        function = cgutils.get_or_insert_function(
            self.builder.module, signature, f"llvm.x86.{name}"
        )
        return self.builder.call(function, [x, y])

    def repeated(self, pointer: ir.Value, start: int, size: int) -> ir.Value:
        """`size` bytes from `start` on, repeated to fill a vector."""
        b, words = self.builder, size // 4
        place = b.gep(b.bitcast(pointer, ir.IntType(8).as_pointer()), [INT64(start)])
        loaded = b.load(b.bitcast(place, ir.VectorType(INT32, words).as_pointer()), align=1)
        order = [k % words for k in range(self.lanes // 4)]
        order = ir.Constant(ir.VectorType(INT32, len(order)), order)
        return b.bitcast(b.shuffle_vector(loaded, loaded, order), self.type)

    def table(self, pointer: ir.Value) -> list[ir.Value]:
        """Load a table for `look_up`."""
        if "+avx512vbmi" in self.features:
            return [self.repeated(pointer, 0, 32)]
        return [self.repeated(pointer, start, 16) for start in (0, 16)]

    def look_up(self, table: list[ir.Value], codes: ir.Value) -> ir.Value:
        """The table's byte for each lane's code."""
        b = self.builder
        if len(table) == 1:
            return self._x86("avx512.permvar.qi.512", table[0], codes)
        if re.search(r"\+(ssse3|sse4|avx)", self.features):
            name = {16: "ssse3.pshuf.b.128", 32: "avx2.pshuf.b", 64: "avx512.pshuf.b.512"}[
                self.lanes
            ]
            # A negative index gives zero, so each half answers only for its codes.
            indices = b.add(codes, self.constant(0x70)), b.sub(codes, self.constant(16))
            return b.or_(*map(self._x86, [name] * 2, table, indices))
        low, halves = b.and_(codes, self.constant(15)), [self.constant(0)] * 2
        for lane, half in product(map(INT32, range(self.lanes)), (0, 1)):
            byte = b.extract_element(table[half], b.extract_element(low, lane))
            halves[half] = b.insert_element(halves[half], byte, lane)
        return b.select(self._above(codes, self.constant(15)), halves[1], halves[0])


def pointers(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> list[ir.Value]:
    """An intrinsic's arguments, with each array replaced by the address of its data."""
    return [
        context.make_array(numba_type)(context, builder, value).data
        if hasattr(numba_type, "ndim")
        else value
        for numba_type, value in zip(signature.args, arguments, strict=True)
    ]
