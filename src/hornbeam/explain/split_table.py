"""A node's split table: a row per column, with the figures that a textbook would work out."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hornbeam.explain.contest import Contest, Contests, Entrant
from hornbeam.explain.literals import count, listing
from hornbeam.explain.paths import Edges
from hornbeam.explain.phrases import Phrasing
from hornbeam.explain.verdict_words import verdict_words
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.pruning.recipe import Recipe
from hornbeam.tree.conditions import branches
from hornbeam.tree.model import Model

HEADINGS = {
    "feature": Phrase("feature", "属性"),
    "split": Phrase("split", "划分"),
    "known": Phrase("known", "无缺失比例"),
    "entropy": Phrase("entropy", "信息熵"),
    "conditional_entropy": Phrase("conditional entropy", "条件熵"),
    "impurity": Phrase("impurity", "不纯度"),
    "conditional_impurity": Phrase("impurity after", "划分后不纯度"),
    "gain": Phrase("gain", "增益"),
    "intrinsic_value": Phrase("intrinsic value", "固有值"),
    "gain_ratio": Phrase("gain ratio", "增益率"),
    "gini": Phrase("Gini", "基尼指数"),
    "penalty": Phrase("penalty", "惩罚项"),
    "score": Phrase("score", "得分"),
    "chosen": Phrase("chosen", "选中"),
    "tied": Phrase("tied", "并列"),
    "note": Phrase("note", "说明"),
}
NOTES = {
    "constant": Phrase("does not vary here", "在此取值不变"),
    "limits": Phrase("no split within the limits", "没有符合限制的划分"),
    "no_gain": Phrase("no gain", "没有增益"),
    "penalty": Phrase("penalty exceeds gain", "惩罚项超过增益"),
    "below_average": Phrase("below average gain", "增益低于平均值"),
}
ROOT = Phrase("Node 0, the root (rows: {rows})", "节点 0，根节点（{rows} 行）")
NODE = Phrase("Node {node}: {rule} (rows: {rows})", "节点 {node}：{rule}（{rows} 行）")
_CLASS_FIGURES = ("entropy", "conditional_entropy", "gain", "intrinsic_value", "gain_ratio", "gini")
_NUMBER_FIGURES = ("impurity", "conditional_impurity", "gain")
_MOST_LEVELS = 6


class _MidpointPhrasing(Phrasing):
    """Keeps the 82.5 that a reader works out by hand, which rules on whole numbers print as 82."""

    def __init__(self, model: Model, lang: str) -> None:
        super().__init__(model, lang)
        grain, features = self.grain, model.schema.features
        self.grain = lambda at: 0 if features[at].is_plain_number else grain(at)


@dataclass(frozen=True, eq=False)
class SplitTable:
    """One node's contest, as a frame and in words."""

    contest: Contest
    words: Phrasing

    @property
    def stop(self) -> str | None:
        return self.contest.stop

    @property
    def verdict(self) -> str:
        return verdict_words(self.contest, self.words)

    @property
    def heading(self) -> str:
        tree, node, words = self.contest.model.tree, self.contest.node, self.words
        if node == 0:
            return ROOT(words.lang, rows=count(self.contest.rows))
        rule = words.joined(map(words.term, Edges(tree).down_to(node)))
        return NODE(words.lang, node=node, rule=rule, rows=count(self.contest.rows))

    @property
    def headings(self) -> dict[str, str]:
        return {name: HEADINGS[name](self.words.lang) for name in self.frame.columns}

    def answers(self, feature: int, most: int | None = None) -> list[str]:
        """What each branch of a column's split holds."""
        contest, words, stump = self.contest, self.words, self.contest.entrants[feature].stump
        if stump is None or stump.node_count == 1:
            return []
        model, node = contest.model, contest.node
        if feature != contest.chosen:
            schema = replace(model.schema, features=(model.schema.features[feature],))
            stump = replace(stump, spreads_missing=model.tree.spreads_missing)
            model, node = replace(model, tree=stump, schema=schema), 0
            words = _MidpointPhrasing(model, words.lang)
        return [words.answer(branch, most) for branch in branches(model.tree, node)]

    def note(self, feature: int) -> str:
        barred = self.contest.entrants[feature].barred
        return NOTES[barred](self.words.lang) if barred and self.stop != "empty" else ""

    @cached_property
    def frame(self) -> pd.DataFrame:
        contest, model = self.contest, self.contest.model
        entrants, positions = contest.entrants, np.arange(len(contest.entrants))
        names = _CLASS_FIGURES if model.is_classifier else _NUMBER_FIGURES
        figures = np.array([_figures(entrant, len(names)) for entrant in entrants])
        columns = {
            "feature": [feature.name for feature in model.schema.features],
            "split": [
                listing(self.answers(at, _MOST_LEVELS), _MOST_LEVELS, " | ")
                for at in positions.tolist()
            ],
            "known": [
                entrant.partition.known if entrant.partition else 0.0 for entrant in entrants
            ],
            **dict(zip(names, figures.T, strict=True)),
            "penalty": [entrant.penalty for entrant in entrants],
            "score": [entrant.score for entrant in entrants],
            "chosen": positions == contest.chosen,
            "tied": np.isin(positions, contest.tied),
            "note": [self.note(at) for at in positions.tolist()],
        }
        if not any(entrant.blank for entrant in entrants):
            del columns["known"]
        if not any(entrant.penalty for entrant in entrants):
            del columns["penalty"]
        frame = pd.DataFrame(columns)
        frame.attrs = {"rows": contest.rows, "stop": self.stop, "verdict": self.verdict}
        return frame


class SplitTables:
    """The split table of any node of a model, from the rows that it was grown on."""

    def __init__(self, model: Model, sample: Sample, recipe: Recipe, lang: str = "en") -> None:
        self._contests = Contests(model, sample, recipe)
        self._words = _MidpointPhrasing(model, lang)

    def at(self, node: int) -> SplitTable:
        return SplitTable(self._contests.at(node), self._words)


def _figures(entrant: Entrant, length: int) -> tuple[float, ...]:
    stump, parts = entrant.stump, entrant.partition
    if stump is None or parts is None:
        return (math.nan,) * length
    if not stump.counts.size:
        return stump.impurity[0], parts.average(stump.impurity[stump.leaves]), entrant.gain
    entropies = parts.before("entropy"), parts.after("entropy")
    return *entropies, parts.gain, parts.intrinsic_value, parts.gain_ratio, parts.after("gini")
