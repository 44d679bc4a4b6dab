"""Lays out the tables of results that the library returns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from hornbeam.cli.terminal import aligned, short, tabular_percent
from hornbeam.explain.literals import count, figure
from hornbeam.language import Phrase


class Column(NamedTuple):
    heading: Phrase
    written: Callable[[Any], str]
    side: str = ">"


def _label_or_amount(value: Any) -> str:
    return figure(value) if isinstance(value, float) else short(value)


COLUMNS = {
    "leaf": Column(Phrase("Leaf", "叶节点"), str),
    "prediction": Column(Phrase("Prediction", "预测"), _label_or_amount, "<"),
    "rows": Column(Phrase("Rows", "行数"), count),
    "share": Column(Phrase("Share", "占比"), tabular_percent),
    "probability": Column(Phrase("Probability", "概率"), tabular_percent),
    "rate": Column(Phrase("Rate", "实际比例"), tabular_percent),
    "lower": Column(Phrase("95% from", "95% 下限"), tabular_percent),
    "upper": Column(Phrase("to", "上限"), tabular_percent),
    "lift": Column(Phrase("Lift", "提升度"), "{:.2f}".format),
    "break_even": Column(Phrase("Break-even", "盈亏平衡点"), tabular_percent),
    "new_rows": Column(Phrase("New rows", "新数据行数"), count),
    "training_share": Column(Phrase("Share then", "原占比"), tabular_percent),
    "new_share": Column(Phrase("now", "现占比"), tabular_percent),
    "training_rate": Column(Phrase("Right then", "原正确率"), tabular_percent),
    "new_rate": Column(Phrase("now", "现正确率"), tabular_percent),
    "drifted": Column(Phrase("Drifted", "漂移"), str, "<"),
    "learner": Column(Phrase("Learner", "算法"), str, "<"),
    "accuracy": Column(Phrase("Accuracy", "准确率"), tabular_percent),
    "leaves": Column(Phrase("Leaves", "叶节点数"), count),
    "depth": Column(Phrase("Depth", "深度"), count),
    "seconds": Column(Phrase("Seconds", "用时（秒）"), "{:.3f}".format),
    "rule": Column(Phrase("Rule", "规则"), str, "<"),
}


def table_lines(table: pd.DataFrame, lang: str, columns: dict[str, Column] = COLUMNS) -> list[str]:
    """The table under its headings. Rules are long, so they come last."""
    names = sorted(table.columns, key=lambda name: name == "rule")
    shown = [columns.get(name, Column(Phrase(name, name), _label_or_amount)) for name in names]
    cells = [
        [getattr(column.heading, lang)]
        + ["-" if pd.isna(value) else column.written(value) for value in table[name].tolist()]
        for name, column in zip(names, shown, strict=True)
    ]
    return aligned(list(zip(*cells, strict=True)), "".join(column.side for column in shown))
