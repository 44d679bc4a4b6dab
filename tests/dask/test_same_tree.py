"""A cluster of worker processes grows the tree that a fit in memory grows."""

import os
import signal
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.dask import settling, workers
from hornbeam.estimators.progress import watching
from tests.dask.frames import assert_as_in_memory, events

REFERENCE = {"max_depth": 6, "min_samples_split": 4, "min_samples_leaf": 2}


@pytest.fixture(autouse=True)
def _nodes_of_a_thousand_rows_are_large(task_bytes):
    task_bytes(750_000)


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(**REFERENCE),
        DecisionTreeClassifier(criterion="entropy"),
        DecisionTreeClassifier(class_weight="balanced", min_weight_fraction_leaf=0.01),
        DecisionTreeClassifier(
            ccp_alpha=0.002, ccp_cost="error", smoothing=3, min_samples_leaf=0.002
        ),
        DecisionTreeClassifier(**REFERENCE, smoothing=50, keep_decisions=True),
        DecisionTreeRegressor(**REFERENCE),
        DecisionTreeRegressor(ccp_alpha=0.001, min_impurity_decrease=1e-4),
    ],
    ids=repr,
)
def test_on_uneven_and_empty_partitions(estimator, client):
    frame = events(regression=isinstance(estimator, DecisionTreeRegressor))
    assert assert_as_in_memory(estimator, frame, client).get_n_leaves() > 8


@pytest.mark.parametrize("by", ["amount", "y"])
def test_on_sorted_partitions(by, client):
    frame = events().sort_values(by)
    assert_as_in_memory(DecisionTreeClassifier(**REFERENCE), frame, client, *range(400, 4000, 400))


def test_with_a_class_and_a_category_that_one_partition_has(client):
    frame = events()
    frame.loc[3900:, ["shop", "y"]] = "airport", "fraud"
    frame.loc[:999, "shop"] = None
    model = assert_as_in_memory(DecisionTreeClassifier(max_depth=4), frame, client, 1000, 3900)
    assert set(model.predict(frame[3900:])) == {"fraud"}


@pytest.mark.parametrize("regression", [False, True])
def test_with_weights_that_one_partition_lacks(regression, client):
    frame = events(regression=regression)
    rng = np.random.default_rng(1)
    frame["w"] = rng.exponential(size=4000) if regression else rng.integers(0, 4, 4000)
    frame.loc[:499, "w"] = 0
    learner = (
        DecisionTreeRegressor() if regression else DecisionTreeClassifier(class_weight={"low": 2})
    )
    assert_as_in_memory(learner.set_params(max_depth=5), frame, client, 500, 3000, weight="w")


def test_a_large_offset_in_the_target_cancels_nothing(client):
    frame = events(regression=True).sort_values("y")
    frame["y"] = 1e9 + (frame.y > 0) * 2.0**-10 + (frame.y > 1) * 2.0**-12
    assert_as_in_memory(DecisionTreeRegressor(max_depth=4), frame, client)


def test_with_many_levels_declared_categories_and_odd_types(client):
    frame, rng = events(), np.random.default_rng(2)
    frame["postcode"] = rng.integers(0, 600, 4000)
    frame["shop"] = frame.shop.astype("category")
    frame["when"] = frame.when.dt.tz_localize("Asia/Shanghai")
    frame["price"] = [Decimal(int(cents)) / 100 for cents in rng.integers(0, 10**6, 4000)]
    frame["wait"] = pd.to_timedelta(rng.integers(0, 10**6, 4000), "s")
    frame["nothing"] = pd.Series([None] * 4000, dtype="str")
    frame["y"] = (frame.y == "low") ^ (frame.postcode % 7 == 0)
    chosen = ["postcode", "shop", "member"]
    for categories in ("auto", chosen):
        estimator = DecisionTreeClassifier(max_depth=3, categorical_features=categories)
        assert_as_in_memory(estimator, frame, client)


@pytest.mark.parametrize("n_rows", [1, 3])
def test_on_hardly_any_rows(n_rows, client):
    assert_as_in_memory(DecisionTreeClassifier(), events()[:n_rows], client, 0)


def test_noise_is_settled_in_bounded_portions(client, task_bytes, monkeypatch):
    rng, sizes, jobs_for = np.random.default_rng(3), [], settling.jobs_for
    frame = pd.DataFrame(rng.normal(size=(200_000, 2)), columns=["a", "b"])
    frame = frame.mask(rng.random((200_000, 2)) < 0.05).assign(y=rng.integers(0, 2, 200_000))

    def watched(*arguments):
        for job in jobs_for(*arguments):
            sizes.append((job.n_cells.sum(), job.continues))
            yield job

    task_bytes(20_000 * settling.BYTES_PER_CELL)
    monkeypatch.setattr(settling, "jobs_for", watched)
    monkeypatch.setattr(workers, "_MOST_PARCELS", 10)
    assert_as_in_memory(DecisionTreeClassifier(max_depth=2), frame, client, 70_000)
    assert sum(continues for _, continues in sizes) > 5
    assert max(size for size, _ in sizes) < 40_000


def test_killing_a_worker_during_the_fit_changes_nothing(client):
    killed = []

    def kill_once(done):
        if not killed and 0.3 < done < 1 and (held := client.has_what()):
            fullest = max(held, key=lambda worker: len(held[worker]))
            if any(str(key).startswith("code") for key in held[fullest]):
                killed.append(client.run(os.getpid, workers=[fullest])[fullest])
                os.kill(killed[0], signal.SIGTERM)

    with watching(kill_once):
        assert_as_in_memory(DecisionTreeClassifier(**REFERENCE), events(), client, 900, 2000, 3000)
    client.wait_for_workers(2, timeout=60)
    assert len(killed) == 1
    assert killed[0] not in client.run(os.getpid).values()
