"""The report's tables of rules and of classes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from hornbeam.explain.drift import drift
from hornbeam.explain.evaluation import ClassScores, largest
from hornbeam.explain.literals import count, percent
from hornbeam.explain.outputs import single_outputs
from hornbeam.explain.rules import leaf_figures
from hornbeam.language import Phrase
from hornbeam.view.picture.cards import Cards
from hornbeam.view.report.evidence import Evidence

MOST_RULES, MOST_CLASSES, LONGEST_TEXT = 300, 50, 2000

LEAF = Phrase("Leaf", "叶节点")
RULE = Phrase("Rule", "规则")
DECISION = Phrase("Decision", "判定")
PREDICTION = Phrase("Prediction", "预测值")
ROWS = Phrase("Rows", "样本数")
SHARE = Phrase("Share", "占比")
RATE = Phrase("Rate", "比率")
INTERVAL = Phrase("95% interval", "95% 区间")
LIFT = Phrase("Lift", "提升度")
PROBABILITY = Phrase("Probability", "预测概率")
BREAK_EVEN = Phrase("Break-even", "盈亏平衡点")
NEW_SHARE = Phrase("Share now", "当前占比")
NEW_RATE = Phrase("Rate now", "当前比率")
NEW_MEAN = Phrase("Actual now", "当前实际值")
DRIFTED = Phrase("Drifted", "漂移")
YES = Phrase("yes", "是")
NO = Phrase("no", "否")
CLASS = Phrase("Class", "类别")
PRECISION = Phrase("Precision", "查准率")
RECALL = Phrase("Recall", "查全率")
POLICY_COST = Phrase("Cost of always deciding it", "总是判为该类的代价")
RATES = Phrase(
    "Rate is the share of the leaf's training rows that are of the decided class, and lift is that "
    "rate over the class's overall share. The splits were chosen on these rows, so expect less "
    "of a small leaf.",
    "比率是叶节点的训练样本中属于所判类别的比例，提升度是该比率与该类别总体比例之比。"
    "划分是根据这些样本选出的，因此小叶节点在新数据上的表现通常更差。",
)
ALL = Phrase("One rule for each leaf, {n} in all.", "每个叶节点对应一条规则，共 {n} 条。")
LARGEST = Phrase(
    "These are the {shown} largest of {n} leaves; rules() lists them all.",
    "共 {n} 个叶节点，此处列出最大的 {shown} 个；rules() 可列出全部。",
)
NOW = Phrase(
    "“Now” is the new rows. A leaf has drifted only if it moved beyond chance. "
    "The population stability index is {psi:.3f}; chance alone gives about {chance:.3f}.",
    "“当前”指新数据。只有超出随机波动的变化才标为漂移。"
    "群体稳定性指数（PSI）为 {psi:.3f}，仅随机波动约为 {chance:.3f}。",
)


class Cell(NamedTuple):
    text: str
    """A line too long for its cell breaks first at each line break in this."""
    key: float | None = None
    """What a number sorts by; text sorts by itself."""
    colour: str = ""
    node: int | None = None
    """The node that a click shows in the tree."""


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[Cell]]
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*self.columns.values(), strict=True))


def numbers(values: Iterable[Any], written: Callable[[float], str]) -> list[Cell]:
    return [
        Cell("–", -1.0) if math.isnan(value) else Cell(written(value), value)
        for value in map(float, values)
    ]


def shares(values: Iterable[Any]) -> list[Cell]:
    return numbers(values, lambda share: percent(share, aligned=True))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + " …"


def rule_table(evidence: Evidence, cards: Cards, lang: str) -> Table:
    """The largest leaves first."""
    model, captions = single_outputs(evidence.model)[0], cards.captions
    found = leaf_figures(model).nlargest(MOST_RULES, "rows")
    leaves = found["leaf"].tolist()
    ranks = [None] * len(leaves) if model.is_classifier else found["prediction"].tolist()
    columns = {
        LEAF: [Cell(f"#{leaf}", leaf, node=leaf) for leaf in leaves],
        RULE: [Cell(shortened(captions.rule(leaf, "\n"))) for leaf in leaves],
        DECISION if model.is_classifier else PREDICTION: [
            Cell(", ".join(captions.headings(leaf)), rank, cards.colour(leaf))
            for leaf, rank in zip(leaves, ranks, strict=True)
        ],
        ROWS: numbers(found["rows"], count),
        SHARE: shares(found["share"]),
    }
    listed = LARGEST if len(leaves) < model.tree.n_leaves else ALL
    notes = [listed(lang, shown=len(leaves), n=count(model.tree.n_leaves))]
    if model.is_classifier:
        columns |= _rate_columns(found)
        notes.append(RATES(lang))
    if not evidence.is_training:
        sample = evidence.sample
        now = drift(model, sample.columns, sample.targets[:1], sample.weights, lang)
        notes.append(NOW(lang, psi=now.attrs["psi"], chance=now.attrs["psi_by_chance"]))
        columns |= _drift_columns(now.loc[found.index], cards, lang)
    return Table({name(lang): cells for name, cells in columns.items()}, tuple(notes))


def _rate_columns(found: Any) -> dict[Phrase, list[Cell]]:
    columns = {
        RATE: shares(found["rate"]),
        INTERVAL: [
            Cell(f"{100 * low:.1f}–{100 * high:.1f}%", low)
            for low, high in zip(found["lower"], found["upper"], strict=True)
        ],
        LIFT: numbers(found["lift"], "{:.2f}".format),
    }
    if (abs(found["probability"] - found["rate"]) > 5e-4).any():
        columns[PROBABILITY] = shares(found["probability"])
    if "break_even" in found:
        columns[BREAK_EVEN] = shares(found["break_even"])
    return columns


def _drift_columns(now: Any, cards: Cards, lang: str) -> dict[Phrase, list[Cell]]:
    classifies = cards.model.is_classifier
    return {
        NEW_SHARE: shares(now["new_share"]),
        NEW_RATE if classifies else NEW_MEAN: (
            shares(now["new_rate"])
            if classifies
            else numbers(now["new_rate"], cards.captions.number)
        ),
        DRIFTED: numbers(now["drifted"], lambda drifted: (YES if drifted else NO)(lang)),
    }


def class_table(scores: ClassScores, cards: Cards, lang: str) -> Table:
    """The commonest classes, in their own order."""
    kept = largest(scores.support, MOST_CLASSES)
    columns = {
        CLASS: [Cell(cards.captions.label(at), colour=cards.class_colour(at)) for at in kept],
        ROWS: numbers(scores.support[kept], count),
        SHARE: shares(scores.support[kept] / scores.rows),
        PRECISION: shares(scores.precision[kept]),
        RECALL: shares(scores.recall[kept]),
    }
    if scores.policy_costs is not None:
        columns[POLICY_COST] = numbers(scores.policy_costs[kept], "{:.3g}".format)
    return Table({name(lang): cells for name, cells in columns.items()})
