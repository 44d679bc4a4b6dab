"""What self-sizing, lookahead and costs gain on held-out rows, and what they cost in time.

    python -m benchmarks.accuracy [sizing] [lookahead] [costs] [speed]

Every learner gets the same five shuffled, stratified folds of each public table of 400 rows or
more, and two shuffles of a table under 2,000 rows. scikit-learn gets text columns one-hot encoded,
outside its timing.
"""

import sys
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
import sklearn.tree
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

import hornbeam
from benchmarks.measuring import hardware, print_header, print_row, seconds, timed
from benchmarks.tables import generated
from tests.shared_data import load_table, table_index

OPTIMUM_SECONDS = 60


def folds(seed=0):
    return StratifiedKFold(5, shuffle=True, random_state=seed)


def public_tables():
    for name, entry in sorted(table_index().items(), key=lambda item: item[1]["rows"]):
        if entry["rows"] >= 400:
            X, y = load_table(name)
            yield name, X, pd.factorize(y, sort=True)[0]


def one_hot(X):
    return pd.get_dummies(X, dtype=float).astype(np.float32)


def grid_search(X, y):
    """scikit-learn's tree at the best of 20 alphas that span its pruning path."""
    tree = sklearn.tree.DecisionTreeClassifier(random_state=0)
    alphas = tree.cost_complexity_pruning_path(X, y).ccp_alphas
    grid = {"ccp_alpha": [0, *np.geomspace(alphas[alphas > 1e-12][0], alphas[-1], 19)]}
    return GridSearchCV(tree, grid, cv=folds()).fit(X, y).best_estimator_


def self_sized(X, y):
    return hornbeam.DecisionTreeClassifierCV().fit(X, y)


def held_out(fit, X, y):
    """Accuracy in points, log loss, leaves and seconds, each a mean over the folds."""
    figures, labels = [], np.unique(y)
    shuffles = range(2 if len(y) < 2000 else 1)
    for training, test in (fold for seed in shuffles for fold in folds(seed).split(X, y)):
        rows = X.iloc[training] if hasattr(X, "iloc") else X[training]
        taken, model = timed(fit, rows, y[training], most=1)
        shares = np.zeros((len(test), len(labels)))
        shares[:, model.classes_] = model.predict_proba(X)[test]
        accuracy = 100 * np.mean(shares.argmax(axis=1) == y[test])
        loss = log_loss(y[test], shares, labels=labels)
        figures.append((accuracy, loss, model.get_n_leaves(), taken))
    return np.mean(figures, axis=0)


def print_sizing(name, ours, theirs):
    pairs = zip(ours, theirs, (".2f", ".3f", ".1f"), strict=False)
    cells = [f"{one:{form}} / {other:{form}}" for one, other, form in pairs]
    print_row(name, *cells, f"{theirs[3] / ours[3]:.0f}×")


def sizing():
    print_header("Table: hornbeam / scikit-learn", "Accuracy", "Log loss", "Leaves", "Speed")
    results = []
    for name, X, y in public_tables():
        self_sized(X[:200], y[:200])  # Compiles, the first time.
        results.append((held_out(self_sized, X, y), held_out(grid_search, one_hot(X).values, y)))
        print_sizing(name, *results[-1])
    means = np.mean(results, axis=0)
    means[:, 2:] = np.exp(np.log(np.array(results)[:, :, 2:]).mean(axis=0))
    print_sizing("Mean (geometric for leaves and speed)", *means)


def depth_three(lookahead):
    return hornbeam.DecisionTreeClassifier(max_depth=3, lookahead=lookahead).fit


def optimum(X, y):
    """The best training accuracy at depth 3. Marked where the search ran out of time."""
    from pycontree import ConTree

    best, table = ConTree(max_depth=3, time_limit=OPTIMUM_SECONDS), X.to_numpy(float)
    proven = seconds(best.fit, table, y, most=1) < OPTIMUM_SECONDS
    return f"{'' if proven else '≥ '}{100 * np.mean(best.predict(table) == y):.2f}"


def lookahead():
    print_header("Depth 3, held-out accuracy", "Greedy", "Lookahead")
    results = []
    for name, X, y in public_tables():
        results.append([held_out(depth_three(on), X, y)[0] for on in (False, True)])
        print_row(name, *(f"{accuracy:.2f}" for accuracy in results[-1]))
    print_row("Mean", *(f"{accuracy:.2f}" for accuracy in np.mean(results, axis=0)))
    if not find_spec("pycontree"):
        print("\nInstall pycontree to see the distance from the optimum.")
        return
    print_header("Depth 3, training accuracy", "Greedy", "Lookahead", "Optimum")
    for name, X, y in public_tables():
        if not table_index()[name]["categorical"]:
            scores = [100 * depth_three(on)(X, y).score(X, y) for on in (False, True)]
            print_row(name, *(f"{score:.2f}" for score in scores), optimum(X, y))


def costs():
    X, y = load_table("credit_g")
    price = np.where(y == "bad", 5, 1)
    print_header("credit_g, a missed bad loan costs 5", "Cost per applicant, five shuffles")
    for name, given in [("cost_matrix", {"cost_matrix": {"bad": 5}}), ("No costs given", {})]:
        model = hornbeam.DecisionTreeClassifierCV(**given)
        decisions = [cross_val_predict(model, X, y, cv=folds(seed)) for seed in range(5)]
        print_row(name, f"{np.mean([price * (y != each) for each in decisions]):.3f}")
    print_row("Reject everyone", f"{np.mean(y != 'bad'):.3f}")


def speed():
    print_header(
        "Generated, 20 columns", "scikit-learn's side", "hornbeam", "scikit-learn", "Ratio"
    )
    greedy, full = (sklearn.tree.DecisionTreeClassifier(max_depth=limit).fit for limit in (3, None))
    for name, rival, ours, theirs, n_rows, kind in [
        ("Lookahead, depth 3", "greedy", depth_three(True), greedy, 100_000, "continuous"),
        ("Lookahead, depth 3", "greedy", depth_three(True), greedy, 100_000, "few-valued"),
        ("Self-sized", "GridSearchCV, 20 alphas", self_sized, grid_search, 50_000, "continuous"),
        ("Self-sized", "one full tree", self_sized, full, 1_000_000, "continuous"),
    ]:
        X, y = generated(n_rows, 20, kind)
        ours(X[:50_000], y[:50_000])  # Compiles, the first time.
        taken, rival_taken = seconds(ours, X, y), seconds(theirs, X, y)
        times = f"{taken:.2f} s", f"{rival_taken:.2f} s", f"{rival_taken / taken:.1f}×"
        print_row(f"{name}, {n_rows:,} {kind} rows", rival, *times)


def main():
    warnings.filterwarnings("ignore", "The least populated class")
    print(hardware())
    parts = {part.__name__: part for part in (sizing, lookahead, costs, speed)}
    for name in sys.argv[1:] or parts:
        if table_index() or name == "speed":
            parts[name]()
        else:
            print(f"Skipping {name}: ../shared/data is absent.")


if __name__ == "__main__":
    main()
