"""The part of the training log that says how good the tree is on rows it has not seen."""

import numpy as np
from rich.cells import cell_len

from hornbeam.cli.terminal import WIDTH, aligned, section, short, tabular_percent
from hornbeam.explain.evaluation import ClassScores, NumberScores, Scores, largest
from hornbeam.explain.holdout import FEWEST_ROWS
from hornbeam.explain.literals import figure, percent
from hornbeam.language import Phrase

MOST_CLASSES = 30
MOST_MISTAKES = 3
MOST_POLICIES = 3
FEWEST_FOR_AUC = 10

TITLE = Phrase("Held-out quality", "留出评估")
METHOD = Phrase("Judged by", "评估方式")
TOO_FEW = Phrase(
    "Not measured: it needs {least} rows or more, or a second table in --test.",
    "未评估：至少需要 {least} 行数据，或用 --test 提供另一张表。",
)
ACCURACY = Phrase("Accuracy", "准确率")
WITHIN = Phrase("{value} (95% interval {low} to {high})", "{value}（95% 区间：{low} 至 {high}）")
BASELINE = Phrase("Baseline", "基线")
ALWAYS = Phrase("{value} by always answering {label}", "{value}（一律预测为 {label}）")
ALWAYS_THE_MEAN = Phrase("{value} by always answering the mean", "{value}（一律预测为平均值）")
COST = Phrase("Cost per row", "每行代价")
AUC = Phrase("ROC AUC", "ROC 曲线下面积")
RMSE = Phrase("RMSE", "均方根误差")
MAE = Phrase("MAE", "平均绝对误差")
HEADINGS = Phrase("True class|Rows|Precision|Recall", "真实类别|行数|查准率|查全率")
PREDICTED = Phrase("Predicted:", "预测为：")
MISTAKEN = Phrase("Mistaken most for", "最常误判为")
SMALLER = Phrase("and {n:,} smaller classes, all in --json", "另有 {n:,} 个较小的类别，详见 --json")


def print_scores(scores: Scores | None, method: str, lang: str) -> None:
    if scores is None:
        section(TITLE(lang), [TOO_FEW(lang, least=FEWEST_ROWS)])
        return
    lines = aligned([*headline(scores, lang), (METHOD(lang), method)], "<")
    if isinstance(scores, ClassScores):
        lines += ["", *_per_class(scores, lang)]
    section(TITLE(lang), lines)


def headline(scores: Scores, lang: str) -> list[tuple[str, str]]:
    """The main figures, each after its name."""
    return _errors(scores, lang) if isinstance(scores, NumberScores) else _verdict(scores, lang)


def baseline(scores: Scores, lang: str) -> tuple[str, str]:
    if isinstance(scores, NumberScores):
        return BASELINE(lang), ALWAYS_THE_MEAN(lang, value=figure(scores.baseline))
    majority = short(scores.classes[scores.majority])
    return BASELINE(lang), ALWAYS(lang, value=percent(scores.baseline), label=majority)


def _errors(scores: NumberScores, lang: str) -> list[tuple[str, str]]:
    low, high = map(figure, scores.interval)
    return [
        (RMSE(lang), WITHIN(lang, value=figure(scores.rmse), low=low, high=high)),
        baseline(scores, lang),
        (MAE(lang), figure(scores.mae)),
        ("R²", f"{scores.r2:.3f}"),
    ]


def _verdict(scores: ClassScores, lang: str) -> list[tuple[str, str]]:
    low, high = map(percent, scores.interval)
    facts = [
        (ACCURACY(lang), WITHIN(lang, value=percent(scores.accuracy), low=low, high=high)),
        baseline(scores, lang),
    ]
    if len(scores.classes) == 2 and scores.support.min() >= FEWEST_FOR_AUC:
        facts.append((AUC(lang), f"{scores.auc(1):.3f}"))
    if scores.cost is not None and scores.policy_costs is not None:
        facts.append((COST(lang), figure(scores.cost, 3)))
        for at in np.argsort(scores.policy_costs)[:MOST_POLICIES]:
            cost, label = figure(scores.policy_costs[at], 3), short(scores.classes[at])
            facts.append(("", ALWAYS(lang, value=cost, label=label)))
    return facts


def _per_class(scores: ClassScores, lang: str) -> list[str]:
    """Precision and recall, beside the confusion matrix or, if that is too wide, its gist."""
    shown = largest(scores.support, MOST_CLASSES)
    labels = [short(label) for label in scores.classes]
    headings, precision, recall = HEADINGS(lang).split("|"), scores.precision, scores.recall
    rows = {
        at: [
            labels[at],
            f"{scores.support[at]:,}",
            tabular_percent(precision[at]),
            tabular_percent(recall[at]),
        ]
        for at in shown
    }
    if len(shown) == len(labels):
        matrix = [[*rows[at], "", *(f"{n:,}" for n in scores.confusion[at])] for at in rows]
        lines = aligned([[*headings, "  " + PREDICTED(lang), *labels], *matrix], "<>")
        if cell_len(lines[0]) + 2 <= WIDTH:
            return lines
    gist = [[*rows[at], _mistakes(scores, at, labels)] for at in rows]
    lines = aligned([[*headings, MISTAKEN(lang)], *gist], "<>>><")
    return lines + [SMALLER(lang, n=len(labels) - len(shown))] * (len(labels) > len(shown))


def _mistakes(scores: ClassScores, true: int, labels: list[str]) -> str:
    counts = scores.confusion[true]
    wrong = [at for at in np.argsort(-counts, kind="stable") if at != true and counts[at]]
    return ", ".join(f"{labels[at]} ({counts[at]:,})" for at in wrong[:MOST_MISTAKES])
