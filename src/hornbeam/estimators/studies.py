"""The fits that charts and the report need beyond the model itself."""

from dataclasses import replace

import numpy as np

from hornbeam.estimators.fitted import FittedTree
from hornbeam.explain import curves
from hornbeam.explain.curves import Curve, Fold
from hornbeam.explain.holdout import HeldOut, Trial, held_out, splits
from hornbeam.explain.split_table import SplitTables
from hornbeam.growth.settings import UNLIMITED, Sample
from hornbeam.language import Phrase
from hornbeam.pruning.recipe import grown
from hornbeam.tree.model import Model
from hornbeam.view.report.evidence import Evidence, is_training_table, same_splits

LEAST_DEPTH = 20
"""Overgrown trees go this deep, or deeper than the model."""

CV_SCORE = Phrase("score (higher is better)", "得分（越高越好）")


def overgrown(estimator: FittedTree, sample: Sample) -> list[Fold]:
    """Per fold, the estimator's greedy tree without pruning or a limit on its size."""
    model = estimator.model_
    depth = max(LEAST_DEPTH, model.tree.max_depth + 4)

    def fit(rows: Sample) -> Model:
        recipe = estimator._recipe(rows)
        settings = replace(recipe.settings, max_depth=depth, max_leaves=UNLIMITED, min_gain=0.0)
        return replace(model, tree=grown(rows, replace(recipe, settings=settings, lookahead=False)))

    return curves.fitted_folds(sample, fit)


def sizing_curve(estimator: FittedTree) -> Curve | None:
    """The curve by which a self-sizing estimator chose its size."""
    if (results := getattr(estimator, "cv_results_", None)) is None:
        return None
    leaves, means, errors = (results[at].to_numpy() for at in ("leaves", "mean_score", "std_error"))
    return (
        Curve(CV_SCORE, leaves, means, np.nan_to_num(errors)) if np.isfinite(means).any() else None
    )


def pruning_curve(estimator: FittedTree, sample: Sample, folds: list[Fold]) -> Curve:
    ccp_cost = estimator._recipe(sample).ccp_cost
    return curves.pruning_curve(folds, ccp_cost, estimator.get_n_leaves())


def gather(estimator: FittedTree, sample: Sample, held: HeldOut | None, lang: str) -> Evidence:
    """Judge the model as well as these rows allow, unless `held` has done so already."""
    model, sizing = estimator.model_, sizing_curve(estimator)
    found = {"pruning": sizing} if sizing and len(sizing.sizes) > 1 else {}
    chosen = estimator._found()
    if not is_training_table(model.tree, sample):
        return Evidence(
            model, sample, False, held or HeldOut([Trial(model, sample)]), chosen, found
        )
    # Folds judge a way of fitting, which says nothing of a tree that was made in another way.
    if held is None and same_splits(estimator._refit(sample).tree, model.tree):
        held = held_out(sample, estimator._refit)
    if held and splits(sample):
        folds = overgrown(estimator, sample)
        found["pruning"] = found.get("pruning") or pruning_curve(estimator, sample, folds)
        found["depth"] = curves.depth_curve(folds)
        found["learning"] = curves.learning_curve(sample, estimator._refit)
    tables = SplitTables(model, sample, estimator._recipe(sample), lang)
    return Evidence(model, sample, True, held, chosen, found, tables)
