import numpy as np
import pytest

from hornbeam.pruning.smoothing import smoothed
from tests.pruning.random_trees import chain, random_tree


@pytest.mark.parametrize("tree", [random_tree(1, 2), random_tree(1, 4), chain(5000)])
def test_each_node_is_its_counts_plus_m_rows_of_its_parent(tree):
    result = smoothed(tree, 7.5)
    above = result.value[tree.parent[1:]]
    expected = (tree.counts[1:] + 7.5 * above) / (tree.rows[1:, None, None] + 7.5)
    np.testing.assert_allclose(result.value[1:], expected, rtol=1e-12)
    np.testing.assert_array_equal(result.value[0], tree.value[0])
    np.testing.assert_array_equal(result.counts, tree.counts)
