"""`export_text`, `plot_tree` and `export_graphviz`, with scikit-learn's signatures.

They take our estimators or scikit-learn's own fitted trees.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hornbeam import atomic
from hornbeam.errors import HornbeamError
from hornbeam.estimators.conversion import as_ours
from hornbeam.estimators.viewing import checked_limit
from hornbeam.explain.captions import Detail
from hornbeam.export.dot import DotStyle, digraph
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema
from hornbeam.view.outline import outline
from hornbeam.view.picture import folding
from hornbeam.view.picture.cards import ANSWER_SIZE, Cards, Style
from hornbeam.view.picture.composition import compose

MOST_LEAVES_ON_AXES = 256


def export_text(
    decision_tree: Any,
    *,
    feature_names: Any = None,
    class_names: Any = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int = 2,
    show_weights: bool = False,
) -> str:
    """The tree in scikit-learn's text form.

    A threshold takes more decimals where `decimals` would put a training row on the wrong side.
    """
    model = _renamed(decision_tree, feature_names, class_names, unnamed="feature_{}")
    return outline(
        model,
        checked_limit(max_depth, "max_depth", 0),
        checked_limit(3 if spacing is None else spacing, "spacing", 1),
        checked_limit(2 if decimals is None else decimals, "decimals", 0),
        show_weights,
    )


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = False,
    precision: int = 3,
    ax: Any = None,
    fontsize: float | None = None,
    fill_colors: Any = None,
) -> list[Any]:
    """Draw our picture on Matplotlib axes, the current ones by default, and return its texts.

    `fontsize` is an upper limit, so that nothing overlaps. `label` changes nothing.
    """
    from hornbeam.view.picture.canvas import paint

    model = _renamed(decision_tree, feature_names, class_names)
    detail = Detail(node_ids, not proportion, impurity, _digits(precision))
    colours = _colours(model, fill_colors)
    style = Style(detail=detail, colours=colours, filled=filled, radius=6.0 * rounded)
    limits = MOST_LEAVES_ON_AXES, checked_limit(max_depth, "max_depth", 0)
    if max_depth is None and model.tree.n_leaves > MOST_LEAVES_ON_AXES:
        limits = folding.FOLDED_ENDS, folding.FOLDED_DEPTH
    shown = folding.unfolded(model.tree, 0, *limits)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    ax.clear()
    drawing = compose(Cards(model, style), shown, direction="down")
    return paint(drawing, ax, fontsize / ANSWER_SIZE if fontsize else math.inf)


def export_graphviz(
    decision_tree: Any,
    out_file: Any = None,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int = 3,
    fontname: str = "helvetica",
    fill_colors: Any = None,
) -> str | None:
    """Graphviz text: returned, or written to a path or an open file. `label` changes nothing."""
    model = _renamed(decision_tree, feature_names, class_names)
    digits = _digits(precision)
    detail = Detail(node_ids, not proportion, impurity, digits, special_characters)
    cards = Cards(model, Style(detail=detail, colours=_colours(model, fill_colors)))
    style = DotStyle(cards.fill if filled else None, rounded, rotate, leaves_parallel, fontname)
    text = digraph(cards.captions, style, checked_limit(max_depth, "max_depth", 0))
    if out_file is None:
        return text
    if hasattr(out_file, "write"):
        out_file.write(text)
    else:
        atomic.write_text(out_file, text)
    return None


def _digits(precision: int) -> int:
    return min(checked_limit(precision, "precision", 0), 17)


def _colours(model: Model, fill_colors: Any) -> list[str]:
    if fill_colors is None or not model.is_classifier:
        return []
    from matplotlib.colors import to_hex

    _check_length(fill_colors, model.tree.n_classes[0], "fill_colors", "classes")
    return [to_hex(colour) for colour in fill_colors]


def _renamed(
    decision_tree: Any, feature_names: Any, class_names: Any, unnamed: str | None = None
) -> Model:
    model = as_ours(decision_tree).model_
    schema = model.schema
    names = [
        unnamed.format(at) if unnamed else feature.name
        for at, feature in enumerate(schema.features)
    ]
    if feature_names is not None:
        names = _column_names(schema, [str(name) for name in feature_names])
    features = [replace(at, name=name) for at, name in zip(schema.features, names, strict=True)]
    target, *others = schema.targets
    if not (target.classes is None or others or class_names is None or type(class_names) is bool):
        labels = _class_names(target.classes.tolist(), class_names)
        target = replace(target, classes=np.array(labels, object))
    return replace(model, schema=Schema(tuple(features), (target, *others), schema.named))


def _column_names(schema: Schema, names: list[str]) -> list[str]:
    own = [feature.name for feature in schema.features]
    _check_length(names, len(own), "feature_names", "columns")
    return own if schema.named and sorted(names) == sorted(own) else names


def _class_names(classes: list[Any], given: Any) -> list[str]:
    """A name for each class, which is never the label of another one."""
    if isinstance(given, Mapping):
        return [str(given.get(label, label)) for label in classes]
    names, labels = [str(name) for name in given], [str(label) for label in classes]
    _check_length(names, len(labels), "class_names", "classes")
    if sorted(names) == sorted(labels):
        return labels
    folded = [label.casefold() for label in labels]
    if sorted(map(str.casefold, names)) == sorted(set(folded)):
        return sorted(names, key=lambda name: folded.index(name.casefold()))
    for name, label in zip(names, labels, strict=True):
        if name.casefold() in folded and name.casefold() != label.casefold():
            raise HornbeamError(
                f'class_names would call the class "{label}" "{name}", which is another class. '
                "List the names in the order of classes_, or give a dict from label to name."
            )
    # Few people know the order in which text labels sort, so an unrelated name keeps its label.
    return [
        f"{name} ({label})" if isinstance(label, str) and name not in label else name
        for name, label in zip(names, classes, strict=True)
    ]


def _check_length(items: Any, wanted: int, parameter: str, things: str) -> None:
    if len(items) != wanted:
        raise HornbeamError(
            f"{parameter} has {len(items)} items, but the tree has {wanted} {things}. "
            "Give one for each."
        )
