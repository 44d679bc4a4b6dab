"""Random mixed tables, and every learner fitted on them."""

import numpy as np
import pandas as pd
import pytest

import hornbeam

AWKWARD_LEVELS = [
    *["plain", "a, b", "x and y", "a or missing", "missing", "<0", "0<=X<200", "{set}", "(a)"],
    *['say "hi"', '"quoted"', "back\\", "two\nlines", "\x1b[31mred", "青绿", "is in", "a; b"],
]

LEARNERS = {
    "cart": lambda: hornbeam.DecisionTreeClassifier(),
    "shallow": lambda: hornbeam.DecisionTreeClassifier(max_depth=4, smoothing=10),
    "costs": lambda: hornbeam.DecisionTreeClassifier(max_depth=5, cost_matrix={"high": 4}),
    "id3": lambda: hornbeam.ID3Classifier(max_depth=4),
    "c45": lambda: hornbeam.C45Classifier(),
    "regressor": lambda: hornbeam.DecisionTreeRegressor(max_depth=5),
}
every_learner = pytest.mark.parametrize("learner", LEARNERS)


def mixed_table(seed, n=250, blanks=0.1):
    """Numbers, counts, dates, moments, flags and awkward categories, and a score that uses them."""
    rng = np.random.default_rng(seed)
    day, second, level = (rng.integers(0, top, n) for top in (900, 10**6, len(AWKWARD_LEVELS)))
    X = pd.DataFrame(
        {
            "size (cm)": rng.normal(size=n),
            "age": rng.integers(18, 70, n).astype(float),
            "a <= b and c": rng.normal(size=n) * 1e-8,
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "seen\nat": pd.Timestamp("2024-03-25", tz="Europe/Paris")
            + pd.to_timedelta(second, "s"),
            "kind": pd.Series(np.array(AWKWARD_LEVELS)[level], dtype="str"),
            "flag": pd.array(rng.random(n) < 0.5, "boolean"),
        }
    )
    signals = [X.iloc[:, 0], X["age"], X.iloc[:, 2], day, second, level % 3, X["flag"]]
    score = sum(pd.Series(signal).astype(float).rank(pct=True) for signal in signals)
    return X.mask(rng.random(X.shape) < blanks), score + rng.normal(0, 0.2, n)


def fitted(learner, seed, **table):
    X, score = mixed_table(seed, **table)
    y = pd.cut(score, [-9, 3.2, 3.9, 9], labels=["low", "mid", "high"]).astype(str)
    y = score if learner == "regressor" else y
    return LEARNERS[learner]().fit(X, y), X, y


def with_flips(X, flips):
    """The table with each row's flip made, as a user would make it."""
    changed = X.copy()
    for row, flip in flips.dropna().items():
        for name, value in flip.items():
            changed.loc[row, name] = value
    return changed
