"""Sorted lists order and tie their cells as NumPy does, whether or not the keys lose bits."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hornbeam.growth.sorted_lists import sort_cells
from hornbeam.kernels.records import FEATURE, LOW_HALF
from hornbeam.kernels.sorting import MOST_STEPS, sort_round_numbers


def complete_features(lengths):
    features, ends = np.zeros(len(lengths), FEATURE), np.cumsum(lengths)
    features["start"], features["stop"], features["complete"] = ends - lengths, ends, True
    return features


def assert_sorted(features, values, entries):
    for start, stop in features[["start", "stop"]]:
        cells, listed = values[start:stop], entries[start:stop]
        expected = np.sort(cells)
        assert_array_equal(np.sort(listed & LOW_HALF), np.arange(len(cells)))
        assert_array_equal(cells[listed & LOW_HALF], expected)
        assert_array_equal(values[listed >> 32], expected)
        known = ~np.isnan(expected)
        assert_array_equal(np.diff(listed[known] >> 32) != 0, np.diff(expected[known]) != 0)


@pytest.mark.parametrize("lengths", [(300, 300), (5, 0, 700, 90)])
@pytest.mark.parametrize("bit", [0, 8, 9, 10, 13, 14, 29])
def test_values_that_differ_in_one_low_bit_stay_apart(bit, lengths):
    rng, features = np.random.default_rng(bit), complete_features(lengths)
    values = rng.choice([-2.5, -1.0, -0.0, 0.0, 1.0, 3.25, np.nan], sum(lengths))
    values.view(np.int64)[rng.random(len(values)) < 0.3] += 1 << bit
    entries = np.empty(len(values), np.int64)
    sort_cells(features, values, entries)
    assert_sorted(features, values, entries)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_round_numbers_are_counted_and_all_others_left_to_the_sort(dtype):
    rng = np.random.default_rng(0)
    normal = rng.normal(size=900)
    prices = np.where(rng.random(900) < 0.1, np.nan, normal.round(2))
    counted = [prices, normal.round(), 1e6 + (50 * normal).round(), np.full(900, 0.5)]
    late_misfit = np.append(prices[:-2], [0.25, 0.2501])
    others = [normal, 1e-9 * normal, 1e30 * normal, late_misfit, np.full(900, np.nan)]
    values = np.concatenate(counted + others).astype(dtype).astype(float)
    features, entries = complete_features([900] * 9), np.empty(len(values), np.int64)
    room, left = (np.empty(900, np.int64), np.empty(MOST_STEPS * 900, np.int64)), np.empty(9, bool)
    sort_round_numbers(features, values, entries, entries.copy(), room, left)
    assert left.tolist() == [False] * 4 + [True] * 5
    assert_sorted(features[:4], values, entries)
