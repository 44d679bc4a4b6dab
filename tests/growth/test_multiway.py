from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hornbeam import C45Classifier, HornbeamError, ID3Classifier
from hornbeam.growth import multiway_limits
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import Settings
from tests.growth.multiway_reference import Reference, assert_is_tree
from tests.growth.reference import random_sample

LIMITS = [
    {},
    {"max_depth": 2},
    {"min_rows_split": 9},
    {"min_rows_leaf": 3},
]
OWN_LIMITS = {
    "id3": [{"min_weight_leaf": 2.5}, {"min_gain": 1.5}],
    "c45": [{"min_cases": 1.0}, {"min_cases": 4.5}],
}


def small_sample(seed, weights=None):
    rng = np.random.default_rng(seed)
    weights = weights or rng.choice(["none", "whole", "real"])
    return random_sample(rng, "entropy", int(rng.integers(8, 60)), weights=weights, noise=0.7)


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
@pytest.mark.parametrize("seed", range(60))
def test_growth_follows_the_book(algorithm, seed):
    limits = (LIMITS + OWN_LIMITS[algorithm])[seed % 6]
    sample, settings = small_sample(seed), Settings(algorithm, "entropy", **limits)
    book = Reference(sample, settings)
    assert_is_tree(grow(sample, settings), book.grown(book.everyone))


@pytest.mark.parametrize("seed", range(30))
def test_a_leaf_budget_goes_to_the_greatest_gains_that_fit(seed):
    sample, settings = small_sample(seed, "real"), Settings("id3", "entropy")
    book, budget = Reference(sample, settings), 2 + seed % 9
    root = book.grown(book.everyone)
    waiting, n_leaves = [root], 1
    while waiting:
        waiting.sort(key=lambda node: node.gain)
        node = waiting.pop()
        if node.children and n_leaves + len(node.children) - 1 <= budget:
            waiting, n_leaves = waiting + node.children, n_leaves + len(node.children) - 1
        else:
            node.children = []
    assert_is_tree(grow(sample, replace(settings, max_leaves=budget)), root)


def noise(n_rows, n_columns, n_levels, blank):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, n_levels, (n_rows, n_columns))
    frame = pd.DataFrame(codes).add_prefix("c").astype("category")
    return frame.mask(rng.random(codes.shape) < blank), rng.integers(0, 2, n_rows)


def test_copies_of_blanks_stay_in_proportion_to_the_rows():
    X, y = noise(2000, 4, 400, blank=0.3)
    tree = ID3Classifier().fit(X, y).tree_
    copies = np.bincount(tree.depth, tree.n_node_samples)
    assert tree.node_count > 1
    assert (np.diff(copies) <= 1000 * len(X)).all()


def test_a_tree_of_too_many_branches_is_refused(monkeypatch):
    monkeypatch.setattr(multiway_limits, "MOST_EXTRA_NODES", 1000)
    with pytest.raises(HornbeamError, match=r"over 1,000 branches.*one has 100\b"):
        ID3Classifier().fit(*noise(1000, 3, 100, blank=0))


def test_too_many_copies_of_blanks_are_refused(monkeypatch):
    monkeypatch.setattr(multiway_limits, "MOST_EXTRA_CELLS", 1000)
    with pytest.raises(HornbeamError, match="rows with blanks"):
        ID3Classifier().fit(*noise(1000, 3, 20, blank=0.3))


def test_a_branch_that_no_row_took_predicts_as_its_parent():
    X = pd.DataFrame({"a": list("ppppqqqq"), "b": list("xxxyzzxx")})
    model = ID3Classifier().fit(X, [1, 1, 1, 0, 2, 2, 2, 2])
    assert model.predict_proba(pd.DataFrame({"a": ["p"], "b": ["z"]})).tolist() == [[0.25, 0.75, 0]]


@pytest.mark.parametrize("weight", [1e-200, 1 / 300])
def test_tiny_weights_do_not_defeat_min_cases(weight):
    X, y = noise(300, 4, 3, blank=0.1)
    plain = C45Classifier(prune=False).fit(X, y)
    light = C45Classifier(prune=False).fit(X, y, np.full(300, weight))
    assert plain.get_n_leaves() > 10
    assert light.to_text() == plain.to_text()


def test_huge_weights_give_a_sound_tree():
    X = pd.DataFrame({"x": np.arange(40.0), "c": list("abcd") * 10})
    y = (X["x"] > 19) ^ (X["c"] == "a")
    for learner in (ID3Classifier(), C45Classifier()):
        assert learner.fit(X, y, np.full(40, 1e200)).score(X, y) == 1
