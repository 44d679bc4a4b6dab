"""Write two made-up tables of loans, for trying hornbeam.

    python examples/make_loans.py FOLDER

`loans.csv` holds the loans of 2023 and 2024, and `new_loans.csv` those of early 2025, when
applicants owed more and small businesses did worse. The same rows come out on every run.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

PURPOSES = {"car": 0.26, "home": 0.24, "debt": 0.22, "business": 0.16, "education": 0.12}
HOUSING = {"mortgage": 0.42, "rent": 0.38, "own": 0.20}
EMPLOYMENT = {"salaried": 0.66, "self-employed": 0.18, "retired": 0.09, "unemployed": 0.07}
REGIONS = {"north": 0.25, "south": 0.3, "east": 0.25, "west": 0.2}
BLANK_SHARES = {"income": 0.06, "credit_score": 0.04, "housing": 0.03}


def applicants(rng, n, start, days, strain):
    def pick(shares):
        return rng.choice(list(shares), n, p=list(shares.values()))

    employment = pick(EMPLOYMENT)
    age = np.where(employment == "retired", rng.integers(60, 80, n), rng.triangular(19, 34, 66, n))
    income = rng.lognormal(10.7, 0.45, n) * np.where(employment == "unemployed", 0.4, 1)
    return pd.DataFrame(
        {
            "applied": np.datetime64(start) + np.sort(rng.integers(0, days, n)),
            "age": age.astype(int),
            "income": income.round(-2).astype(int),
            "employment": employment,
            "housing": pick(HOUSING),
            "region": pick(REGIONS),
            "credit_score": rng.normal(640 + age, 65).clip(300, 850).astype(int),
            "debt_ratio": (rng.beta(2.5, 5.5, n) + 0.06 * strain).round(2),
            "late_payments": rng.poisson(0.5, n),
            "purpose": pick(PURPOSES),
            "amount": (income * rng.uniform(0.05, 0.5, n)).clip(500).round(-2).astype(int),
        }
    )


def chance_of_default(loans, strain):
    """A few effects that depend on each other. Date, age, region and amount play no part."""
    weak_score = loans["credit_score"] < 620
    log_odds = (
        -3.4
        + 2.6 * weak_score
        + 2.4 * (loans["debt_ratio"] > 0.45)
        + 2.8 * (loans["late_payments"] >= 2)
        + 2.2 * (loans["employment"] == "unemployed")
        + 1.8 * (weak_score & (loans["housing"] == "rent"))
        + (0.6 + 1.8 * strain) * (loans["purpose"] == "business")
    )
    return 1 / (1 + np.exp(-log_odds))


def make_loans(rng, n, first_id, start, days, strain=0):
    loans = applicants(rng, n, start, days, strain)
    loans["status"] = np.where(rng.random(n) < chance_of_default(loans, strain), "bad", "good")
    for name, share in BLANK_SHARES.items():
        loans[name] = loans[name].astype(object).mask(rng.random(n) < share)
    loans.insert(0, "loan_id", [f"L{first_id + row}" for row in range(n)])
    return loans


def write_loans(folder):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    tables = {
        "loans.csv": make_loans(rng, 2000, 10001, "2023-01-01", 731),
        "new_loans.csv": make_loans(rng, 600, 12001, "2025-01-01", 181, strain=1),
    }
    for name, table in tables.items():
        table.to_csv(folder / name, index=False, lineterminator="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write loans.csv and new_loans.csv.")
    parser.add_argument("folder", nargs="?", default=".", help="where to write them")
    write_loans(parser.parse_args().folder)
