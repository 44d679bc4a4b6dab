"""In words: why a node's split won, or why the node is a leaf."""

from hornbeam.explain.contest import Contest
from hornbeam.explain.literals import figure, listing, prose
from hornbeam.explain.phrases import Phrasing
from hornbeam.growth.settings import UNLIMITED
from hornbeam.language import Phrase

SCORES = {
    "gini": Phrase("drop in Gini", "基尼值下降量"),
    "entropy": Phrase("gain", "信息增益"),
    "gain_ratio": Phrase("gain ratio", "增益率"),
    "squared_error": Phrase("drop in squared error", "平方误差下降量"),
    "absolute_error": Phrase("drop in absolute error", "绝对误差下降量"),
    "poisson": Phrase("drop in Poisson deviance", "泊松偏差下降量"),
}
WINS = Phrase("{name} has the highest {measure}, {score}.", "{name} 的{measure}最高，为 {score}。")
TIE = Phrase("It ties with {names}.", "{names} 与它并列。")
EARLIEST = Phrase("Of equals, the earliest column wins.", "并列时取最靠前的列。")
NEXT = Phrase("Next is {name}, with {score}.", "其次是 {name}，为 {score}。")
AVERAGE = Phrase(
    "Only splits of at least average gain compete.", "只有信息增益不低于平均值的划分才参与比较。"
)
COSTS = Phrase("Scores weigh each class by its cost.", "得分已按各类别的代价加权。")
PENALTY = Phrase("Gains are taken net of the penalty.", "增益已扣除惩罚项。")
OTHER_ROWS = Phrase(
    "These rows or weights are not those that the tree was grown on.",
    "这些行或权重与训练时的不同。",
)
USES = Phrase("The tree splits on {name}.", "树在此按 {name} 划分。")
GREEDY = Phrase(
    "By {measure} alone, {name} would win.", "若只看{measure}，胜出的将是 {name} 的最优划分。"
)
CAUSES = {
    "forced": Phrase("This split was chosen by hand.", "该划分由人工指定。"),
    "lookahead": Phrase(
        "Lookahead found that it leads to a better subtree.", "前瞻搜索发现它能长出更好的子树。"
    ),
    "random": Phrase(
        "Growth tried only some columns or cuts, drawn at random.",
        "生长时只尝试了随机抽取的部分列或切分点。",
    ),
    "monotone": Phrase(
        "monotonic_cst ruled out better splits.", "monotonic_cst 排除了得分更高的划分。"
    ),
    "raised": Phrase(
        "Pruning raised it from further down, where it was chosen on fewer rows.",
        "剪枝时的子树提升把它从下层移到了这里；它原本是在更少的行上选出的。",
    ),
}
LEAF = Phrase("This node is a leaf: {reason}.", "该节点是叶节点：{reason}。")
STOPS = {
    "empty": Phrase("no row reaches it", "没有任何行到达这里"),
    "pure": Phrase("its rows all have the same target", "这里所有行的目标值都相同"),
    "max_depth": Phrase("it lies at max_depth", "深度已达到 max_depth"),
    "min_samples_split": Phrase(
        "it has fewer rows than min_samples_split", "行数少于 min_samples_split"
    ),
    "min_samples_leaf": Phrase(
        "it has too few rows for two leaves of min_samples_leaf",
        "行数不足以分出两个满足 min_samples_leaf 的叶节点",
    ),
    "min_weight_fraction_leaf": Phrase(
        "it has too little weight for two leaves of min_weight_fraction_leaf",
        "权重不足以分出两个满足 min_weight_fraction_leaf 的叶节点",
    ),
    "min_cases": Phrase(
        "it has too few cases for two branches of min_cases",
        "样例数不足以分出两个满足 min_cases 的分支",
    ),
    "no_split": Phrase("no column has a split that is allowed", "没有任何一列有符合条件的划分"),
    "min_impurity_decrease": Phrase(
        "the best split removes less than min_impurity_decrease",
        "最优划分减少的不纯度低于 min_impurity_decrease",
    ),
    "max_leaf_nodes": Phrase(
        "a split here would take the tree past max_leaf_nodes",
        "再划分会使叶节点数超过 max_leaf_nodes",
    ),
    "pruned": Phrase(
        "growth would split it on {name}, but pruning took that subtree away",
        "生长时本会按 {name} 划分，但该子树已被剪枝",
    ),
}
PRUNED_OR_FULL = Phrase(
    "growth would split it on {name}, but max_leaf_nodes or pruning ruled that out",
    "生长时本会按 {name} 划分，但被 max_leaf_nodes 或剪枝排除",
)
_MOST_NAMES = 8


def verdict_words(contest: Contest, words: Phrasing) -> str:
    lang, chosen = words.lang, contest.chosen
    if chosen is None:
        sentences = [LEAF(lang, reason=_stop_words(contest, words))]
    elif contest.won_on_score and not contest.model.tree.forced[contest.node]:
        sentences = _victory(contest, chosen, words)
    else:
        sentences = _override(contest, chosen, words)
    if not contest.as_trained:
        sentences.insert(0, OTHER_ROWS(lang))
    return prose(sentences, lang)


def _stop_words(contest: Contest, words: Phrasing) -> str:
    stop, greedy = str(contest.stop), contest.verdict.chosen
    limited = stop == "pruned" and contest.recipe.settings.max_leaves != UNLIMITED
    phrase = PRUNED_OR_FULL if limited else STOPS[stop]
    return phrase(words.lang, name="" if greedy is None else words.name(greedy))


def _victory(contest: Contest, chosen: int, words: Phrasing) -> list[str]:
    lang, entrants = words.lang, contest.entrants
    measure, score = SCORES[contest.recipe.settings.criterion](lang), figure(entrants[chosen].score)
    sentences = [WINS(lang, name=words.name(chosen), measure=measure, score=score)]
    if equals := [words.name(at) for at in contest.tied if at != chosen]:
        names = listing(equals, _MOST_NAMES)
        sentences += [TIE(lang, names=names), *[EARLIEST(lang)] * (chosen == contest.tied[0])]
    elif rivals := [at for at in contest.ranking if at != chosen]:
        score = figure(entrants[rivals[0]].score)
        sentences.append(NEXT(lang, name=words.name(rivals[0]), score=score))
    remarks = {
        AVERAGE: any(entrant.barred == "below_average" for entrant in entrants),
        PENALTY: any(entrant.penalty for entrant in entrants),
        COSTS: contest.recipe.costs is not None,
    }
    return sentences + [phrase(lang) for phrase, applies in remarks.items() if applies]


def _override(contest: Contest, chosen: int, words: Phrasing) -> list[str]:
    lang, settings = words.lang, contest.recipe.settings
    sentences = [USES(lang, name=words.name(chosen))]
    if cause := _cause(contest):
        sentences.append(CAUSES[cause](lang))
    if not contest.won_on_score and contest.verdict.chosen is not None:
        measure, name = SCORES[settings.criterion](lang), words.name(contest.verdict.chosen)
        sentences.append(GREEDY(lang, measure=measure, name=name))
    return sentences


def _cause(contest: Contest) -> str | None:
    """What put a split here that does not have the best score."""
    if contest.model.tree.forced[contest.node]:
        return "forced"
    settings = contest.recipe.settings
    causes = {
        "random": settings.random_cuts or settings.max_features != UNLIMITED,
        "lookahead": contest.recipe.lookahead,
        "monotone": any(settings.monotone),
        "raised": settings.algorithm == "c45",
    }
    return next(filter(causes.get, causes), None) if contest.as_trained else None
