"""The tree as indented text."""

import numpy as np

from hornbeam.errors import HornbeamError
from hornbeam.explain.leaves import break_even, training_rates
from hornbeam.explain.literals import count, percent
from hornbeam.explain.outputs import single_outputs
from hornbeam.explain.paths import Paths
from hornbeam.explain.phrases import Phrasing
from hornbeam.explain.row_words import labels
from hornbeam.language import Phrase
from hornbeam.tree.conditions import Levels
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

DEEPEST_INDENT = 24
"""Deeper lines state their depth instead, so that the text grows only as the tree does."""
LEVELS_IN_A_SUMMARY = 8

ALL_ROWS = Phrase("all rows", "全部数据")
ROWS = Phrase("{n} rows", "{n} 行")
ONE_ROW = Phrase("1 row", "1 行")
NO_ROWS = Phrase("no training rows", "无训练数据")
LEAF = Phrase(" → {answer} ({details})", " → {answer}（{details}）")
BRANCH = Phrase(" ({details})", "（{details}）")
COMMA = Phrase(", ", "，")
BREAK_EVEN = Phrase("break-even {rate}", "盈亏平衡点 {rate}")
FORCED = Phrase("forced split", "人工指定的划分")
FOLDED = Phrase(" … {n:,} leaves", " … {n:,} 个叶节点")
DEPTH = Phrase("(depth {depth}) ", "（深度 {depth}）")
MORE_LINES = Phrase("… {n:,} more branches", "… 另有 {n:,} 个分支")
SPREAD = Phrase(
    "A row with a blank takes every branch, in the shares of the training rows.",
    "取值缺失的样本按训练数据的比例进入每个分支。",
)


def to_text(
    model: Model, max_depth: int | None = None, max_lines: int | None = None, lang: str = "en"
) -> str:
    """A line per node: its id, the condition that leads to it, and what it holds.

    `max_depth` folds what lies deeper. `max_lines` folds until about that many lines are left.
    """
    tree, words = model.tree, Phrasing(model, lang)
    depth = _shown_depth(tree, max_depth, max_lines)
    nodes = np.flatnonzero(tree.depth <= depth)
    top = tree.prune(tree.depth == depth)
    clauses = _clauses(top, words, None if max_lines is None else LEVELS_IN_A_SUMMARY)
    summary = _Summaries(model, lang)
    lines = [
        f"{margin}[{node}] {clause}{summary(node, folded=tree.depth[node] == depth)}"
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


class _Summaries:
    """What follows a node's condition: `→ good (306 rows, 64.7%)`."""

    def __init__(self, model: Model, lang: str) -> None:
        self._tree, self._lang = model.tree, lang
        outputs = single_outputs(model)
        self._labels = [labels(single, single.node_answers[0]) for single in outputs]
        self._rates = [training_rates(single) for single in outputs if model.is_classifier]
        self._break_even = None if model.costs is None else break_even(model)
        self._leaves_before = np.append(0, model.tree.is_leaf.cumsum())

    def __call__(self, node: int, folded: bool) -> str:
        tree, lang, comma = self._tree, self._lang, COMMA(self._lang)
        answers = [per_node[node] for per_node in self._labels]
        rows = tree.rows[node]
        rates = [percent(rates[node]) for rates in self._rates if rows]
        details = [(NO_ROWS if rows == 0 else ONE_ROW if rows == 1 else ROWS)(lang, n=count(rows))]
        if tree.is_leaf[node]:
            details += rates
            if self._break_even is not None:
                details.append(BREAK_EVEN(lang, rate=percent(self._break_even[node])))
            return LEAF(lang, answer=comma.join(answers), details=comma.join(details))
        details += map(" ".join, zip(rates, answers, strict=True)) if rates else answers
        if tree.forced[node]:
            details.append(FORCED(lang))
        hidden = self._leaves_before[tree.subtree_end[node]] - self._leaves_before[node]
        return BRANCH(lang, details=comma.join(details)) + FOLDED(lang, n=hidden) * bool(folded)
