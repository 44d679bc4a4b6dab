"""Charts of a fitted tree, in the picture's colours.

Each function draws on `ax`, or on a new figure, and returns the figure. A new figure shows in a
notebook. `path` also writes it, as SVG, PNG or PDF. Of several outputs, the first is charted.
The model may also be a fitted scikit-learn tree.
"""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hornbeam.atomic import PathLike
from hornbeam.data.kinds import position_of
from hornbeam.errors import HornbeamError
from hornbeam.estimators import studies
from hornbeam.estimators.conversion import as_ours
from hornbeam.estimators.fitted import FittedTree
from hornbeam.explain import curves
from hornbeam.explain.evaluation import ClassScores
from hornbeam.explain.holdout import HeldOut, Trial
from hornbeam.explain.importances import permutation_importances
from hornbeam.view import figures, palette
from hornbeam.view.charts import regions, scores
from hornbeam.view.charts.curves import DEPTH, LEAVES, ROWS, draw_curve
from hornbeam.view.charts.importances import draw_impurity, draw_permutation

__all__ = [
    "confusion_matrix",
    "decision_regions",
    "importances",
    "learning_curve",
    "overfitting_curve",
    "predicted_against_actual",
    "pruning_curve",
    "roc",
]


def importances(
    model: FittedTree,
    X: Any = None,
    y: Any = None,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """Importances by impurity, or, given held-out rows, by permutation."""
    model = as_ours(model)
    if X is None:
        return _chart(ax, path, lambda ax: draw_impurity(ax, model.model_, lang))
    found = permutation_importances(_judged(model, X, y))
    return _chart(ax, path, lambda ax: draw_permutation(ax, model.model_, found, lang))


def pruning_curve(
    model: FittedTree,
    X: Any = None,
    y: Any = None,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """The held-out score by number of leaves, with the model's own size marked.

    Without rows, this is the curve by which a self-sizing estimator chose.
    """
    model = as_ours(model)
    if X is not None:
        sample = model._sample(X, y)
        curve = studies.pruning_curve(model, sample, studies.overgrown(model, sample))
    elif sizing := studies.sizing_curve(model):
        curve = sizing
    else:
        raise HornbeamError("This model did not size itself. Pass its training table, X and y.")
    return _chart(ax, path, lambda ax: draw_curve(ax, curve, LEAVES, model.get_n_leaves(), lang))


def overfitting_curve(
    model: FittedTree,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """Training and held-out score of unpruned trees against depth, from the training table."""
    model = as_ours(model)
    curve = curves.depth_curve(studies.overgrown(model, model._sample(X, y)))
    return _chart(ax, path, lambda ax: draw_curve(ax, curve, DEPTH, model.get_depth(), lang))


def learning_curve(
    model: FittedTree,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """Training and held-out score when the model is fitted again on parts of the training table."""
    model = as_ours(model)
    curve = curves.learning_curve(model._sample(X, y), model._refit)
    return _chart(ax, path, lambda ax: draw_curve(ax, curve, ROWS, None, lang))


def decision_regions(
    model: FittedTree,
    X: Any,
    y: Any,
    features: tuple[str | int, str | int] | None = None,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """The rows over the model's answers across two columns, by default its most important.

    The other columns stay at their median or commonest value.
    """
    model = as_ours(model)
    sample, names = model._sample(X, y), [at.name for at in model.model_.schema.features]
    chosen = regions.ranked_columns(model.model_)[:2] if features is None else features
    pair = [] if isinstance(chosen, str) else [position_of(at, names, "features") for at in chosen]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise HornbeamError("Decision regions need two different columns. Pass features=(a, b).")
    plane = regions.plane_of(model.model_, sample.columns, pair)
    return _chart(ax, path, lambda ax: regions.draw_regions(ax, model.model_, plane, sample, lang))


def confusion_matrix(
    model: FittedTree,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """True class by decision on these rows, which should be held-out."""
    found = _class_scores(_judged(model, X, y))
    size = scores.confusion_size(found)
    return _chart(ax, path, lambda ax: scores.draw_confusion(ax, found, lang), size)


def roc(
    model: FittedTree,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """Each class's ROC curve against the rest on these rows, which should be held-out."""
    held = _judged(model, X, y)
    found, colours = _class_scores(held), palette.class_colours(held.trials[0].model)
    return _chart(ax, path, lambda ax: scores.draw_roc(ax, found, colours, lang))


def predicted_against_actual(
    model: FittedTree,
    X: Any,
    y: Any,
    *,
    ax: Axes | None = None,
    path: PathLike | None = None,
    lang: str = "en",
) -> Figure:
    """A regressor's predictions, in ten bands, against the truth on these rows."""
    found = _judged(model, X, y).scores()
    if isinstance(found, ClassScores):
        raise HornbeamError("This chart is for regression. Use confusion_matrix or roc.")
    return _chart(ax, path, lambda ax: scores.draw_bands(ax, found, lang))


def _judged(model: FittedTree, X: Any, y: Any) -> HeldOut:
    knowing = as_ours(model)._knowing(y)
    return HeldOut([Trial(knowing.model_, knowing._sample(X, y))])


def _class_scores(held: HeldOut) -> ClassScores:
    found = held.scores()
    if not isinstance(found, ClassScores):
        raise HornbeamError("This chart is for classifiers. Use predicted_against_actual.")
    return found


def _chart(
    ax: Axes | None,
    path: PathLike | None,
    draw: Callable[[Axes], None],
    size: tuple[float, float] = figures.SIZE,
) -> Figure:
    ax = ax or figures.Chart(size).add_subplot()
    draw(ax)
    figure = ax.get_figure(root=True)
    assert figure is not None
    if path is not None:
        figures.save(figure, path)
    return figure
