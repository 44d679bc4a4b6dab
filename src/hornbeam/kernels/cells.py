"""Reads the user's table where it lies.

Cells are found by address, so one compiled kernel serves every layout: C or Fortran order, strided
or read-only, a matrix or a frame's separate columns, float32 or float64.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper, variant, vectorised_kernel
from hornbeam.kernels.records import LOW_HALF

_INFINITY = np.float32(np.inf)


class Cells(NamedTuple):
    """A cell lies at `base + offsets[feature] + row * stride`. The caller keeps it alive."""

    base: int
    offsets: Array
    stride: int
    double: bool


class SparseCells(NamedTuple):
    """Compressed rows, with rising columns in each."""

    starts: Array
    features: Array
    values: Array


def _loader(stored: Any) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def load(_: Any, address: Any, at: Any) -> Any:
        """Item `at` of a run. Only in this form can LLVM see that a loop reads straight on."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointer = builder.gep(builder.inttoptr(args[0], stored.as_pointer()), [args[1]])
            value = builder.load(pointer, typ=stored)
            return value if stored == ir.DoubleType() else builder.fpext(value, ir.DoubleType())

        return types.float64(types.int64, types.int64), emit

    return load


_load_single, _load_double = _loader(ir.FloatType()), _loader(ir.DoubleType())


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, int32 = builder.inttoptr(args[0], ir.PointerType()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, int32(0), int32(3), int32(1)])  # To read, soon, as data.
        return context.get_dummy_value()

    return types.void(types.int64), emit


@helper
def count_below(rising: Array, item: float) -> int:
    """How many of the sorted items are less than `item`."""
    low, length = 0, len(rising)
    while length:  # In arithmetic: a jump would be mispredicted half the time.
        half = length >> 1
        low += length - half & -int(rising[np.uint64(low + half)] < item)
        length = half
    return low


@helper
def four_from(array: Array, at: int) -> tuple[Any, Any, Any, Any]:
    """Adjacent items. A load can wait to learn where earlier stores go, so loads come in fours."""
    first, second = array[np.uint64(at)], array[np.uint64(at + 1)]
    return first, second, array[np.uint64(at + 2)], array[np.uint64(at + 3)]


@helper
def four_named(array: Array, entries: Array, at: int) -> tuple[Any, Any, Any, Any]:
    """The items whose places are the low halves of four adjacent entries."""
    a, b, c, d = four_from(entries, at)
    return array[a & LOW_HALF], array[b & LOW_HALF], array[c & LOW_HALF], array[d & LOW_HALF]


@helper
def cell_size(cells: Cells) -> int:
    return 8 if cells.double else 4


@helper
def cell_of_run(cells: Cells, address: int, at: int) -> float:
    """One of the cells that lie side by side from this address on."""
    return _load_double(address, at) if cells.double else _load_single(address, at)


@helper
def are_consecutive(rows: Array) -> bool:
    n_astray = 0
    for i in range(len(rows)):
        n_astray += rows[i] != rows[0] + i
    return n_astray == 0


@helper
def copy_run(cells: Cells, feature: int, first_row: int, out: Array) -> None:
    """Copy a feature's cells in `len(out)` consecutive rows."""
    address = cells.base + cells.offsets[feature] + first_row * cells.stride
    if cells.stride == cell_size(cells):
        for i in range(len(out)):
            out[i] = cell_of_run(cells, address, i)
        return
    for i in range(len(out)):
        out[i] = cell_of_run(cells, address + i * cells.stride, 0)


@helper
def address_of(cells: Cells, feature: int, row: int) -> int:
    return cells.base + cells.offsets[np.uint32(feature)] + row * cells.stride


@helper
def expect_cell(cells: Cells, feature: int, row: int) -> None:
    """Start to fetch a cell from memory."""
    _prefetch(address_of(cells, feature, row))


@helper
def expect_block(cells: Cells, feature: int, rows: Array) -> None:
    """Start to fetch every eighth cell. Over all features that is each line, in either layout."""
    for i in range(feature & 7, len(rows), 8):
        expect_cell(cells, feature, rows[np.uint64(i)])


@helper
def expect_item(array: Array, at: int) -> None:
    """Start to fetch an item, or a row, of an array."""
    _prefetch(np.int64(array.ctypes.data) + at * array.strides[0])


@generic
def cell(cells: Any, feature: Any, row: Any) -> Any:
    return cell_of_run(cells, address_of(cells, feature, row), 0)


@variant(cell, SparseCells)
def _sparse_cell(cells: Any, feature: Any, row: Any) -> Any:
    start, stop = cells.starts[row], cells.starts[row + 1]
    at = start + count_below(cells.features[start:stop], feature)
    return cells.values[at] if at < stop and cells.features[at] == feature else 0.0


@helper
def _run_holds_infinity(address: int, count: int, double: bool) -> int:
    found = 0
    if double:
        for i in range(count):
            found |= abs(_load_double(address, i)) == np.inf
        return found
    single = np.int32(0)
    for i in range(count):
        single = np.int32(single | (abs(np.float32(_load_single(address, i))) == _INFINITY))
    return int(single)


@helper
def columns_adjoin(cells: Cells) -> bool:
    """Whether each row is one run of memory."""
    size, offsets, adjoin = cell_size(cells), cells.offsets, True
    for j in range(len(offsets)):
        adjoin &= offsets[j] == offsets[0] + size * j
    return adjoin


@helper
def _rows_adjoin(cells: Cells) -> bool:
    """Whether the table is one run of memory, row after row."""
    return cells.stride == cell_size(cells) * len(cells.offsets) and columns_adjoin(cells)


@helper
def expect_rows(cells: Cells, first_row: int, n_rows: int) -> None:
    """Start to fetch consecutive rows, if they lie in one run."""
    for at in range(0, n_rows * cells.stride * _rows_adjoin(cells), 64):
        _prefetch(address_of(cells, 0, first_row) + at)


@vectorised_kernel
def holds_infinity(cells: Cells, first_row: int, n_rows: int) -> bool:
    """Whether any cell of these consecutive rows is infinite."""
    size, offsets, found = cell_size(cells), cells.offsets, 0
    start = cells.base + first_row * cells.stride
    if _rows_adjoin(cells):
        return _run_holds_infinity(start + offsets[0], n_rows * len(offsets), cells.double) != 0
    block = n_rows if cells.stride == size else 256
    for first in range(0, n_rows, block):
        for offset in offsets:
            if cells.stride == size:
                found |= _run_holds_infinity(start + offset, n_rows, cells.double)
                continue
            for row in range(first, min(first + block, n_rows)):
                found |= abs(cell_of_run(cells, start + offset + row * cells.stride, 0)) == np.inf
    return found != 0
