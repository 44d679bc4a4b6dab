"""Puts the parts of the report into its page."""

import base64
import hashlib
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2

import hornbeam
from hornbeam.explain.cells import used_features
from hornbeam.explain.evaluation import ClassScores
from hornbeam.explain.literals import LEARNERS, count, harmless, prose
from hornbeam.language import Phrase
from hornbeam.view import lettering, palette
from hornbeam.view.picture import legend, svg
from hornbeam.view.picture.cards import Cards, Style
from hornbeam.view.picture.composition import compose
from hornbeam.view.report import data_notes, gallery, live_tree, tables, verdict
from hornbeam.view.report.evidence import HELD_OUT, NEW_ROWS, TRAINING, Evidence

TITLE = Phrase("Decision tree for “{target}”", "“{target}”的决策树")
SUMMARY = Phrase(
    "{algorithm} · leaves: {leaves} · depth: {depth} · training rows: {rows} · columns used: "
    "{used} of {columns}",
    "{algorithm} · {leaves} 个叶节点 · 深度 {depth} · {rows} 行训练数据 · "
    "使用 {columns} 列中的 {used} 列",
)
BEYOND = Phrase(
    "This page holds only the most important part of the tree; plot(node=…) draws any other.",
    "本页只包含树中最重要的部分；其余部分可用 plot(node=…) 绘制。",
)
FIRST_OUTPUT = Phrase(
    "Rates, classes and charts below are those of the first output, {target}.",
    "下文的比率、类别和图表均针对第一个输出 {target}。",
)
WORDS = {
    "verdict": Phrase("Verdict", "结论"),
    "tree": Phrase("The tree", "决策树"),
    "rules": Phrase("Rules", "规则"),
    "classes": Phrase("By class", "各类别表现"),
    "charts": Phrase("Charts", "图表"),
    "data": Phrase("The data", "数据说明"),
    "settings": Phrase("Settings", "设置"),
    "this_tree": Phrase("this tree", "本树"),
    "baseline": Phrase("baseline", "基线"),
    "hint": Phrase(
        "Click a node for its arithmetic, and + or − to open or fold it. Drag to pan.",
        "点击节点查看计算过程，点击 + 或 − 展开或折叠，拖动可平移。",
    ),
    "zoom_in": Phrase("Zoom in", "放大"),
    "zoom_out": Phrase("Zoom out", "缩小"),
    "fit": Phrase("Fit", "适应窗口"),
    "open_all": Phrase("Open all", "全部展开"),
    "reset": Phrase("Reset", "复位"),
    "turn": Phrase("Turn", "转向"),
    "fold": Phrase("Open or fold", "展开或折叠"),
    "made_by": Phrase(
        "Made by hornbeam {version}. The page holds counts, thresholds and category names, and no "
        "row of the table.",
        "由 hornbeam {version} 生成。本页只含计数、阈值和类别名称，不含任何原始数据行。",
    ),
}


def page(evidence: Evidence, ignored: Mapping[str, str], title: str | None, lang: str) -> str:
    model, cards = evidence.model, Cards(evidence.model, Style(lang))
    script, scores = _source("tree.js") + _source("tables.js"), evidence.scores
    targets = [harmless(target.name) for target in model.schema.targets]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["prose"] = partial(prose, lang=lang)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_source("page.html")).render(
        lang=lang,
        words={name: words(lang, version=hornbeam.__version__) for name, words in WORDS.items()},
        style=_source("page.css"),
        palette=palette,
        fonts=lettering.CSS_FONTS,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=TITLE(lang, target=", ".join(targets[: len(cards.captions.outputs)])),
        subtitle=harmless(title or ""),
        summary=_summary(evidence, lang),
        evidence=evidence,
        training=TRAINING,
        unseen=(HELD_OUT, NEW_ROWS),
        verdicts=[verdict.verdict(evidence, output, lang) for output in cards.captions.outputs],
        provenance=verdict.provenance(evidence, lang),
        first_output=FIRST_OUTPUT(lang, target=targets[0]) * (len(targets) > 1),
        tree=_tree(evidence, cards, lang),
        rules=tables.rule_table(evidence, cards, lang),
        classes=isinstance(scores, ClassScores) and tables.class_table(scores, cards, lang),
        exhibits=gallery.exhibits(evidence, lang),
        columns=data_notes.column_table(evidence, ignored, lang),
        settings=data_notes.settings_list(evidence, lang),
    )


def _source(name: str) -> str:
    return (files("hornbeam.view.report") / name).read_text(encoding="utf-8")


def _summary(evidence: Evidence, lang: str) -> str:
    tree = evidence.model.tree
    return SUMMARY(
        lang,
        algorithm=LEARNERS[evidence.model.algorithm],
        leaves=count(tree.n_leaves),
        depth=count(tree.max_depth),
        rows=count(tree.n_node_samples[0]),
        used=count(len(used_features(tree))),
        columns=count(tree.n_features),
    )


def _tree(evidence: Evidence, cards: Cards, lang: str) -> dict[str, Any]:
    held = live_tree.embedded(cards)
    shown, down = live_tree.opening_view(cards, held)
    room = live_tree.WINDOW[0]
    return {
        "still": svg.document(compose(cards, shown, direction="down" if down else "right")),
        "key": svg.lone_panel(legend.heading(cards, held, None, room)),
        "footing": svg.lone_panel(legend.footing(cards, held, room)),
        "beyond": BEYOND(lang) * (len(held) < cards.tree.node_count),
        "data": live_tree.script_data(evidence, cards, held, shown, down),
    }
