"""The tree in the text form of scikit-learn's `export_text`."""

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.captions import Captions, Detail
from hornbeam.explain.literals import harmless, number
from hornbeam.explain.phrases import OR_MISSING
from hornbeam.tree.conditions import Cut, Interval
from hornbeam.tree.model import Model


def outline(model: Model, max_depth: int, spacing: int, decimals: int, weights: bool) -> str:
    tree, captions, lines = model.tree, Captions(model, Detail()), []

    def add(depth: int, words: str) -> None:
        lines.append(f"{('|' + ' ' * spacing) * depth}|{'-' * spacing} {words}\n")

    for node in np.flatnonzero(tree.depth - 1 <= max_depth).tolist():
        depth = int(tree.depth[node])
        if node:
            add(depth - 1, _clause(captions, node, decimals))
        if tree.is_leaf[node]:
            add(depth, _leaf(captions, node, decimals, weights))
        elif depth > max_depth:
            levels = tree.depth[node : tree.subtree_end[node]].max() - depth + 1
            add(depth, f"truncated branch of depth {levels}")
    return "".join(lines)


def _clause(captions: Captions, node: int, decimals: int) -> str:
    condition = captions.edges[node]
    feature = captions.model.schema.features[condition.feature]
    blanks = condition.saw_missing and captions.takes_blanks(node)
    cut = (condition.high or condition.low) if isinstance(condition, Interval) else None
    if not isinstance(condition, Interval) or not cut or not feature.is_plain_number:
        return captions.words.clause(condition, blanks)
    known = f"{harmless(feature.name)} {'<=' if condition.high else '> '} {_fixed(cut, decimals)}"
    return OR_MISSING("en", known=known) if blanks else known


def _fixed(cut: Cut, decimals: int) -> str:
    for places in range(decimals, decimals + 13):
        if cut.below <= float(text := f"{cut.at:.{places}f}") < cut.above:
            return text
    return number(cut.at)


def _leaf(captions: Captions, node: int, decimals: int, weights: bool) -> str:
    def listed(values: Floats) -> str:
        return "[" + ", ".join(f"{value:.{decimals}f}" for value in values) + "]"

    tree = captions.tree
    if not captions.model.is_classifier:
        return f"value: {listed(tree.value[node, :, 0])}"
    outputs = range(tree.n_outputs)
    counts = " ".join(listed(tree.counts[node, at, : tree.n_classes[at]]) for at in outputs)
    labels = ", ".join(captions.answer(node, at) for at in outputs)
    return f"weights: {counts} class: {labels}" if weights else f"class: {labels}"
