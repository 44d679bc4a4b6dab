import numpy as np
import pytest

from hornbeam.pruning.smoothing import smoothed_values, with_decisions_kept
from tests.pruning.random_trees import chain, random_tree


@pytest.mark.parametrize("tree", [random_tree(1, 2), random_tree(1, 4), chain(5000)])
def test_each_node_is_its_counts_plus_m_rows_of_its_parent(tree):
    value = smoothed_values(tree, 7.5)
    expected = (tree.counts[1:] + 7.5 * value[tree.parent[1:]]) / (tree.rows[1:, None, None] + 7.5)
    np.testing.assert_allclose(value[1:], expected, rtol=1e-12)
    np.testing.assert_array_equal(value[0], tree.value[0])


@pytest.mark.parametrize("costs", [None, np.array([[0, 1, 1], [5, 0, 2], [1, 3, 0]])])
def test_a_kept_decision_moves_as_far_as_a_tenth_of_its_lead_allows(costs):
    own, smoothed = np.random.default_rng(0).dirichlet(np.ones(3), (2, 40, 2))
    kept = with_decisions_kept(own, smoothed, costs)
    steps = np.linspace(0, 1, 2001)[:, None]
    for start, end, found in zip(*(v.reshape(-1, 3) for v in (own, smoothed, kept)), strict=True):
        line = start + steps * (end - start)
        charges = -line if costs is None else line @ costs
        leads = charges - charges[:, [charges[0].argmin()]]
        np.testing.assert_allclose(found, line[(leads >= leads[0] / 10).all(axis=1)][-1], atol=1e-3)


def test_smoothing_may_break_a_tie_but_not_for_a_class_that_is_behind():
    own, smoothed = np.array([[[[0.5, 0.5, 0]]] * 2, [[[0.2, 0.7, 0.1]], [[0.1, 0.2, 0.7]]]])
    kept = with_decisions_kept(own, smoothed, None)
    np.testing.assert_array_equal(kept[0], smoothed[0])
    assert kept[1].argmax() == 1
