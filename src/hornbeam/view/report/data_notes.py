"""Notes on the table and the settings. They count values, and quote none from any row."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hornbeam.explain.evaluation import largest
from hornbeam.explain.literals import count, figure, harmless, percent
from hornbeam.language import Phrase
from hornbeam.view.report.evidence import RARE_VALUE, Evidence
from hornbeam.view.report.tables import Cell, Table, numbers, shortened

MOST_COLUMNS, RARE_CLASS = 100, 10

COLUMN = Phrase("Column", "列")
KIND = Phrase("Kind", "类型")
KINDS = {
    "numeric": Phrase("number", "数值"),
    "datetime": Phrase("date", "日期"),
    "categorical": Phrase("{n} categories", "{n} 个类别"),
}
BLANKS = Phrase("Blanks", "缺失比例")
RARE = Phrase("Rare categories", "罕见类别数")
SPLITS = Phrase("Splits", "划分次数")
SET_ASIDE = Phrase("“{name}” was set aside: {reason}", "未使用“{name}”：{reason}")
RARE_MEANS = Phrase("A rare category has fewer than {n} rows.", "罕见类别指样本少于 {n} 行的类别。")
UNSEEN = Phrase("A category unseen in training counts as a blank.", "训练时未见过的类别计为缺失。")
RARE_CLASSES = Phrase(
    "Classes with fewer than {least} rows, too few to judge: {names}.",
    "以下类别的样本少于 {least} 行，不足以评估：{names}。",
)
FIRST_COLUMNS = Phrase(
    "These are the {shown} most used of {n} columns.", "共 {n} 列，此处列出最常用的 {shown} 列。"
)
CHOSEN = Phrase("{value} (chosen)", "{value}（自动选择）")
COST = Phrase("cost of deciding {decision} for {true}", "将 {true} 判为 {decision} 的代价")

_NOT_LISTED = ("n_jobs", "verbose")


def column_table(evidence: Evidence, ignored: Mapping[str, str], lang: str) -> Table:
    tree, columns = evidence.model.tree, evidence.sample.columns
    splits = np.bincount(tree.feature[~tree.is_leaf], minlength=tree.n_features)
    kept = largest(splits, MOST_COLUMNS)
    features = [columns.features[at] for at in kept]
    blanks = [np.isnan(columns.column(at)).mean() for at in kept]
    rare = [evidence.rare_categories[at] for at in kept]
    table = {
        COLUMN: [Cell(shortened(harmless(feature.name))) for feature in features],
        KIND: [Cell(KINDS[at.kind](lang, n=count(len(at.levels)))) for at in features],
        BLANKS: numbers(blanks, lambda share: percent(share) if share else "–"),
        RARE: numbers(rare, lambda n: count(n) if n else "–"),
        SPLITS: numbers(splits[kept], lambda n: count(n) if n else "–"),
    }
    notes = [
        SET_ASIDE(lang, name=harmless(name), reason=harmless(why)) for name, why in ignored.items()
    ]
    notes += _rare_classes(evidence, lang)
    notes += [RARE_MEANS(lang, n=RARE_VALUE)] * any(rare)
    notes += [UNSEEN(lang)] * (not evidence.is_training and any(at.levels for at in features))
    notes += [FIRST_COLUMNS(lang, shown=len(kept), n=count(len(splits)))] * (
        len(kept) < len(splits)
    )
    return Table({name(lang): cells for name, cells in table.items()}, tuple(notes))


def _rare_classes(evidence: Evidence, lang: str) -> list[str]:
    classes = evidence.model.schema.targets[0].classes
    if classes is None:
        return []
    rows = np.bincount(evidence.sample.targets[0], minlength=len(classes))
    names = ", ".join(map(harmless, classes[rows < RARE_CLASS]))
    return [RARE_CLASSES(lang, least=RARE_CLASS, names=shortened(names))] if names else []


def settings_list(evidence: Evidence, lang: str) -> list[tuple[str, str]]:
    """What the estimator chose, its parameters that have a value, and what each error costs."""
    model, chosen = evidence.model, evidence.chosen
    listed = [(name, CHOSEN(lang, value=_written(value))) for name, value in chosen.items()]
    listed += [
        (name, _written(value))
        for name, value in model.parameters.items()
        if value is not None and name not in (*chosen, *_NOT_LISTED)
    ]
    classes = model.schema.targets[0].classes
    if model.costs is not None and classes is not None and len(classes) <= 4:
        names = list(map(harmless, classes))
        listed += [
            (COST(lang, true=names[true], decision=names[decided]), figure(float(cost)))
            for (true, decided), cost in np.ndenumerate(model.costs)
            if cost
        ]
    return listed


def _written(value: Any) -> str:
    if isinstance(value, float):
        return figure(value)
    plain = isinstance(value, str | int | np.generic | Mapping | list | tuple | np.ndarray)
    return shortened(harmless(value)) if plain else type(value).__name__
