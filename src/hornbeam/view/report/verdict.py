"""How good the tree is, beside the best that can be done without one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hornbeam.explain.evaluation import Z_95, ClassScores, NumberScores, Scores, evaluate, headline
from hornbeam.explain.holdout import FEWEST_ROWS
from hornbeam.explain.literals import count, figure, harmless, percent
from hornbeam.language import Phrase
from hornbeam.view.report.evidence import Evidence

RIGHT = Phrase("Right on {value} of rows", "准确率 {value}")
COSTS = Phrase("Costs {value} per row", "每行平均代价 {value}")
MISSES = Phrase("Typically off by {value} (RMSE)", "典型误差 {value}（均方根误差）")
ALWAYS = Phrase("always answering “{label}”", "总是判为“{label}”")
THE_MEAN = Phrase("always answering the mean", "总是预测平均值")
AGAINST = Phrase("The baseline, {policy}, gives {baseline}.", "基线（{policy}）为 {baseline}。")
INTERVAL = Phrase("The 95% interval is {low} to {high}.", "95% 置信区间为 {low} 至 {high}。")
BETTER = Phrase("Clearly better than the baseline", "明显优于基线")
UNCLEAR = Phrase("Not clearly better than the baseline", "未明显优于基线")
WORSE = Phrase("Worse than the baseline", "不如基线")
UNTESTED = Phrase("Not yet tested on unseen rows", "尚未在未见过的数据上检验")

BY_REFITTING = Phrase(
    "Measured by {method}. No row helped to grow or size the tree that it judges. "
    "The tree in this report was then fitted in the same way on all the rows.",
    "评估方法：{method}。用于评估的样本均未参与相应树的生长和剪枝。本报告中的树随后以相同方法用全部数据训练。",
)
BY_TESTING = Phrase(
    "Measured on {rows} rows that are not the training table. "
    "These figures are held-out provided that none of those rows was used in fitting.",
    "评估所用的 {rows} 行数据不是训练表。只要其中没有任何一行参与过训练，这些结果即为留出评估。",
)
FLATTERING = Phrase(
    "These figures come from the training rows, and flatter the tree.",
    "这些结果来自训练数据，会高估树的表现。",
)
TOO_FEW = Phrase("Holding rows out needs at least {n} of them.", "留出评估至少需要 {n} 行数据。")
NOT_REPRODUCED = Phrase(
    "Fitting these rows again does not give this tree (it was edited or converted, or depends on "
    "weights, folds or a seed that are not given here), so only new rows can judge it.",
    "用这些数据重新训练得不到这棵树（它经过编辑或转换，或依赖此处未提供的权重、数据划分或随机种子），"
    "因此只能用新数据评估。",
)
UNWEIGHTED = Phrase(
    "Each row counts once, whatever its weight.", "评估时每行只计一次，不考虑权重。"
)

ACCURACY = Phrase("Accuracy", "准确率")
AUC = Phrase("AUC (0.5 is chance)", "AUC（0.5 为随机水平）")
MEAN_AUC = Phrase("Mean AUC of the classes", "各类别平均 AUC")
LOG_LOSS = Phrase("Log loss", "对数损失")
MAE = Phrase("Mean absolute error", "平均绝对误差")
ON_TRAINING = {
    RIGHT: Phrase("Training accuracy", "训练准确率"),
    COSTS: Phrase("Training cost", "训练代价"),
    MISSES: Phrase("Training RMSE", "训练均方根误差"),
}


class _Contest(NamedTuple):
    """A score and its rival. `sign` is 1 where more is better."""

    claim: Phrase
    value: float
    interval: tuple[float, float]
    baseline: float
    policy: str
    sign: int
    written: Callable[[float], str]


@dataclass(frozen=True)
class Verdict:
    target: str
    claim: str
    judgement: str
    tone: str
    """"good", "doubtful" or "bad"."""
    details: list[str]
    gauge: dict[str, tuple[float, str]]
    """For "low", "value", "high" and "baseline": the place along the gauge in percent, and text."""
    tiles: list[tuple[str, str]]


def verdict(evidence: Evidence, output: int, lang: str) -> Verdict:
    scores = evidence.scores_of(output)
    contest = _contest(scores, lang)
    written, tested = contest.written, evidence.held is not None
    marks = {"value": contest.value, "baseline": contest.baseline}
    details = [AGAINST(lang, policy=contest.policy, baseline=written(contest.baseline))]
    if tested:
        marks["low"], marks["high"] = contest.interval
        details.insert(0, INTERVAL(lang, low=written(marks["low"]), high=written(marks["high"])))
    judgement, tone = _judgement(contest) if tested else (UNTESTED, "doubtful")
    tiles = _tiles(scores, lang)
    if tested and evidence.is_training:
        own = headline(evaluate(evidence.model, evidence.sample, output))[1]
        tiles.append((ON_TRAINING[contest.claim](lang), written(own)))
    least, span = min(marks.values()), np.ptp(list(marks.values()))
    return Verdict(
        harmless(evidence.model.schema.targets[output].name),
        contest.claim(lang, value=written(contest.value)),
        judgement(lang),
        tone,
        details,
        {
            name: (round(14 + 72 * (mark - least) / span, 1) if span else 50, written(mark))
            for name, mark in marks.items()
        },
        tiles,
    )


def provenance(evidence: Evidence, lang: str) -> list[str]:
    """Where the verdict's figures come from."""
    held = evidence.held
    if held is None:
        small = evidence.model.tree.n_node_samples[0] < FEWEST_ROWS
        told = [FLATTERING(lang), TOO_FEW(lang, n=FEWEST_ROWS) if small else NOT_REPRODUCED(lang)]
    elif held.training_rows is None:
        told = [BY_TESTING(lang, rows=count(held.rows))]
    else:
        told = [BY_REFITTING(lang, method=held.method(lang))]
    return told + [UNWEIGHTED(lang)] * (evidence.sample.weights is not None)


def _contest(scores: Scores, lang: str) -> _Contest:
    _, value, error = headline(scores)
    if isinstance(scores, NumberScores):
        return _Contest(MISSES, value, scores.interval, scores.baseline, THE_MEAN(lang), -1, figure)
    if scores.policy_costs is None:
        policy = ALWAYS(lang, label=harmless(scores.classes[scores.majority]))
        return _Contest(RIGHT, value, scores.interval, scores.baseline, policy, 1, percent)
    cheapest = int(scores.policy_costs.argmin())
    policy = ALWAYS(lang, label=harmless(scores.classes[cheapest]))
    interval, baseline = (value - Z_95 * error, value + Z_95 * error), scores.policy_costs[cheapest]
    return _Contest(COSTS, value, interval, baseline, policy, -1, lambda cost: figure(cost, 3))


def _judgement(contest: _Contest) -> tuple[Phrase, str]:
    worst, best = sorted(contest.sign * (end - contest.baseline) for end in contest.interval)
    if worst > 0:
        return BETTER, "good"
    return (WORSE, "bad") if best < 0 else (UNCLEAR, "doubtful")


def _tiles(scores: Scores, lang: str) -> list[tuple[str, str]]:
    if not isinstance(scores, ClassScores):
        return [("R²", f"{scores.r2:.3f}"), (MAE(lang), figure(scores.mae))]
    tiles = [] if scores.costs is None else [(ACCURACY(lang), percent(scores.accuracy))]
    if areas := [scores.auc(position) for position in scores.ranked]:
        tiles.append(((AUC if len(areas) == 1 else MEAN_AUC)(lang), f"{np.mean(areas):.3f}"))
    return [*tiles, (LOG_LOSS(lang), f"{scores.log_loss:.3f}")]
