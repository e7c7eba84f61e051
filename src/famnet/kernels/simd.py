"""Explicit integer vectors for numba, whose own vectoriser does not keep sums in registers."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir

from famnet.kernels.compiling import cgutils, cpu_features, intrinsic, kernel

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


@intrinsic
def int16_lanes(_: Any) -> Any:
    """How many int16 values a vector register holds, as a compile-time constant."""
    return numba.int64(), lambda context, *_: INT64(registers(context)[0])


class Vectors:
    """Emits operations on whole registers of integers, which are signed unless they are costs."""

    def __init__(self, context: Any, builder: ir.IRBuilder, bits: int = 16) -> None:
        self.builder, self.bits, self.lanes = builder, bits, registers(context)[0] * 16 // bits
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
        return self.builder.load(self._place(pointer, index), align=2)

    def store(self, value: ir.Value, pointer: ir.Value, index: ir.Value | int = 0) -> None:
        """Write vector number `index` of an array."""
        self.builder.store(value, self._place(pointer, index), align=2)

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

    def any_above(self, x: ir.Value, y: ir.Value) -> ir.Value:
        """Whether x > y in any lane."""
        mask = self.builder.bitcast(self.builder.icmp_signed(">", x, y), ir.IntType(self.lanes))
        return self.builder.icmp_unsigned("!=", mask, mask.type(0))

    def _pick(self, x: ir.Value, y: ir.Value, lanes: Sequence[int]) -> ir.Value:
        order = ir.Constant(ir.VectorType(INT32, self.lanes), list(lanes))
        return self.builder.shuffle_vector(x, y, order)

    def shifted(self, x: ir.Value, by: int, below: ir.Value | None = None) -> ir.Value:
        """Move each value `by` lanes up. The top of `below` comes in, or else the lowest value."""
        below = self.constant(self.lowest) if below is None else below
        return self._pick(below, x, range(self.lanes - by, 2 * self.lanes - by))

    def spread(self, scalar: ir.Value) -> ir.Value:
        """A vector with `scalar` in each lane."""
        first = self.builder.insert_element(self.constant(0), scalar, INT32(0))
        return self._pick(first, first, [0] * self.lanes)


def pointers(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> list[ir.Value]:
    """An intrinsic's arguments, with each array replaced by the address of its data."""
    return [
        context.make_array(numba_type)(context, builder, value).data
        if hasattr(numba_type, "ndim")
        else value
        for numba_type, value in zip(signature.args, arguments, strict=True)
    ]
