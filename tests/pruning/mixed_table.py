"""A small table with every kind of column, blanks, and a noisy target of each kind."""

import numpy as np
import pandas as pd


def mixed_table(n_rows, seed=0):
    """(X, labels, amounts)."""
    rng = np.random.default_rng(seed)
    age, town = rng.uniform(18, 70, n_rows).round(), rng.choice(list("abcde"), n_rows)
    days, debt = rng.integers(0, 365, n_rows), rng.normal(size=n_rows)
    amounts = 2.0 * (debt > 0.3) + (age < 35) + np.isin(town, ["a", "d"]) + days / 365
    amounts += rng.normal(0, 0.6, n_rows)
    X = pd.DataFrame(
        {
            "age": np.where(rng.random(n_rows) < 0.1, np.nan, age),
            "town": pd.Series(town).mask(rng.random(n_rows) < 0.1),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "debt": debt,
            "noise": rng.random(n_rows),
        }
    )
    return X, np.where(amounts > 2.5, "bad", "good"), amounts
