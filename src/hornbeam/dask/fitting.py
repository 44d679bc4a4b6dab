"""Fits an estimator on a Dask DataFrame. Only growth differs from a fit in memory."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from hornbeam.dask.census import Roles, take_census
from hornbeam.dask.clients import check_frame, connected, explaining_failures
from hornbeam.dask.scope import check_estimator
from hornbeam.dask.table import SpreadTable
from hornbeam.dask.workers import Workers
from hornbeam.data.cells import quoted
from hornbeam.data.names import advice
from hornbeam.errors import HornbeamError
from hornbeam.estimators.progress import Progress, progress_for
from hornbeam.explain.holdout import HeldOut, Trial, held_out, subsample
from hornbeam.growth.settings import Sample
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

if TYPE_CHECKING:
    from hornbeam.estimators.base import TreeEstimator


_MOST_LEAVES = 100_000
"""Before a self-sizing tree is pruned, unless the user sets `min_samples_leaf`."""
_CHOSEN_AFTER_GROWTH = ("ccp_cost", "smoothing")


def fit[Estimator: "TreeEstimator"](
    estimator: Estimator, frame: Any, target: Any, client: Any = None, *, sample_weight: Any = None
) -> Estimator:
    """Fit the estimator on a Dask DataFrame, and return it as an ordinary fitted model.

    Parameters
    ----------
    estimator : a CART classifier or regressor, self-sizing or not
    frame : dask.dataframe.DataFrame
        Every column but the target and the weights is a feature.
    target : the name of the column to predict
    client : distributed.Client, optional
        By default the current one, or else a cluster on this machine for the length of the call.
    sample_weight : the name of a column of weights, optional
    """
    job = ClusterFit(estimator, frame, target, sample_weight)
    with connected(client) as client:
        job.run(client, progress_for(estimator.verbose, type(estimator).__name__))
    return estimator


def _roles(frame: Any, target: Any, weight: Any) -> Roles:
    check_frame(frame)
    labels = list(frame.columns)
    for parameter, label in {"target": target, "sample_weight": weight}.items():
        if parameter == "sample_weight" and label is None:
            continue
        if not isinstance(label, str | int):
            raise HornbeamError(
                f"On a cluster, {parameter} is the name of one column of the frame."
            )
        if label not in labels:
            near = advice(str(label), list(map(str, labels)))
            raise HornbeamError(f"{parameter}: the frame has no column {quoted(label)}. {near}")
    if not (features := [label for label in labels if label not in (target, weight)]):
        raise HornbeamError("The frame has no column to learn from besides the target.")
    return Roles(features, target, weight)


class ClusterFit:
    """One fit. Making it checks the request; `run` does the work."""

    table: SpreadTable

    def __init__(self, estimator: Any, frame: Any, target: Any, weight: Any = None) -> None:
        check_estimator(estimator, weighted=weight is not None)
        self.estimator, self.frame, self.roles = estimator, frame, _roles(frame, target, weight)
        self.sizes_itself = hasattr(estimator, "cv")

    def run(self, client: Any, progress: Progress | None = None, seed: int | None = None) -> None:
        """Fit the estimator. With a `seed`, rows are drawn for `held_out` too."""
        estimator, workers, self._report = self.estimator, Workers(client), progress
        if seed is None and self.sizes_itself:
            from sklearn.utils import check_random_state

            seed = int(check_random_state(estimator.random_state or 0).randint(2**31))
        with explaining_failures():
            about = self.roles, estimator._classifies, estimator.categorical_features
            census = take_census(workers, self.frame, *about)
            self.table = SpreadTable(
                workers, self.frame, self.roles, census, estimator.class_weight, seed
            )
            self._grown: Callable[[bool], Tree] = cache(self._grow)
            estimator.model_ = self._learn()
        if progress:
            progress(1.0)

    def held_out(self, seed: int, progress: Progress | None = None) -> HeldOut | None:
        """A tree grown without the drawn rows, sized on half of them and judged on the rest."""
        drawn, self._report = self.table.drawn, progress
        if self.table.is_small:
            return held_out(drawn, self.estimator._refit, seed, progress)
        sizing, test = (subsample(drawn, np.arange(half, drawn.n_rows, 2)) for half in (0, 1))
        with explaining_failures():
            model = self._learn_from(self._twin()[0], sizing, lambda _: self._grown(False))
        return HeldOut([Trial(model, test)], self.table.census.n_rows - drawn.n_rows)

    def _learn(self) -> Model:
        estimator, table = self.estimator, self.table
        if self.sizes_itself and table.is_small:
            whole: Model = estimator._learn(table.census.schema, table.drawn, self._report)
            return whole
        twin, settled = self._twin()
        model = self._learn_from(twin, table.drawn, self._grown)
        if self.sizes_itself:
            estimator.best_params_ = settled | twin.best_params_
            estimator.ccp_alpha_, estimator.cv_results_ = twin.ccp_alpha_, twin.cv_results_
        return replace(model, parameters=estimator._parameters())

    def _learn_from(self, twin: Any, rows: Sample, grower: Callable[[bool], Tree]) -> Model:
        model: Model = twin._learn(self.table.census.schema, replace(rows, grower=grower))
        return model

    def _twin(self) -> tuple[Any, dict[str, Any]]:
        """A copy with one way of growing, as each rival costs a tree; and what that settles."""
        twin, settled = copy.copy(self.estimator), {}
        if self.sizes_itself:
            least = max(self.table.census.n_rows // _MOST_LEAVES, 1)
            usual = twin._plain | {"min_samples_leaf": least}
            settled = {n: usual[n] for n in twin._open() if n not in _CHOSEN_AFTER_GROWTH}
            # The held-out rows are scored in five parts, which gives the standard error.
            twin.set_params(**settled, cv=5)
        return twin, settled

    def _grow(self, with_drawn: bool) -> Tree:
        n_trees = 1 + self.sizes_itself
        before, report = (n_trees - 1) * with_drawn, self._report or (lambda _: None)
        settings = self._twin()[0]._settings(self.table.outline)
        return self.table.grow(settings, with_drawn, lambda done: report((before + done) / n_trees))
