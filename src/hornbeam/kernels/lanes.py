"""Eight floats that a kernel treats as one number. LLVM maps them onto the processor's vectors.

Arithmetic works lane by lane, and a plain number stands for itself in every lane. A comparison
gives flags, for `where` and `bits`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, address_of, cell
from hornbeam.kernels.compiler import helper

N_LANES = 8
Lanes = Any

_INT32 = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, item: Any) -> None:
        self.stored = ir.VectorType(item, N_LANES)
        super().__init__(f"Lanes({item})")


register_model(_Vector)(lambda owner, kind: models.PrimitiveModel(owner, kind, kind.stored))
_LANES, _FLAGS = _Vector(ir.DoubleType()), _Vector(ir.IntType(1))
_WHOLES = ir.VectorType(ir.IntType(64), N_LANES)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(order))(order))


def _as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_LANES.stored(ir.Undefined), number, _INT32(0))
    return _shuffled(builder, first, [0] * N_LANES)


def _on_vectors(build: Callable[..., Any]) -> Callable[..., Any]:
    """Lower a call by `build(builder, *vectors)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        typed = zip(signature.args, args, strict=True)
        return build(builder, *(_as_vector(context, builder, *pair) for pair in typed))

    return emit


def _define(operation: Any, result: Any, build: Callable[..., Any]) -> None:
    def result_of(first: Any, second: Any) -> Any:
        return result if isinstance(first, _Vector) or isinstance(second, _Vector) else None

    type_callable(operation)(lambda _: result_of)
    for pair in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(operation, *pair)(_on_vectors(build))


_define(operator.add, _LANES, ir.IRBuilder.fadd)
_define(operator.sub, _LANES, ir.IRBuilder.fsub)
_define(operator.mul, _LANES, ir.IRBuilder.fmul)
_define(operator.truediv, _LANES, ir.IRBuilder.fdiv)
_define(operator.and_, _FLAGS, ir.IRBuilder.and_)
_define(operator.gt, _FLAGS, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.lt, _FLAGS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _FLAGS, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), _on_vectors(lambda _, lanes: lanes)


@intrinsic  # type: ignore[untyped-decorator]
def where(_: Any, flags: Any, chosen: Any, other: Any) -> Any:
    return _LANES(flags, chosen, other), _on_vectors(ir.IRBuilder.select)


@intrinsic  # type: ignore[untyped-decorator]
def bits(_: Any, flags: Any) -> Any:
    """The flags as an integer, with the first lane's lowest."""

    def build(builder: Any, vector: Any) -> Any:
        return builder.zext(builder.bitcast(vector, ir.IntType(N_LANES)), ir.IntType(64))

    return types.int64(flags), _on_vectors(build)


@intrinsic  # type: ignore[untyped-decorator]
def greatest(_: Any, lanes: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        for step in (4, 2, 1):
            other = _shuffled(builder, vector, [lane ^ step for lane in range(N_LANES)])
            vector = builder.select(builder.fcmp_ordered(">", other, vector), other, vector)
        return builder.extract_element(vector, _INT32(0))

    return types.float64(lanes), _on_vectors(build)


@intrinsic  # type: ignore[untyped-decorator]
def near_one(_: Any, lanes: Any) -> Any:
    """Positive numbers as (m, e), where each is m · 2**e and m is between √½ and √2."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, root_half, shift = builder.bitcast(args[0], _WHOLES), 0x3FE6A09E667F3BCD, _WHOLES(52)
        power = builder.ashr(builder.sub(whole, _WHOLES(root_half)), shift)
        rest = builder.bitcast(builder.sub(whole, builder.shl(power, shift)), _LANES.stored)
        parts = rest, builder.sitofp(power, _LANES.stored)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_LANES, 2)(lanes), emit


def _items(context: Any, builder: Any, signature: Any, args: Any, stored: Any) -> Any:
    """A pointer to a vector of a flat array's items. `args` starts with the array and the place."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    at = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for end in (at, builder.add(at, at.type(stored.count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems, 0)
    return builder.bitcast(builder.gep(array.data, [at]), stored.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_items(context, builder, signature, args, _LANES.stored), align=8)

    return _LANES(array, at), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _items(context, builder, signature, args, _LANES.stored), align=8)
        return context.get_dummy_value()

    return types.void(array, at, lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def add_to(_: Any, array: Any, at: Any, amounts: Any) -> Any:
    """Add a tuple of floats to adjacent items in one step. `at` counts in the order of memory."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), amounts.count)(ir.Undefined)
        for lane, amount in enumerate(cgutils.unpack_tuple(builder, args[2])):
            vector = builder.insert_element(vector, amount, _INT32(lane))
        items = _items(context, builder, signature, args, vector.type)
        builder.store(builder.fadd(builder.load(items, align=8), vector), items, align=8)
        return context.get_dummy_value()

    return types.void(array, at, amounts), emit


@intrinsic  # type: ignore[untyped-decorator]
def unlike(_: Any, array: Any, at: Any, byte: Any) -> Any:
    """A bit for each of 64 adjacent bytes, set where it is not this one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = ir.VectorType(ir.IntType(8), 64)
        held = builder.load(_items(context, builder, signature, args, stored), typ=stored, align=1)
        one = builder.insert_element(stored(ir.Undefined), args[2], _INT32(0))
        flags = builder.icmp_unsigned("!=", held, _shuffled(builder, one, [0] * 64))
        return builder.bitcast(flags, ir.IntType(64))

    return types.int64(array, at, types.uint8), emit


@intrinsic  # type: ignore[untyped-decorator]
def _load_adjacent(_: Any, address: Any, sample: Any) -> Any:
    """Eight floats of the sample's type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = ir.VectorType(args[1].type, N_LANES)
        vector = builder.load(builder.inttoptr(args[0], stored.as_pointer()), typ=stored, align=4)
        return vector if stored == _LANES.stored else builder.fpext(vector, _LANES.stored)

    return _LANES(address, sample), emit


@helper
def copy_row(cells: Cells, row: int, n_adjacent: int, out: Array) -> None:
    """Copy a row's cells, of which the first `n_adjacent` lie side by side."""
    whole = n_adjacent & -N_LANES
    for j in range(0, whole, N_LANES):
        at = address_of(cells, j, row)
        store(
            out, j, _load_adjacent(at, 0.0) if cells.double else _load_adjacent(at, np.float32(0))
        )
    for j in range(whole, len(cells.offsets)):
        out[np.uint64(j)] = cell(cells, j, row)
