"""Runs the installed scikit-learn's tree tests, in place, with our two classes swapped in.

    python -m tests.sklearn_suite.run [pytest options]

Only cases that fit one of our classes count. The run fails if fewer than 85% of them pass, or if
one fails that differences.toml does not explain.
"""

import sys
import tomllib
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import sklearn.ensemble  # keeps scikit-learn's own trees, being imported before the swap
import sklearn.tree

import hornbeam
from hornbeam.estimators.fitted import FittedTree

MODULES = ("sklearn.tree.tests.test_tree", "sklearn.tree.tests.test_monotonic_tree")
LEAST_SHARE = 0.85
DIFFERENCES = tomllib.loads(Path(__file__).with_name("differences.toml").read_text("utf-8"))


class Tally:
    """A pytest plugin that keeps the outcome of each case that called our `fit`."""

    def __init__(self):
        self.outcomes = {}
        self.fitted = False

    def swap(self):
        encode = FittedTree._encode

        def noting(*args, **kwargs):
            self.fitted = True
            return encode(*args, **kwargs)

        FittedTree._encode = noting
        sklearn.tree.DecisionTreeClassifier = hornbeam.DecisionTreeClassifier
        sklearn.tree.DecisionTreeRegressor = hornbeam.DecisionTreeRegressor

    def pytest_runtest_logstart(self):
        self.fitted = False

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and self.fitted and not report.skipped:
            self.outcomes[report.nodeid.split("::")[-1]] = report.passed


def explanation(case):
    for difference in DIFFERENCES["difference"]:
        if any(fnmatchcase(case, pattern.replace("[", "[[]")) for pattern in difference["cases"]):
            return difference
    return {"kind": "UNEXPLAINED", "reason": "not in differences.toml"}


def main(options):
    tally = Tally()
    tally.swap()
    quiet = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
    status = pytest.main([*quiet, *options, "--pyargs", *MODULES], [tally])
    failed = {case: explanation(case) for case, passed in tally.outcomes.items() if not passed}
    for case, difference in failed.items():
        print(f"{case}\n    {difference['kind']}: {difference['reason']}")
    kinds = Counter(difference["kind"] for difference in failed.values())
    total = len(tally.outcomes)
    share = 1 - len(failed) / total if total else 0
    print(
        f"\nscikit-learn {sklearn.__version__}: {total - len(failed)} of the {total} cases that "
        f"fit our classes pass ({share:.1%}). The others: {dict(kinds)}"
    )
    finished = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
    return 0 if finished and share >= LEAST_SHARE and "UNEXPLAINED" not in kinds else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
