"""Sorted lists order and tie their cells as NumPy does, whether or not the keys lose bits."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hornbeam.growth.sorted_lists import sort_cells
from hornbeam.kernels.records import FEATURE, LOW_HALF


@pytest.mark.parametrize("lengths", [(300, 300), (5, 0, 700, 90)])
@pytest.mark.parametrize("bit", [0, 8, 9, 10, 13, 14, 29])
def test_values_that_differ_in_one_low_bit_stay_apart(bit, lengths):
    rng, ends = np.random.default_rng(bit), np.cumsum(lengths)
    values = rng.choice([-2.5, -1.0, -0.0, 0.0, 1.0, 3.25, np.nan], ends[-1])
    values.view(np.int64)[rng.random(len(values)) < 0.3] += 1 << bit
    features, entries = np.zeros(len(lengths), FEATURE), np.empty(len(values), np.int64)
    features["start"], features["stop"], features["complete"] = ends - lengths, ends, True
    sort_cells(features, values, entries)
    for cells, listed in zip(np.split(values, ends), np.split(entries, ends), strict=True):
        expected = np.sort(cells)
        assert_array_equal(cells[listed & LOW_HALF], expected)
        assert_array_equal(values[listed >> 32], expected)
        known = ~np.isnan(expected)
        assert_array_equal(np.diff(listed[known] >> 32) != 0, np.diff(expected[known]) != 0)
