"""A training table, encoded and held by the workers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hornbeam.dask import passes
from hornbeam.dask.census import Census, Roles
from hornbeam.dask.parts import Digest, class_factors, encode, joined, weighty_rows
from hornbeam.dask.source import Partitions, grow_on
from hornbeam.dask.workers import Future, Workers
from hornbeam.errors import HornbeamError
from hornbeam.growth.coding import Buckets
from hornbeam.growth.grow import grow, plan_for
from hornbeam.growth.large_table import grow_large
from hornbeam.growth.plan import Plan, Weighting
from hornbeam.growth.settings import Sample, Settings
from hornbeam.threads import Team
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree

SMALL_TABLE = 100_000
"""Rows. Up to here the driver draws them all."""
_MOST_DRAWN = 200_000
_MOST_DRAWN_CELLS = 1 << 23
_ROWS_FOR_BUCKETS = 8192


class SpreadTable:
    """The driver keeps some totals, and a random `drawn` sample of bounded size."""

    def __init__(
        self,
        workers: Workers,
        frame: Any,
        roles: Roles,
        census: Census,
        class_weight: Any,
        seed: int | None,
    ) -> None:
        """With a `seed`, enough rows are drawn to judge a tree on; else only enough for buckets."""
        self.workers, self.census, self.features = workers, census, census.schema.features
        n_rows, room = census.n_rows, max(_MOST_DRAWN_CELLS // len(self.features), 1024)
        self.is_small = n_rows <= min(SMALL_TABLE, room)
        wanted = _ROWS_FOR_BUCKETS if seed is None else min(_MOST_DRAWN, n_rows / 5)
        share = 1.0 if self.is_small and seed is not None else min(min(wanted, room) / n_rows, 1.0)
        factors = class_factors(class_weight, census)
        parts = workers.read(encode, frame, census, roles, factors, (share, seed or 0))
        digests: list[Digest] = workers.client.gather(workers.pick(-1, parts))
        self.parts = [part for part, own in zip(parts, digests, strict=True) if own.n_weighty]
        self.weight = sum(own.weight for own in digests)
        if not self.parts:
            raise HornbeamError("Every weight is zero. Give at least one row a positive weight.")
        if not np.isfinite(self.weight):
            raise HornbeamError("The weights are too large to add up. Divide them by a constant.")
        self.some_weights = np.concatenate([own.some_weights for own in digests])
        self.blanks = np.sum([own.blanks for own in digests], axis=0)
        targets = np.concatenate([own.target_range for own in digests])
        self.target_range = float(targets.min()), float(targets.max())
        drawn = joined([own.drawn for own in digests])
        self.drawn = replace(drawn, columns=replace(drawn.columns, features=self.features))
        self._coded: tuple[Buckets, list[Future]] | None = None

    @property
    def outline(self) -> Sample:
        """No cells, but the rows and the total weight that fractions in parameters refer to."""
        columns = Columns([], self.features, self.census.n_rows)
        return replace(self.drawn, columns=columns, weights=np.array([self.weight]))

    def grow(self, settings: Settings, with_drawn: bool, progress: Callable[[float], None]) -> Tree:
        weighting = Weighting.of(self.some_weights, settings)
        plan = Plan(settings, self.features, self.drawn.n_classes, 1, self.census.n_rows, weighting)
        if self._coded is None:
            self._coded = self._code(plan)
        buckets, codes = self._coded
        source = Partitions(self.workers, plan, buckets, (self.parts, codes), with_drawn)
        return grow_on(source, progress)

    def _code(self, plan: Plan) -> tuple[Buckets, list[Future]]:
        columns = self.drawn.columns
        if columns.n_rows:
            _compile(self.drawn, plan.settings)
        else:  # Hardly a row has weight. Any buckets give the same tree.
            columns = Columns(np.zeros((1, plan.n_features)), self.features, 1)
        buckets = Buckets.fitted(columns, plan.features, Team(1), one_in=1)
        return buckets, self.workers.each(passes.code, [self.parts], buckets)


def _compile(sample: Sample, settings: Settings) -> None:
    """Grow toy trees here first, so that workers on this machine find the kernels in the cache."""
    loose = Settings(criterion=settings.criterion, max_depth=3)
    plan, rows = plan_for(sample, loose, weighty_rows(sample)[:1000])
    grow_large(plan, replace(sample), rows, None, Team(1), lambda _: None)
    grow(replace(sample), loose, rows[:10])
