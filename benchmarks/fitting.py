"""`fit` against scikit-learn and the other peers, with each tree's training score beside its time.

    python -m benchmarks.fitting [part of a case's name ...]

hornbeam gets each table as it is. Peers get text columns as codes, made outside their timing.
"""

import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
import sklearn.tree

import hornbeam
from benchmarks import peers
from benchmarks.cases import CLASSIFICATION, OTHER_TASKS
from benchmarks.measuring import print_header, print_row, timed_in_turns
from benchmarks.tables import as_numbers

LARGE = 2_000_000


def estimator_fit(library, case, X, y, weights, **options):
    """Work that fits, and gives a way to score."""
    model = case.estimator(library, **options)
    if library is hornbeam:
        model.fit(X, y, sample_weight=weights)  # Compiles, if this is the first of its kind.
    return lambda: partial(model.fit(X, y, sample_weight=weights).score, X, y, weights)


def peer_fit(name, case, X, y, weights):
    """The same for another peer, which gives no way to score if it cannot grow this tree."""
    predict = peers.INSTALLED[name](X, y, weights, case.settings)
    return predict and (lambda: np.average(predict() == y, weights=weights))


def time_sides(case, X, y, others):
    """The time and score of each side that can grow this tree."""
    weights = case.weights(len(y))
    numbers = as_numbers(X)
    has_text = {"str", "category"} & set(map(str, getattr(X, "dtypes", ())))
    works = {
        "ours": estimator_fit(hornbeam, case, X, y, weights),
        "alone": estimator_fit(hornbeam, case, X, y, weights, n_jobs=1),
        "theirs": estimator_fit(sklearn.tree, case, numbers if has_text else X, y, weights),
    } | {name: partial(peer_fit, name, case, numbers, y, weights) for name in others}
    timings = timed_in_turns(works)
    return {name: (taken, score()) for name, (taken, score) in timings.items() if score}


def run(cases, others):
    print_header(
        "Case",
        "hornbeam s (score)",
        "scikit-learn s (score)",
        "Ratio",
        "One thread",
        *others,
        "Ratio to fastest",
    )
    large = []
    for case in cases:
        X, y = case.table()
        results = time_sides(case, X, y, others)
        ours, alone, theirs = map(results.pop, ("ours", "alone", "theirs"))
        lead = min((taken for taken, _ in results.values()), default=np.nan) / ours[0]
        shown = [
            "{:.3g} ({:.3f})".format(*result) if result else ""
            for result in (ours, theirs, *map(results.get, others))
        ]
        ratios = [f"{theirs[0] / taken:.1f}×" for taken in (ours[0], alone[0])]
        print_row(case.name, *shown[:2], *ratios, *shown[2:], f"{lead:.1f}×" if results else "")
        if X.shape[0] * X.shape[1] >= LARGE:
            large.append((theirs[0] / ours[0], lead))
    if large and others:
        ratios, leads = zip(*large, strict=True)
        print(
            f"\n{len(large)} cases of {LARGE:,} cells or more: "
            f"geometric mean {geometric_mean(ratios):.1f}×, "
            f"least {min(ratios):.1f}×; least lead over another peer {np.nanmin(leads):.1f}×"
        )


def main(*wanted):
    for cases, others in ((CLASSIFICATION, list(peers.INSTALLED)), (OTHER_TASKS, [])):
        if chosen := [
            case for case in cases if not wanted or any(part in case.name for part in wanted)
        ]:
            run(chosen, others)


if __name__ == "__main__":
    main(*sys.argv[1:])
