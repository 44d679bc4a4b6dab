"""Growth uses threads without harming its caller: other threads, forks and joblib's workers."""

import multiprocessing
import os
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from joblib import Parallel, cpu_count, delayed

import hornbeam
from hornbeam.threads import Team, thread_count

X = np.random.default_rng(0).normal(size=(40_000, 10))
Y = X[:, 0] + X[:, 1] * X[:, 2] > 0


def leaves(_=None):
    return hornbeam.DecisionTreeClassifier(n_jobs=3).fit(X, Y).apply(X).tolist()


def test_fits_on_several_threads_at_once_agree_and_leave_no_thread_behind():
    expected, before = leaves(), set(threading.enumerate())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(leaves, range(3))) == [expected] * 3
    assert set(threading.enumerate()) <= before


def test_one_job_starts_no_thread(monkeypatch):
    def refuse(_):
        raise AssertionError("A thread was started.")

    wide = np.random.default_rng(0).normal(size=(3000, 800))
    monkeypatch.setattr(threading.Thread, "start", refuse)
    model = hornbeam.DecisionTreeClassifier(max_depth=2, max_features=700, n_jobs=1)
    assert model.fit(wide, Y[:3000]).decision_path(wide).shape == (3000, 7)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_a_fit_can_fit():
    expected = leaves()

    def check():
        assert leaves() == expected

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_joblib_worker_takes_only_its_share_of_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert thread_count(None) == thread_count(-1) == cpu_count()
    shares = Parallel(n_jobs=2)(delayed(thread_count)(None) for _ in range(2))
    assert shares == [max(cpu_count() // 2, 1)] * 2


def test_an_error_on_any_thread_reaches_the_caller():
    with Team(3) as team, pytest.raises(ZeroDivisionError):
        team.map(lambda item: 1 / (item - 5), range(100))


def test_a_busy_helper_keeps_no_finished_work_alive():
    release, counts = threading.Event(), np.arange(3)
    watched = weakref.ref(counts)
    with Team(2) as team:
        team.begin(release.wait)
        answers = team.map(counts.item, range(3))
        del counts
        freed = watched() is None
        release.set()
    assert answers == [0, 1, 2]
    assert freed


def test_shares_cover_every_item_once():
    rng = np.random.default_rng(0)
    with Team(4) as team:
        for size in range(30):
            shares = team.shares(rng.integers(0, 10 ** rng.integers(1, 9), size))
            assert [item for share in shares for item in range(size)[share]] == list(range(size))
