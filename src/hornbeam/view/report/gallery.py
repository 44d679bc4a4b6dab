"""The report's charts, as inline SVG."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from hornbeam.explain.evaluation import ClassScores
from hornbeam.explain.importances import permutation_importances
from hornbeam.language import Phrase
from hornbeam.view import palette
from hornbeam.view.charts import curves, importances, regions, scores
from hornbeam.view.figures import SIZE, Chart, rendered
from hornbeam.view.report.evidence import HELD_OUT, SIZING, TRAINING, Evidence


class Subject(NamedTuple):
    title: Phrase
    reading: Phrase


CONFUSION = Subject(
    Phrase("Confusion matrix", "混淆矩阵"),
    Phrase(
        "Each row of the matrix is a true class, parted by decision.",
        "每一行是一个真实类别，按判定结果划分。",
    ),
)
ROC = Subject(
    Phrase("ROC curve", "ROC 曲线"),
    Phrase(
        "How well the probabilities rank a class against the rest. The diagonal is chance.",
        "预测概率区分某一类别与其余类别的能力。对角线为随机水平。",
    ),
)
BANDS = Subject(
    Phrase("Predicted and actual", "预测值与真实值"),
    Phrase("Rows are grouped by their prediction.", "样本按预测值分组。"),
)
IMPURITY = Subject(
    Phrase("What the splits use", "划分所用的列"),
    Phrase("This measure favours columns with many values.", "该指标偏向取值较多的列。"),
)
PERMUTATION = Subject(
    Phrase("What the predictions rely on", "预测所依赖的列"),
    Phrase(
        "A column near zero adds nothing on unseen rows, or another column stands in for it.",
        "接近零的列对未见过的数据没有帮助，或可由其他列代替。",
    ),
)
PRUNING = Subject(
    Phrase("Pruning curve", "剪枝曲线"),
    Phrase(
        "Where the held-out curve flattens, more leaves add nothing.",
        "留出曲线变平之后，增加叶节点不再有益。",
    ),
)
SIZING_CURVE = Subject(
    PRUNING.title,
    Phrase(
        "The search's own score, not the verdict's. Its best point is optimistic.",
        "这是搜索时使用的得分，与结论中的指标不同。其最优点偏于乐观。",
    ),
)
DEPTH = Subject(
    Phrase("Over-fitting", "过拟合曲线"),
    Phrase(
        "Unpruned trees, cut off at each depth. The gap between the curves is over-fitting.",
        "将未剪枝的树在各深度截断。两条曲线的差距即过拟合。",
    ),
)
LEARNING = Subject(
    Phrase("Learning curve", "学习曲线"),
    Phrase(
        "If the held-out curve is still improving at the right, more rows would help.",
        "若留出曲线在右端仍在改善，增加数据会有帮助。",
    ),
)
REGIONS = Subject(
    Phrase("Decision regions", "决策区域"),
    Phrase("The answer across the two most important columns.", "树在最重要的两列上给出的结果。"),
)


class Exhibit(NamedTuple):
    title: str
    reading: str
    source: Phrase | None
    svg: str
    wide: bool


Plan = tuple[Subject, Phrase | None, Callable[[Axes], None]]


def exhibits(evidence: Evidence, lang: str) -> Iterator[Exhibit]:
    for subject, source, draw in [*_quality(evidence, lang), *_make_up(evidence, lang)]:
        found, size = evidence.scores, SIZE
        if subject is CONFUSION and isinstance(found, ClassScores):
            size = scores.confusion_size(found)
        chart, wide = Chart(size), size != SIZE
        draw(chart.add_subplot())
        text = rendered(chart, "svg").decode()
        # Several charts share the page, so they must not repeat the ids of their groups.
        svg = re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])
        yield Exhibit(subject.title(lang), subject.reading(lang), source, svg, wide)


def _quality(evidence: Evidence, lang: str) -> Iterator[Plan]:
    found, source = evidence.scores, evidence.judged_on
    if not isinstance(found, ClassScores):
        yield BANDS, source, partial(scores.draw_bands, scores=found, lang=lang)
        return
    yield CONFUSION, source, partial(scores.draw_confusion, scores=found, lang=lang)
    if found.ranked:
        colours = palette.class_colours(evidence.model)
        yield ROC, source, partial(scores.draw_roc, scores=found, colours=colours, lang=lang)


def _make_up(evidence: Evidence, lang: str) -> Iterator[Plan]:
    model, tree = evidence.model, evidence.model.tree
    if tree.n_leaves > 1:
        yield IMPURITY, TRAINING, partial(importances.draw_impurity, model=model, lang=lang)
    if tree.n_leaves > 1 and evidence.held:
        found = permutation_importances(evidence.held)
        draw = partial(importances.draw_permutation, model=model, found=found, lang=lang)
        yield PERMUTATION, evidence.judged_on, draw
    for name, subject, along, mark in [
        ("pruning", PRUNING, curves.LEAVES, tree.n_leaves),
        ("depth", DEPTH, curves.DEPTH, tree.max_depth),
        ("learning", LEARNING, curves.ROWS, None),
    ]:
        if curve := evidence.curves.get(name):
            draw = partial(curves.draw_curve, curve=curve, along=along, mark=mark, lang=lang)
            yield (
                (SIZING_CURVE, SIZING, draw)
                if curve.training is None
                else (subject, HELD_OUT, draw)
            )
    if np.count_nonzero(tree.compute_feature_importances()) > 1:
        plane = regions.plane_of(model, evidence.sample.columns, regions.ranked_columns(model)[:2])
        if all(np.diff(plane.answers, axis=axis).any() for axis in (0, 1)):
            draw = partial(regions.draw_regions, model=model, plane=plane, rows=None, lang=lang)
            yield REGIONS, None, draw
