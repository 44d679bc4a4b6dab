"""A split table's sums, written out with the numbers filled in, as a textbook would."""

from collections.abc import Iterable, Iterator
from typing import SupportsFloat

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.captions import IMPURITY, beside_a_figure
from hornbeam.explain.contest import Entrant, by_ratio
from hornbeam.explain.literals import count, figure, harmless, listing
from hornbeam.explain.partitions import Partition
from hornbeam.explain.split_table import SplitTable
from hornbeam.language import Phrase
from hornbeam.tree.structure import Tree

AFTER = {
    "entropy": Phrase("conditional entropy", "条件熵"),
    "gini": Phrase("Gini index", "基尼指数"),
}
IMPURITY_AFTER = Phrase("after the split", "划分后")
GAIN = Phrase("gain", "信息增益")
DROP = Phrase("drop", "下降量")
INTRINSIC = Phrase("intrinsic value", "固有值")
RATIO = Phrase("gain ratio", "增益率")
SCORE = Phrase("score", "得分")
WITH_COSTS = Phrase("score, with classes weighed by cost", "得分（类别按代价加权）")
CUTS = Phrase("penalty for choosing among {n} cuts", "从 {n} 个切分点中选择的惩罚项")
LEVELS = Phrase("penalty for many categories", "取值过多的惩罚项")
KNOWN = Phrase("rows that are not blank", "无缺失的行")
WEIGHT = Phrase("weight {weight}", "权重 {weight}")
_MOST_TERMS = 12


def worked_sums(table: SplitTable) -> str:
    """The node's impurity, then each column's split branch by branch, then the verdict."""
    sums = _Sums(table)
    blocks = [[table.heading, *_indented(sums.of_node())]]
    for feature, entrant in enumerate(table.contest.entrants if table.contest.rows else ()):
        note = table.note(feature)
        title = table.words.name(feature) + f" ({note})" * bool(note)
        blocks.append(
            [title, *_indented(sums.of_split(entrant, table.answers(feature, _MOST_TERMS)))]
        )
    return "\n\n".join("\n".join(lines) for lines in [*blocks, [table.verdict]])


class _Sums:
    def __init__(self, table: SplitTable) -> None:
        self.contest, self.lang = table.contest, table.words.lang
        model = self.contest.model
        self.measure = "entropy" if model.criterion == "gain_ratio" else model.criterion
        classes = model.schema.targets[0].classes
        # Numbers and several outputs have no one list of counts to write out.
        listed = [] if classes is None or model.tree.n_outputs > 1 else list(classes)
        self.classes = [beside_a_figure(harmless(label), self.lang) for label in listed]

    def of_node(self) -> Iterator[str]:
        whole = [e.stump for e in self.contest.entrants if e.stump and not e.blank]
        for stump in whole[:1]:
            yield self._contents(stump, 0)
            yield self._impurity(stump, 0)

    def of_split(self, entrant: Entrant, answers: list[str]) -> Iterator[str]:
        stump, parts, lang = entrant.stump, entrant.partition, self.lang
        if stump is None or parts is None or not answers:
            return
        taken = [b for b in range(1, stump.node_count) if stump.n_node_samples[b]]
        sets = {0: KNOWN(lang)} if entrant.blank else {}
        for node, name in (sets | {b: answers[b - 1] for b in taken[:_MOST_TERMS]}).items():
            yield f"{name}: {self._contents(stump, node)}"
            yield f"  {self._impurity(stump, node)}"
        if len(taken) > _MOST_TERMS:
            yield "…"
        weights, each = stump.weighted_n_node_samples, stump.impurity
        after = parts.average(each[1:])
        terms = _joined(f"{_share(weights[b], weights[0])} × {figure(each[b])}" for b in taken)
        yield f"{AFTER.get(self.measure, IMPURITY_AFTER)(lang)} = {terms} = {figure(after)}"
        yield from self._comparison(entrant, parts, float(each[0]), after)

    def _comparison(
        self, entrant: Entrant, parts: Partition, before: float, after: float
    ) -> Iterator[str]:
        lang, recipe, whole = self.lang, self.contest.recipe, parts.weights.sum() + parts.blank
        drop = f"{figure(before)} − {figure(after)}"
        if entrant.blank:
            drop = f"{_share(parts.weights.sum(), whole)} × ({drop})"
        plain = recipe.costs is None
        gain = figure(entrant.gain if plain else max(before - after, 0.0))
        yield f"{(GAIN if self.measure == 'entropy' else DROP)(lang)} = {drop} = {gain}"
        divisor = figure(parts.intrinsic_value)
        if by_ratio(recipe) and parts.intrinsic_value:
            sizes = np.append(parts.weights, parts.blank)
            yield f"{INTRINSIC(lang)} = {_entropy(sizes)} = {divisor}"
            yield f"{RATIO(lang)} = {gain} / {divisor} = {figure(parts.gain_ratio)}"
        if entrant.penalty:
            yield self._penalty(entrant.penalty, float(whole))
        if not plain:
            yield f"{WITH_COSTS(lang)} = {figure(entrant.score)}"
        elif entrant.penalty:
            net = f"{gain} − {figure(entrant.penalty)}"
            net = f"({net}) / {divisor}" if by_ratio(recipe) else net
            yield f"{SCORE(lang)} = {net} = {figure(entrant.score)}"

    def _penalty(self, penalty: float, weight: float) -> str:
        if self.contest.model.algorithm != "c45":
            return f"{LEVELS(self.lang)} = {figure(penalty)}"
        n_cuts = round(2 ** (penalty * weight))
        return f"{CUTS(self.lang, n=n_cuts)} = log2({n_cuts}) / {count(weight)} = {figure(penalty)}"

    def _contents(self, stump: Tree, node: int) -> str:
        if not self.classes:
            return WEIGHT(self.lang, weight=count(stump.weighted_n_node_samples[node]))
        counts = stump.counts[node, 0]
        return _joined(
            (f"{count(counts[k])} × {self.classes[k]}" for k in counts.nonzero()[0]), ", "
        )

    def _impurity(self, stump: Tree, node: int) -> str:
        name, value = IMPURITY[self.measure](self.lang), figure(stump.impurity[node])
        counts = stump.counts[node, 0]
        if not self.classes or np.count_nonzero(counts) < 2:
            return f"{name} = {value}"
        return f"{name} = {_gini(counts) if self.measure == 'gini' else _entropy(counts)} = {value}"


def _shares(amounts: Floats) -> list[str]:
    whole = amounts.sum()
    return [_share(amount, whole) for amount in amounts[amounts > 0][: _MOST_TERMS + 1]]


def _share(part: SupportsFloat, whole: SupportsFloat) -> str:
    return f"{count(float(part))}/{count(float(whole))}"


def _entropy(amounts: Floats) -> str:
    return f"−({_joined(f'{share} × log2({share})' for share in _shares(amounts))})"


def _gini(counts: Floats) -> str:
    return "1 − " + _joined((f"({share})²" for share in _shares(counts)), " − ")


def _joined(terms: Iterable[str], between: str = " + ") -> str:
    return listing(terms, _MOST_TERMS, between)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
