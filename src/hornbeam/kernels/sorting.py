"""Turns cells into sorted lists of entries. NumPy's vectorised sort does the sorting itself.

An entry is an int64. Its low half is a row. Its high half is the position, among the cells, of one
that holds its value: equal values have equal high halves, and the value is one look-up away.
"""

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel
from hornbeam.kernels.records import LOW_HALF, Record

_ALL_BUT_SIGN = 2**63 - 1
MOST_STEPS = 4
"""Per cell. With more, counting costs more than sorting."""


@helper
def sort_key(value: float) -> int:
    """An integer that sorts as the value does. Blanks come last."""
    bits = np.float64(value + 0.0).view(np.int64)  # Adding zero turns -0.0 into 0.0.
    return _ALL_BUT_SIGN if np.isnan(value) else bits ^ ((bits >> 63) & _ALL_BUT_SIGN)  # type: ignore[return-value]


@helper
def value_at(values: Array, entry: int) -> float:
    return values[np.uint32(entry >> 32)]


@helper
def sort_pairs(keys: Array, items: Array) -> None:
    """Shell sort by key, then by item."""
    gap = len(keys)
    while gap > 1:
        gap = max(gap * 4 // 9, 1) | 1 if gap > 8 else 1
        for i in range(gap, len(keys)):
            key, item, j = keys[i], items[i], i
            while j >= gap and (
                keys[j - gap] > key or (keys[j - gap] == key and items[j - gap] > item)
            ):
                keys[j], items[j] = keys[j - gap], items[j - gap]
                j -= gap
            keys[j], items[j] = key, item


@helper
def _position_mask(length: int) -> int:
    mask = 0
    while mask < length - 1:
        mask = 2 * mask + 1
    return mask


@vectorised_kernel
def pack(features: Array, values: Array, entries: Array, tag_bits: int) -> bool:
    """Write each cell's sort key, with its position in its list in place of the lowest bits.

    With `tag_bits`, the list's number leads the key, so that one sort orders all the lists.
    True if that cost any value a bit, so that equal keys may hide different values.
    """
    lost = 0
    for j in range(len(features)):
        span = slice(features[j].start, features[j].stop)
        cells, packed = values[span], entries[span]
        mask, tag = _position_mask(len(cells)), j << 64 - tag_bits if tag_bits else 0
        dropped = (mask + 1 << tag_bits) - 1
        for i in range(len(cells)):
            packed[i] = (sort_key(cells[i]) >> tag_bits) + tag & ~mask | i
            lost |= np.float64(cells[i]).view(np.int64) & dropped  # type: ignore[assignment]
    return lost != 0


@helper
def _finish_sorting(cells: Array, packed: Array, mask: int, spare: Array) -> None:
    """Sort by whole values the runs whose shortened keys are equal."""
    start = 0
    while start < len(packed):
        stop, mixed = start + 1, False
        while stop < len(packed) and (packed[stop] ^ packed[start]) & ~mask == 0:
            mixed |= cells[packed[stop] & mask] < cells[packed[stop - 1] & mask]
            stop += 1
        if mixed:
            for i in range(start, stop):
                spare[i] = cells[packed[i] & mask]
            sort_pairs(spare[start:stop], packed[start:stop])
        start = stop


@helper
def _write_entries(
    feature: Record, cells: Array, packed: Array, mask: int, rows: Array, lossy: bool
) -> bool:
    """Rewrite sorted keys as entries. False, with nothing written, if values are out of order."""
    disordered = False
    for i in range(1, len(packed) if lossy else 0):
        if (packed[i] ^ packed[i - 1]) & ~mask == 0:  # Only equal keys need their values read.
            disordered |= cells[packed[i] & mask] < cells[packed[i - 1] & mask]
    if disordered:
        return False
    last, first = ~packed[0], 0
    for i in range(len(packed)):
        at, is_new = packed[i] & mask, (packed[i] ^ last) & ~mask != 0
        if lossy and not is_new:
            is_new = cells[at] > cells[first]
        first += (at - first) * is_new
        last = packed[i]
        packed[i] = (feature.start + first) << 32 | (at if feature.complete else rows[at])
    return True


@kernel
def unpack(
    features: Array, values: Array, entries: Array, rows: Array, spare: Array, lossy: bool
) -> None:
    """Turn sorted keys into entries. A cell's row is in `rows`; if complete, is its position.

    `lossy` is what `pack` gave.
    """
    for j in range(len(features)):
        span = slice(features[j].start, features[j].stop)
        cells, packed = values[span], entries[span]
        mask = _position_mask(len(cells))
        while len(cells) and not _write_entries(
            features[j], cells, packed, mask, rows[span], lossy
        ):
            _finish_sorting(cells, packed, mask, spare)


@helper
def _grid(cells: Array, most_steps: int) -> tuple[float, float, float]:
    """The lowest cell, the steps per unit that the first cells' decimals need, and all the steps.

    The last is infinite where there would be far too many.
    """
    scale, low, high = 1.0, np.inf, -np.inf
    for value in cells[:32]:
        while abs(value * scale - np.rint(value * scale)) > 1e-3 * min(abs(value * scale), 1.0):
            scale *= 10
            if scale > most_steps:
                return low, scale, np.inf
    for value in cells:
        low, high = value if value < low else low, value if value > high else high
    return low, scale, (high - low) * scale + 1.5


@kernel
def sort_round_numbers(
    features: Array,
    values: Array,
    entries: Array,
    rows: Array,
    room: tuple[Array, Array],
    left: Array,
) -> None:
    """Write, by counting, the lists whose values take few decimal steps. Marks others in `left`.

    `rows` is as for `unpack`. `room` is as long as the longest list, and `MOST_STEPS` times that.
    """
    ranks, steps = room
    for j in range(len(features)):
        start, stop, complete = features[j].start, features[j].stop, features[j].complete
        cells, out, owners = values[start:stop], entries[start:stop], rows[start:stop]
        low, scale, n_steps = _grid(cells, MOST_STEPS * len(cells))
        left[j] = not 0 < n_steps < MOST_STEPS * len(cells)
        if left[j]:
            continue
        for k in range(int(n_steps) + 1):  # Blanks take the last.
            steps[k] = 0
        for i in range(len(cells)):
            step = (cells[i] - low) * scale + 0.5
            ranks[i] = int(step if step < n_steps else n_steps)
        for i in range(len(cells)):  # A step notes one of its cells, above a count of them.
            at = np.uint32(ranks[i])
            rank = steps[at] & LOW_HALF
            steps[at], ranks[i] = (i << 32) + rank + 1, rank << 32 | at
        before, mixed = 0, False
        for k in range(int(n_steps) + 1):
            count = steps[k] & LOW_HALF
            steps[k], before = steps[k] - count + before, before + count
        for i in range(len(cells)):
            found = steps[ranks[i] & LOW_HALF]
            mixed |= abs(cells[i] - value_at(cells, found)) > 0
            entry = (found >> 32) + start << 32 | (i if complete else owners[i])
            out[found + (ranks[i] >> 32) & LOW_HALF] = entry
        left[j] = mixed


@kernel
def survey_lists(features: Array, values: Array, entries: Array, members: Array) -> None:
    """Note what the sorted lists hold, and how many entries each row has."""
    n_complete = 0
    for feature in features:
        n_complete += feature.complete
    for i in range(len(members)):
        members[i].row, members[i].share, members[i].n_entries = i, 1.0, n_complete
    for feature in features:
        listed = entries[feature.start : feature.stop]
        feature.has_blanks = len(listed) and np.isnan(value_at(values, listed[len(listed) - 1]))
        feature.all_above = len(listed) and value_at(values, listed[0]) > feature.implicit
        for i in range(0 if feature.complete else len(listed)):
            members[listed[i] & LOW_HALF].n_entries += 1
