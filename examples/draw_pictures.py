"""Draw the picture that the README and the docs show.

python examples/draw_pictures.py
"""

import tempfile
from pathlib import Path

import pandas as pd
from make_loans import write_loans

import hornbeam

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_loans(folder)
        loans = pd.read_csv(Path(folder) / "loans.csv", parse_dates=["applied"])
    X, y = loans.drop(columns=["loan_id", "status"]), loans["status"]
    hornbeam.DecisionTreeClassifier(max_leaf_nodes=7).fit(X, y).plot(IMAGES / "loans.svg")
