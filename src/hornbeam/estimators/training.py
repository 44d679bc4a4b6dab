"""Fits an estimator and judges it, from one encoding of the table."""

import time
from dataclasses import dataclass
from threading import Event
from typing import Any

from hornbeam.estimators.base import TreeEstimator
from hornbeam.estimators.progress import Progress
from hornbeam.explain.holdout import HeldOut, Trial, held_out
from hornbeam.growth.settings import Sample
from hornbeam.kernels.compiler import announcing
from hornbeam.tree.model import Model

_NO_EFFECT_ON_THE_TREE = ("n_jobs", "verbose")


@dataclass(frozen=True, eq=False)
class Training:
    """A fitted estimator of one output, the rows that it was fitted on, and how long it took."""

    estimator: TreeEstimator
    sample: Sample
    seconds: float
    compiled: bool
    """Whether those seconds include compiling."""

    @property
    def model(self) -> Model:
        return self.estimator.model_

    @property
    def chosen(self) -> dict[str, Any]:
        """What a self-sizing estimator chose; empty for any other."""
        return self.estimator._found()

    @property
    def settings(self) -> dict[str, Any]:
        """The criterion, unless it was chosen, and each parameter that is not at its default."""
        defaults = type(self.estimator)().get_params()
        changed = {
            name: value
            for name, value in self.estimator.get_params().items()
            if name not in _NO_EFFECT_ON_THE_TREE and value != defaults[name]
        }
        return ({} if "criterion" in self.chosen else {"criterion": self.model.criterion}) | changed

    def held_out(self, seed: int = 0, progress: Progress | None = None) -> HeldOut | None:
        """Repeat the whole fit without some rows, to judge it on them."""
        return held_out(self.sample, self.estimator._refit, seed, progress)

    def tested(self, X: Any, y: Any) -> HeldOut:
        """The model itself, to be judged on another table."""
        judged = self.estimator._knowing(y)
        return HeldOut([Trial(judged.model_, judged._sample(X, y))])


def train(estimator: TreeEstimator, X: Any, y: Any, progress: Progress | None = None) -> Training:
    """As `estimator.fit(X, y)`, but keeping the encoded table."""
    start, compiled = time.perf_counter(), Event()
    with announcing(compiled.set):
        schema, sample = estimator._encode(X, y)
        estimator.model_ = estimator._learn(schema, sample, progress)
    return Training(estimator, sample, time.perf_counter() - start, compiled.is_set())
