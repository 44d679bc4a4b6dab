"""`predict` against scikit-learn's, input checks included."""

from functools import partial

import pandas as pd
import sklearn.tree

import hornbeam
from benchmarks.cases import FULL, REFERENCE
from benchmarks.measuring import print_table, timed_in_turns
from benchmarks.tables import generated


def rows():
    X, y = generated(1_200_000, 20)
    train, batch = slice(200_000), X[200_000:]
    for name, settings in (("depth 6", REFERENCE), ("full", FULL)):
        inputs = {
            "1M rows": batch,
            "1M rows, float64": batch.astype(float),
            "1M rows, pandas": pd.DataFrame(batch.astype(float)),
            "one row": batch[:1],
        }
        ours, alone, theirs = (
            model.fit(X[train], y[train])
            for model in (
                hornbeam.DecisionTreeClassifier(**settings),
                hornbeam.DecisionTreeClassifier(**settings, n_jobs=1),
                sklearn.tree.DecisionTreeClassifier(**settings, random_state=0),
            )
        )
        for shape, table in inputs.items():
            ours.predict(table)
            works = {model: partial(model.predict, table) for model in (ours, alone, theirs)}
            own, one, other = (taken for taken, _ in timed_in_turns(works).values())
            times = (f"{taken * 1000:.3g}" for taken in (own, other))
            yield f"{shape}, {name}", *times, f"{other / own:.1f}×", f"{other / one:.1f}×"


def main():
    print_table(("Predict", "hornbeam ms", "scikit-learn ms", "Ratio", "One thread"), rows())


if __name__ == "__main__":
    main()
