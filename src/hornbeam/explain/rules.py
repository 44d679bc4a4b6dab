"""A rule for each leaf, with its figures."""

from functools import cache

import numpy as np
import pandas as pd

from hornbeam.arrays import Floats
from hornbeam.explain.evaluation import ratio, wilson_interval
from hornbeam.explain.leaves import break_even, of_class, training_rates
from hornbeam.explain.outputs import side_by_side
from hornbeam.explain.paths import Paths
from hornbeam.explain.phrases import Phrasing
from hornbeam.tree.model import Model


def rules(model: Model, lang: str = "en") -> pd.DataFrame:
    """A row per leaf, in the order of their ids."""
    table = side_by_side(model, lambda single, _: leaf_figures(single), ("leaf", "rows", "share"))
    table.insert(1, "rule", rule_texts(model, lang))
    return table


def leaf_figures(model: Model) -> pd.DataFrame:
    """The columns of `rules` but the rule, for a model with one output."""
    tree = model.tree
    per_node = {
        "leaf": np.arange(tree.node_count),
        "prediction": model.node_answers[0],
        "rows": tree.rows,
        "share": tree.rows / tree.rows[0],
        **(_class_figures(model) if model.is_classifier else {}),
    }
    return pd.DataFrame({name: values[tree.leaves] for name, values in per_node.items()})


def rule_texts(model: Model, lang: str = "en") -> list[str]:
    """Each leaf's conditions, merged per column."""
    paths, words = Paths(model.tree), Phrasing(model, lang)
    term = cache(lambda step: words.term(paths.conditions[step]))
    return [words.joined(map(term, paths.steps[leaf])) for leaf in model.tree.leaves.tolist()]


def _class_figures(model: Model) -> dict[str, Floats]:
    tree, decided, rate = model.tree, model.node_decisions[:, 0], training_rates(model)
    probability = of_class(tree.value[:, 0], decided)
    seen = np.where(np.isnan(rate), probability, rate)
    lower, upper = wilson_interval(seen, tree.rows)
    overall = tree.counts[0, 0] / tree.counts[0, 0].sum()
    figures = {
        "probability": probability,
        "rate": rate,
        # Smoothing can pull a small leaf's probability outside the interval of its rate.
        "lower": np.minimum(lower, probability),
        "upper": np.maximum(upper, probability),
        "lift": ratio(seen, overall[decided]),
    }
    return figures if model.costs is None else figures | {"break_even": break_even(model)}
