import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hornbeam import C45Classifier
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import Settings
from hornbeam.pruning import error_based
from hornbeam.pruning.error_based import collapsed, error_pruned
from hornbeam.tree import routing
from hornbeam.tree.validation import check_model
from tests.growth.multiway_reference import Reference, assert_is_tree
from tests.growth.reference import assert_same_tree, random_sample
from tests.shared_data import DATA, load_table, needs_data, read_json

J48 = read_json("oracles/j48.json")["tables"] if DATA.is_dir() else {}
SETTINGS = Settings("c45", "gain_ratio", min_cases=1.0)


def as_weka_sees(X):
    """Weka never cuts between values less than 1e-5 apart. Only glass has such a cut that wins."""
    values = np.unique(X["RI"])
    kept = values[np.append(True, values[:-1] + 1e-5 < values[1:])]
    return X.assign(RI=kept[np.searchsorted(kept, X["RI"], "right") - 1])


def summary(model, X, y):
    return model.get_n_leaves(), model.tree_.node_count, int((model.predict(X) != y).sum())


@needs_data
@pytest.mark.parametrize("name", J48)
def test_trees_equal_those_of_j48(name):
    X, y = load_table(name)
    X = as_weka_sees(X) if name == "glass" else X
    for form in ("pruned", "unpruned"):
        model, theirs = C45Classifier(prune=form == "pruned").fit(X, y), J48[name][form]
        check_model(model.model_)
        tree = model.tree_
        assert summary(model, X, y) == (theirs["leaves"], theirs["size"], theirs["training_errors"])
        assert (tree.rows.round(2) == 0).sum() == theirs["empty_leaves"]
        assert tree.max_depth == theirs["depth"]
        assert X.columns[tree.feature[0]] == theirs["root_attribute"]
        if theirs["root_threshold"] is not None:
            assert tree.threshold[0] == pytest.approx(theirs["root_threshold"])


def test_glass_differs_from_j48_by_a_cut_that_weka_cannot_make():
    X, y = load_table("glass")
    model = C45Classifier().fit(X, y)
    assert summary(model, X, y) == (26, 51, 13)
    assert not np.array_equal(as_weka_sees(X)["RI"], X["RI"])


def noisy_sample(seed):
    rng = np.random.default_rng(seed)
    weights = rng.choice(["none", "whole", "real"])
    return random_sample(rng, "entropy", 90, weights=weights, noise=1.0)


def test_pruning_follows_the_book():
    n_raised = 0
    for seed in range(60):
        sample, confidence, raising = noisy_sample(seed), (0.25, 0.05, 0.5)[seed % 3], seed % 4 > 0
        book = Reference(sample, SETTINGS)
        root = book.grown(book.everyone)
        book.collapse(root)
        tree = collapsed(grow(sample, SETTINGS))
        assert_is_tree(tree, root)
        n_raised += book.prune(root, book.everyone, confidence, raising)
        assert_is_tree(error_pruned(tree, sample, confidence, raising), root)
    assert n_raised >= 10


@pytest.mark.parametrize("seed", range(40))
def test_a_pruned_tree_describes_the_rows_that_now_reach_each_node(seed):
    sample = noisy_sample(seed)
    tree = error_pruned(grow(sample, SETTINGS), sample, 0.25, raising=True)
    for node in np.flatnonzero(~tree.is_leaf):
        rows, _ = routing.rows_at(tree, sample.columns, node)
        values = sample.columns.column(tree.feature[node])[rows[sample.weights_of(rows) > 0]]
        weights, cut = tree.weighted_n_node_samples[tree.children(node)], tree.threshold[node]
        assert tree.n_node_samples[node] == len(values)
        assert tree.saw_missing[node] == np.isnan(values).any()
        assert weights[tree.missing_branch[node]] == weights.max()
        if not np.isnan(cut):
            assert tuple(tree.gap[node]) == (
                values[values <= cut].max(),
                values[values > cut].min(),
            )


def test_pausing_changes_nothing(monkeypatch):
    sample = noisy_sample(1)
    tree = grow(sample, SETTINGS)
    at_once = error_pruned(tree, sample, 0.25, raising=True)
    monkeypatch.setattr(error_based, "_ROWS_PER_STEP", 1)
    assert_same_tree(error_pruned(tree, sample, 0.25, raising=True), at_once)


def test_a_deep_tree_is_pruned_without_recursion():
    x = np.arange(1500 * 30)
    model = C45Classifier().fit(pd.DataFrame({"x": x}), x // 30 % 2)
    assert model.get_depth() == 1499


def test_sparse_and_dense_tables_give_one_tree():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 5)) * (rng.random((300, 5)) < 0.4)
    y = X.sum(axis=1) + rng.normal(0, 0.5, 300) > 0
    dense = C45Classifier().fit(X, y).tree_
    assert dense.n_leaves > 3
    assert_same_tree(C45Classifier().fit(sparse.csr_array(X), y).tree_, dense)


def test_a_forced_split_is_never_pruned():
    X = pd.DataFrame({"noise": list("ab") * 20, "signal": list("ppqq") * 10})
    model = C45Classifier(first_split="noise").fit(X, X["signal"])
    assert model.tree_.feature[0] == 0
    assert model.get_n_leaves() == 4
