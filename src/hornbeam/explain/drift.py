"""Each leaf in training beside the same leaf on newer rows, flagged only beyond chance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.explain.evaluation import ratio, wilson_interval
from hornbeam.explain.leaves import training_rates
from hornbeam.explain.outputs import side_by_side
from hornbeam.explain.rules import rule_texts
from hornbeam.tree import routing
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

FALSE_ALARMS = 0.01
"""The chance allowed that any leaf at all is flagged when nothing has changed."""
OPTIMISM_PER_SPLIT = 1.5
"""In squared standard errors. With none, most trees grown on noise are flagged on more noise."""
OPTIMISM_PER_LEVEL = 0.4
"""On noise, the best subset of L categories moves each side by about L / π squared errors."""


@dataclass(frozen=True, eq=False)
class _Arrivals:
    """An item for each leaf that each new row reaches."""

    rows: Ints
    places: Ints
    """Positions among the leaves."""
    fractions: Floats
    weights: Floats
    n_leaves: int

    def total(self, amounts: Array) -> Floats:
        return np.bincount(self.places, amounts, self.n_leaves).astype(float)

    def mean(self, amounts: Array) -> Floats:
        return ratio(self.total(self.weights * amounts), self.total(self.weights))

    @property
    def efficiency(self) -> float:
        """What a weighted row is worth as evidence, beside an unweighted one (Kish)."""
        weights = self.weights / self.weights.max()
        return float(
            weights.sum() ** 2 / self.fractions.sum() / (weights**2 / self.fractions).sum()
        )


def drift(
    model: Model,
    columns: Columns,
    targets: Array | None = None,
    weights: Floats | None = None,
    lang: str = "en",
) -> pd.DataFrame:
    """A row per leaf. `targets` and `weights` are a `Sample`'s; without them, shares alone.

    `attrs` holds the population stability index, `psi`, and its mean by chance, `psi_by_chance`.
    """
    if not columns.n_rows:
        raise HornbeamError("The table has no rows to check.")
    tree, arrivals = model.tree, _arrivals(model, columns, weights)
    level = FALSE_ALARMS / (tree.n_leaves * (1 if targets is None else 1 + tree.n_outputs))
    then, now = tree.rows[tree.leaves], arrivals.total(arrivals.fractions)
    shared = {"leaf": tree.leaves, "rule": rule_texts(model, lang), **_shares(tree, then, now)}

    def rates(single: Model, output: int) -> pd.DataFrame:
        figures = {"prediction": single.node_answers[0][tree.leaves]}
        if targets is not None:
            compare = _class_rates if model.is_classifier else _means
            before, after, chance = compare(single, arrivals, targets[output][arrivals.rows])
            figures |= {"training_rate": before, "new_rate": after, "rate_drifted": chance < level}
        return pd.DataFrame(shared | figures)

    table = side_by_side(model, rates, shared)
    chance = _chance_of(tree, then / then.sum(), then.sum(), now / now.sum(), now.sum())
    table["share_drifted"] = chance < level
    table["drifted"] = table.filter(regex="^(rate|share)_drifted").any(axis=1)
    by_chance = (np.count_nonzero(then) - 1) * (1 / then.sum() + 1 / now.sum())
    table.attrs = {"psi": float(table["psi"].sum()), "psi_by_chance": float(by_chance)}
    return table


def _shares(tree: Tree, then: Floats, now: Floats) -> dict[str, Array]:
    return {
        "training_rows": then,
        "new_rows": now if tree.spreads_missing else now.astype(int),
        "training_share": then / then.sum(),
        "new_share": now / now.sum(),
        "psi": _stability_terms(then, now),
    }


def _arrivals(model: Model, columns: Columns, weights: Floats | None) -> _Arrivals:
    tree = model.tree
    rows, leaves, fractions = routing.reach(tree, columns)
    weighed = fractions if weights is None else fractions * weights[rows]
    counted = weighed > 0
    places = np.searchsorted(tree.leaves, leaves[counted])
    return _Arrivals(rows[counted], places, fractions[counted], weighed[counted], tree.n_leaves)


def _stability_terms(then: Floats, now: Floats) -> Floats:
    """(new − old) · ln(new / old) of the shares. An empty leaf counts up to half a row."""
    old, new = (
        np.where(rows > 0, rows, np.minimum(0.5, other / other.sum() * rows.sum())) / rows.sum()
        for rows, other in ((then, now), (now, then))
    )
    return np.asarray(np.nan_to_num((new - old) * np.log(ratio(new, old))))


def _class_rates(model: Model, arrivals: _Arrivals, truth: Ints) -> tuple[Floats, Floats, Floats]:
    """Each leaf's rate of its decided class, then and now, and the chance of such a difference."""
    tree, leaves = model.tree, model.tree.leaves
    decided = model.node_decisions[leaves, 0]
    before, after = training_rates(model)[leaves], arrivals.mean(truth == decided[arrivals.places])
    then = tree.rows[leaves] * arrivals.efficiency
    now = arrivals.total(arrivals.fractions) * arrivals.efficiency
    return before, after, _chance_of(tree, before, then, after, now)


def _means(model: Model, arrivals: _Arrivals, truth: Floats) -> tuple[Floats, Floats, Floats]:
    """Each leaf's mean (or median), then and now, and the chance of such a difference."""
    tree = model.tree
    before, after = tree.value[tree.leaves, 0, 0], arrivals.mean(truth)
    then, now = tree.rows[tree.leaves], arrivals.total(arrivals.fractions)
    variance = arrivals.mean((truth - after[arrivals.places]) ** 2) * ratio(now, now - 1)
    freedom = np.maximum(now - 1, 0)
    # A few rows can agree by luck, so no leaf is taken to be steadier than the average leaf.
    variance = np.maximum(variance, np.nansum(variance * freedom) / max(freedom.sum(), 1))
    variance = np.maximum(variance / arrivals.efficiency, (1e-9 * before) ** 2)
    if model.criterion == "absolute_error":
        medians = pd.Series(truth).groupby(arrivals.places).median()
        after, variance = medians.reindex(range(tree.n_leaves)).to_numpy(), variance * np.pi / 2
    beyond = abs(after - before) - _optimism(tree) * np.sqrt(ratio(variance, then))
    error = np.sqrt(variance * ratio(then + now, then * now))
    score = np.maximum(beyond, 0) / np.maximum(error, 1e-300)
    return before, after, 2 * special.stdtr(freedom, -score)


def _optimism(tree: Tree) -> Floats:
    """Standard errors by which each leaf's training figures may flatter it.

    Every split above it was the best of many on those very rows, and parting categories in two
    has as many ways to fit noise as there are categories.
    """
    binary = np.diff(tree.child_start) == 2
    levels = np.maximum(np.diff(tree.level_start) - 2, 0) * binary
    per_split = OPTIMISM_PER_SPLIT + OPTIMISM_PER_LEVEL * levels
    return np.sqrt(tree.sum_down(np.append(0, per_split[tree.parent[1:]]))[tree.leaves])


def _chance_of(tree: Tree, before: Floats, then: Any, after: Floats, now: Any) -> Floats:
    """How often a leaf's share of `then` and of `now` rows differ so by chance (Yates's G-test)."""
    before = np.clip(after, *wilson_interval(before, then, _optimism(tree)))
    pooled = ratio(before * then + after * now, then + now)
    excess = np.maximum(abs(before - pooled) * then - 0.5, 0) * np.sign(before - pooled)
    statistic = sum(
        special.kl_div(rows * pooled + shift, rows * pooled)
        + special.kl_div(rows * (1 - pooled) - shift, rows * (1 - pooled))
        for rows, shift in ((then, excess), (now, -excess))
    )
    chance: Floats = special.chdtrc(1, 2 * np.maximum(statistic, 0))
    return chance
