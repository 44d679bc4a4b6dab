"""The tree as indented text."""

from collections.abc import Iterator

import numpy as np

from hornbeam.errors import HornbeamError
from hornbeam.explain.captions import (
    BREAK_EVEN,
    NO_ROWS,
    SHARE,
    SPREAD,
    Captions,
    Detail,
    beside_a_figure,
    rows_in_words,
)
from hornbeam.explain.literals import percent
from hornbeam.explain.paths import Paths
from hornbeam.explain.phrases import Phrasing
from hornbeam.language import Phrase
from hornbeam.tree.conditions import Levels
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

DEEPEST_INDENT = 24
"""Deeper lines state their depth instead, so that the text grows only as the tree does."""
LEVELS_IN_A_SUMMARY = 8

ALL_ROWS = Phrase("all rows", "全部样本")
DETAILS = Phrase(" ({details})", "（{details}）")
COMMA = Phrase(", ", "，")
DEPTH = Phrase("(depth {depth}) ", "（深度 {depth}）")
MORE_LINES = Phrase("… {n:,} more branches", "… 另有 {n:,} 个分支")


def to_text(
    model: Model, max_depth: int | None = None, max_lines: int | None = None, lang: str = "en"
) -> str:
    """A line per node: its id, the condition that leads to it, and what it holds.

    `max_depth` folds what lies deeper. `max_lines` folds until about that many lines are left.
    """
    tree, captions = model.tree, Captions(model, Detail(), lang)
    depth = _shown_depth(tree, max_depth, max_lines)
    nodes = np.flatnonzero(tree.depth <= depth)
    top = tree.prune(tree.depth == depth)
    clauses = _clauses(top, captions.words, None if max_lines is None else LEVELS_IN_A_SUMMARY)
    lines = [
        f"{margin}[{node}] {clause}{_summary(captions, node, tree.depth[node] == depth)}"
        for node, margin, clause in zip(nodes.tolist(), _margins(top, lang), clauses, strict=True)
    ]
    if max_lines is not None and len(lines) > max_lines:
        lines[max_lines:] = [MORE_LINES(lang, n=len(lines) - max_lines)]
    if tree.spreads_missing and top.saw_missing.any():
        lines.append(SPREAD(lang))
    return "\n".join(lines)


def _shown_depth(tree: Tree, max_depth: int | None, max_lines: int | None) -> int:
    if max_depth is not None and max_depth < 0:
        raise HornbeamError(f"max_depth is {max_depth}. Use 0 or more, or None for the whole tree.")
    depth = tree.max_depth if max_depth is None else max_depth
    if max_lines is None:
        return depth
    levels_that_fit = int((np.bincount(tree.depth).cumsum() <= max_lines).sum())
    return min(depth, max(levels_that_fit - 1, 1))


def _clauses(tree: Tree, words: Phrasing, most: int | None) -> list[str]:
    paths, blanks = Paths(tree), False if tree.spreads_missing else None
    # Merging keeps out of a list the categories that an ancestor has already sent elsewhere.
    return [ALL_ROWS(words.lang)] + [
        words.clause(
            condition if isinstance(condition, Levels) else paths.edges[node], blanks, most
        )
        for node, condition in paths.conditions.items()
    ]


def _margins(tree: Tree, lang: str) -> list[str]:
    margins, below = [""], [""]
    ends, depths = tree.subtree_end.tolist(), tree.depth.tolist()
    for node, parent in enumerate(tree.parent[1:].tolist(), start=1):
        last, depth = ends[node] == ends[parent], depths[node]
        stated = DEPTH(lang, depth=depth) if depth > DEEPEST_INDENT else ""
        margins.append(below[parent] + ("└─ " if last else "├─ ") + stated)
        below.append(below[parent] + ("" if stated else "   " if last else "│  "))
    return margins


def _summary(captions: Captions, node: int, folded: bool) -> str:
    """What follows a node's condition: `→ good (306 rows, 64.7%)`."""
    tree, lang, comma = captions.tree, captions.lang, COMMA(captions.lang)
    answers = [captions.answer(node, output) for output in range(tree.n_outputs)]
    details = [rows_in_words(tree.rows[node], lang) if tree.rows[node] else NO_ROWS(lang)]
    if captions.model.is_classifier and tree.rows[node]:
        details += _rates(captions, node)
    elif not tree.is_leaf[node]:
        details += captions.estimate(node)
    if not tree.is_leaf[node]:
        details += captions.marks(node, 0 if folded else len(tree.children(node)))
    decision = f" → {comma.join(answers)}" if tree.is_leaf[node] else ""
    return decision + DETAILS(lang, details=comma.join(details))


def _rates(captions: Captions, node: int) -> Iterator[str]:
    """The true share of each output's decision or, with costs, of the class dearer to miss."""
    leaf, lang = captions.tree.is_leaf[node], captions.lang
    for output in range(captions.tree.n_outputs):
        position, even = captions.rated(node, output)
        share = percent(captions.shares(node, output)[position])
        label = beside_a_figure(captions.label(position, output), lang)
        yield share if leaf and not captions.watched else SHARE(lang, share=share, label=label)
        if leaf and even > 0:
            yield BREAK_EVEN(lang, share=percent(even))
