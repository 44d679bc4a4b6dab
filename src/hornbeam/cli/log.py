"""The training log, but for its scores: what was read, what was grown, and what it says."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.cli.overview import Overview
from hornbeam.cli.terminal import WIDTH, aligned, bar, filled, section, short, tabular_percent
from hornbeam.estimators.training import Training
from hornbeam.explain.literals import LEARNERS, figure, harmless, percent
from hornbeam.language import Phrase
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema
from hornbeam.view.text import to_text

MOST_SET_ASIDE = 8
MOST_IMPORTANCES = 10
MOST_TREE_LINES = 32
LIST_WIDTH = WIDTH - 16
MORE_WIDTH = 16

DATA = Phrase("Data", "数据")
FILE = Phrase("File", "文件")
ROWS = Phrase("Rows", "行数")
TARGET = Phrase("Target", "目标列")
LAST_COLUMN = Phrase(
    "{name} (the last column; --target names another)", "{name}（最后一列；可用 --target 另选）"
)
CLASSES = Phrase("Classes", "类别")
TASK = Phrase("Task", "任务")
REGRESSION = Phrase(
    "regression, on amounts from {least} to {most} (--task overrides)",
    "回归，取值从 {least} 到 {most}（可用 --task 更改）",
)
KINDS = {
    "numeric": Phrase("Numbers", "数值列"),
    "categorical": Phrase("Categories", "离散列"),
    "datetime": Phrase("Dates", "日期列"),
    "clock": Phrase("Times", "时间列"),
}
BLANKS = Phrase("Blanks", "缺失值")
SET_ASIDE = Phrase("Set aside", "未使用")
MORE = Phrase("and {n:,} more", "另有 {n:,} 个")

TREE = Phrase("Tree", "决策树")
LEARNER = Phrase("Learner", "算法")
SELF_SIZED = Phrase("{learner}, sized by cross-validation", "{learner}，由交叉验证决定大小")
SETTINGS = Phrase("Settings", "设置")
CHOSEN = Phrase("Chosen", "自动选择")
SIZE = Phrase("Size", "大小")
LEAVES = Phrase("{leaves:,} leaves, depth {depth:,}", "{leaves:,} 个叶节点，深度 {depth:,}")
ONE_LEAF = Phrase("1 leaf: no split was worth making", "1 个叶节点：没有值得做的划分")
TIME = Phrase("Time", "用时")
SECONDS = Phrase("{seconds:.2f} s", "{seconds:.2f} 秒")
COMPILING = Phrase("{seconds:.1f} s, compilation included", "{seconds:.1f} 秒（含编译）")

IMPORTANCES = Phrase(
    "Importances (share of the impurity removed)", "特征重要性（占不纯度总下降的比例）"
)
UNUSED = Phrase("In no split:", "未用于划分：")
WHOLE_TREE = Phrase("The tree, fitted on all rows", "用全部数据训练的树")
TOP = Phrase("The top of the tree, fitted on all rows", "用全部数据训练的树（顶部）")


def print_data(table: Overview, schema: Schema, args: Namespace) -> None:
    lang, target = args.lang, short(schema.targets[0].name)
    blank = sorted(table.blanks.items(), key=lambda pair: -pair[1])
    blanks = [f"{short(name)} {percent(share)}" for name, share in blank if share]
    aside = [f"{short(name)}: {reason}" for name, reason in table.ignored.items()]
    if len(aside) > MOST_SET_ASIDE:
        aside[MOST_SET_ASIDE:] = [MORE(lang, n=len(aside) - MOST_SET_ASIDE)]
    facts = {
        FILE: [args.data],
        ROWS: [f"{table.rows:,}"],
        TARGET: [LAST_COLUMN(lang, name=target) if args.target is None else target],
        **_target_values(table, lang),
        **{title: _listed(_names_of(kind, schema), lang) for kind, title in KINDS.items()},
        BLANKS: _listed(blanks, lang),
        SET_ASIDE: aside,
    }
    section(DATA(lang), _labelled(facts, lang))


def _names_of(kind: str, schema: Schema) -> list[str]:
    features = schema.features
    return [short(one.name) for one in features if ("clock" if one.clock else one.kind) == kind]


def _target_values(table: Overview, lang: str) -> dict[Phrase, list[str]]:
    if table.amounts:
        least, most = map(figure, table.amounts)
        return {TASK: [REGRESSION(lang, least=least, most=most)]}
    texts = [
        f"{short(label)}: {rows:,} ({percent(rows / table.rows)})"
        for label, rows in table.classes.items()
    ]
    return {CLASSES: _listed(texts, lang)}


def print_growth(training: Training, lang: str) -> None:
    tree, learner = training.model.tree, LEARNERS[training.model.algorithm]
    size = LEAVES if tree.n_leaves > 1 else ONE_LEAF
    facts = {
        LEARNER: [SELF_SIZED(lang, learner=learner) if training.chosen else learner],
        SETTINGS: _listed(_assignments(training.settings), lang),
        CHOSEN: _listed(_assignments(training.chosen), lang),
        SIZE: [size(lang, leaves=tree.n_leaves, depth=tree.max_depth)],
        TIME: [(COMPILING if training.compiled else SECONDS)(lang, seconds=training.seconds)],
    }
    section(TREE(lang), _labelled(facts, lang))


def _assignments(parameters: Mapping[str, Any]) -> list[str]:
    return [
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in parameters.items()
    ]


def print_importances(model: Model, lang: str) -> None:
    shares: Array = model.tree.compute_feature_importances()
    names = [short(feature.name) for feature in model.schema.features]
    ranked = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    top, rest = ranked[:MOST_IMPORTANCES], ranked[MOST_IMPORTANCES:]
    rows = [(names[at], tabular_percent(shares[at]), bar(shares[at] / shares.max())) for at in top]
    if rest.size:
        rows.append((MORE(lang, n=rest.size), tabular_percent(shares[rest].sum()), ""))
    if not rows:
        return
    unused = [names[at] for at in np.setdiff1d(range(len(names)), model.tree.feature)]
    footnote = _labelled({UNUSED: _listed(unused, lang, most_lines=1)}, lang)
    section(IMPORTANCES(lang), aligned(rows, "<><") + footnote)


def print_top(model: Model, lang: str) -> None:
    title = TOP if model.tree.node_count > MOST_TREE_LINES else WHOLE_TREE
    section(title(lang), to_text(model, max_lines=MOST_TREE_LINES, lang=lang).split("\n"))


def _listed(texts: Sequence[str], lang: str, most_lines: int = 3) -> list[str]:
    """As many of the texts as fit in a few lines, and a count of the others."""
    lines = filled(texts, LIST_WIDTH)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = filled(lines[most_lines - 1], LIST_WIDTH - MORE_WIDTH)[:1]
    shown = ",\n".join(", ".join(map(harmless, line)) for line in lines)
    others = len(texts) - sum(map(len, lines))
    return (f"{shown} {MORE(lang, n=others)}" if others else shown).splitlines()


def _labelled(facts: Mapping[Phrase, Sequence[str]], lang: str) -> list[str]:
    """Each fact's lines, with its name beside the first. A fact without lines is left out."""
    rows = [
        ("" if at else name(lang), line)
        for name, lines in facts.items()
        for at, line in enumerate(lines)
    ]
    return aligned(rows, "<")
