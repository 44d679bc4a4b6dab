"""The words on a drawn node, which the picture and the Graphviz text share."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.leaves import break_even
from hornbeam.explain.literals import count, figure, harmless, listing, percent
from hornbeam.explain.paths import Edges
from hornbeam.explain.phrases import Phrasing
from hornbeam.language import Phrase
from hornbeam.tree.model import Model

MOST_OUTPUTS = 4
MOST_LEVELS = 16

ROWS = Phrase("{n} rows", "{n} 行")
ONE_ROW = Phrase("1 row", "1 行")
NO_ROWS = Phrase("no training rows", "无训练样本")
OF_ALL = Phrase("{share} of all rows", "占全部的 {share}")
RIGHT = Phrase("{part} of {whole} ({share})", "{part}/{whole}（{share}）")
RATE = Phrase("{share} {label} ({part} of {whole})", "{label} 占 {share}（{part}/{whole}）")
SHARE = Phrase("{share} {label}", "{label} 占 {share}")
CLASS = Phrase("class {label}", "类别 {label}")
PREDICTS = Phrase("predicts {numbers}", "预测值 {numbers}")
BREAK_EVEN = Phrase("break-even {share}", "盈亏平衡点 {share}")
FORCED = Phrase("chosen by hand", "人工指定")
FOLDED = Phrase("{n} leaves folded", "已折叠 {n} 个叶节点")
LEFT_OUT = Phrase("{n} small branches not shown", "另有 {n} 个小分支未显示")
ROUTE_OF_BLANKS = Phrase("blanks and unseen categories go this way", "缺失值和未见过的类别走此分支")
SPREAD = Phrase(
    "A blank goes down every branch, in proportion to its rows.",
    "缺失值按各分支的样本比例进入所有分支。",
)
MORE_OUTPUTS = Phrase("and {n} more outputs", "另有 {n} 个输出")
IMPURITY = {
    "gini": Phrase("Gini", "基尼值"),
    "entropy": Phrase("entropy", "信息熵"),
    "gain_ratio": Phrase("entropy", "信息熵"),
    "squared_error": Phrase("squared error", "平方误差"),
    "absolute_error": Phrase("absolute error", "绝对误差"),
    "poisson": Phrase("half Poisson deviance", "半泊松偏差"),
}


@dataclass(frozen=True)
class Detail:
    """How much a node says."""

    ids: bool = True
    counts: bool = True
    """If not, shares alone."""
    impurity: bool = False
    digits: int = 4
    symbols: bool = True
    """Whether to write ≤ for <=."""


def rows_in_words(rows: float, lang: str) -> str:
    return ONE_ROW(lang) if rows == 1 else ROWS(lang, n=count(rows))


def beside_a_figure(label: str, lang: str) -> str:
    """A class's label, such that "30% 1" reads "30% class 1"."""
    return CLASS(lang, label=label) if re.fullmatch(r"-?[\d.]+", label) else label


class Captions:
    """The lines of text for one model's nodes and edges."""

    def __init__(self, model: Model, detail: Detail, lang: str = "en") -> None:
        self.model, self.tree, self.detail, self.lang = model, model.tree, detail, lang
        self.words, self.edges = Phrasing(model, lang), Edges(model.tree)
        self.outputs = range(min(model.tree.n_outputs, MOST_OUTPUTS))

    @cached_property
    def _break_evens(self) -> Floats:
        return break_even(self.model)

    @cached_property
    def watched(self) -> tuple[int, float] | None:
        """Of two classes with costs: the one that is dearer to miss, and its break-even rate."""
        if self.tree.max_n_classes != 2 or not 0 < (rate := float(self._break_evens[0])) < 1:
            return None
        decided = self.decision(0)
        return (decided, rate) if rate <= 0.5 else (1 - decided, 1 - rate)

    def rated(self, node: int, output: int = 0) -> tuple[int, float]:
        """The class whose share a node states, and its break-even rate, or NaN without costs."""
        return self.watched or (self.decision(node, output), float(self._break_evens[node]))

    def edge(self, node: int, most: int = MOST_LEVELS) -> str:
        """The answer that leads to a node."""
        words = self.words.answer(self.edges[node], most)
        return "≤" + words[2:] if self.detail.symbols and words.startswith("<= ") else words

    def rule(self, node: int, gap: str = " ") -> str:
        """The way to a node, with `gap` between its clauses."""
        terms = (self.words.term(condition, MOST_LEVELS) for condition in self.edges.down_to(node))
        return self.words.joined(terms, gap)

    def takes_blanks(self, node: int) -> bool:
        """Whether the edge into a node is the one route of blanks."""
        return self.edges[node].missing and not self.tree.spreads_missing

    @cached_property
    def weighted(self) -> bool:
        """Whether class shares come from weights, and so are not counts of rows."""
        # Where blanks are spread, rows are known only by their weights.
        by_class = self.tree.spreads_missing and self.model.parameters.get("class_weight")
        as_rows = np.allclose(self.tree.rows, self.tree.weighted_n_node_samples, atol=0)
        return bool(by_class) or not as_rows

    def decision(self, node: int, output: int = 0) -> int:
        return int(self.model.node_decisions[node, output])

    def shares(self, node: int, output: int = 0) -> Floats:
        """The true class shares, whatever smoothing has made of the probabilities."""
        counts = self.tree.counts[node, output, : self.tree.n_classes[output]]
        shares: Floats = counts / (counts.sum() or 1.0)
        return shares

    def label(self, position: int, output: int = 0) -> str:
        classes = self.model.schema.targets[output].classes
        assert classes is not None
        return harmless(classes[position])

    def number(self, value: float) -> str:
        return figure(value, self._digits)

    @cached_property
    def _digits(self) -> int:
        # Predictions of a billion plus small steps need more digits to tell apart.
        values = self.tree.value[:, 0, 0]
        lost = np.log10(abs(values).max() / np.ptp(values)) if np.ptp(values) else 0.0
        return min(self.detail.digits + max(0, int(lost)), 17)

    def headings(self, node: int) -> list[str]:
        """A split's question, or a leaf's decision for each output."""
        if not self.tree.is_leaf[node]:
            return [self.words.question(node)]
        answers = [self.answer(node, output) for output in self.outputs]
        if self.tree.n_outputs == 1:
            return answers
        names = [harmless(target.name) for target in self.model.schema.targets]
        return [f"{name}: {answer}" for name, answer in zip(names, answers, strict=False)]

    def answer(self, node: int, output: int = 0) -> str:
        if self.model.is_classifier:
            return self.label(self.decision(node, output), output)
        return self.number(self.tree.value[node, output, 0])

    def estimate(self, node: int) -> list[str]:
        """What a regression tree would predict if it ended at this split."""
        if self.model.is_classifier:
            return []
        numbers = (self.answer(node, output) for output in range(self.tree.n_outputs))
        return [PREDICTS(self.lang, numbers=listing(numbers, MOST_OUTPUTS))]

    def facts(self, node: int) -> list[str]:
        """The lines under the heading."""
        tree, lang = self.tree, self.lang
        if not tree.rows[node]:
            return [NO_ROWS(lang)]
        of_all = OF_ALL(lang, share=percent(tree.rows[node] / tree.rows[0]))
        rows = [rows_in_words(tree.rows[node], lang)] if self.detail.counts else []
        if not tree.is_leaf[node]:
            lines = [*(rows or [of_all]), *self.estimate(node)]
        elif tree.n_outputs > MOST_OUTPUTS:
            lines = [MORE_OUTPUTS(lang, n=tree.n_outputs - MOST_OUTPUTS), *rows, of_all]
        elif self.model.is_classifier and tree.n_outputs == 1:
            lines = [*self._rate(node), *(rows if self.weighted else []), of_all]
        else:
            lines = [*rows, of_all]
        if self.detail.impurity:
            amount = figure(tree.impurity[node] + 0.0, self.detail.digits)
            lines.append(f"{IMPURITY[self.model.criterion](lang)} {amount}")
        return lines

    def _rate(self, node: int) -> list[str]:
        position, even = self.rated(node)
        plain = self.weighted or not self.detail.counts
        rate = (SHARE if plain else RATE if self.watched else RIGHT)(
            self.lang,
            label=beside_a_figure(self.label(position), self.lang),
            share=percent(self.shares(node)[position]),
            part=count(self.tree.counts[node, 0, position]),
            whole=count(self.tree.rows[node]),
        )
        return [rate, BREAK_EVEN(self.lang, share=percent(even))] if even > 0 else [rate]

    def marks(self, node: int, n_shown: int) -> list[str]:
        """What is unusual about a split of which `n_shown` branches are drawn."""
        tree = self.tree
        marks = [FORCED(self.lang)] if tree.forced[node] else []
        hidden = len(tree.children(node)) - n_shown
        if hidden and n_shown:
            marks.append(LEFT_OUT(self.lang, n=count(hidden)))
        elif hidden:
            first, last = np.searchsorted(tree.leaves, [node, tree.subtree_end[node]])
            marks.append(FOLDED(self.lang, n=count(int(last - first))))
        return marks
