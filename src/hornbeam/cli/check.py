"""`hornbeam check`: each leaf in training beside the same leaf on newer rows."""

from argparse import Namespace
from typing import Any

import pandas as pd

from hornbeam.cli.files import check_table_output, model_table, output_table
from hornbeam.cli.progress import PREDICTING, working
from hornbeam.cli.scores import headline
from hornbeam.cli.summary import score_summary
from hornbeam.cli.tables import COLUMNS, Column, table_lines
from hornbeam.cli.terminal import aligned, print_json, section
from hornbeam.data.encoding import encode_columns
from hornbeam.data.reading import Table
from hornbeam.data.targets import encode_targets
from hornbeam.explain.drift import drift
from hornbeam.explain.evaluation import Scores, scores
from hornbeam.explain.literals import figure
from hornbeam.explain.new_classes import knowing
from hornbeam.language import Phrase
from hornbeam.tree.model import Model
from hornbeam.tree.model_file import read_model

MOST_LEAVES = 40

VERDICT = Phrase("Verdict", "结论")
ROWS = Phrase("New rows", "新数据")
UNLABELLED = Phrase(
    "{n:,}, without labels: only the shares are compared", "{n:,} 行，没有标签：只比较占比"
)
DRIFT = Phrase("Drift", "漂移")
DRIFTED = Phrase(
    "{n:,} of {leaves:,} leaves changed by more than chance explains",
    "{leaves:,} 个叶节点中有 {n:,} 个的变化超出偶然范围",
)
STEADY = Phrase("no leaf changed by more than chance explains", "没有叶节点的变化超出偶然范围")
STABILITY = Phrase("Stability", "稳定性")
PSI = Phrase(
    "population stability index {psi:.3f} (chance alone gives about {psi_by_chance:.3f})",
    "群体稳定性指数 {psi:.3f}（仅凭偶然约为 {psi_by_chance:.3f}）",
)
LEAVES = Phrase("Leaves, in training and now", "各叶节点：训练时与现在")
OTHERS = Phrase(
    "and {n:,} more leaves; --output writes them all", "另有 {n:,} 个叶节点；可用 --output 全部写出"
)
CHANGED = Phrase("Rules of the leaves that changed", "发生变化的叶节点的规则")
CHANGES = {"share": Phrase("share", "占比"), "rate": Phrase("outcome", "结果")}
MEANS = {
    "training_rate": Column(Phrase("Value then", "原取值"), figure),
    "new_rate": Column(Phrase("now", "现取值"), figure),
}


def run(args: Namespace) -> None:
    check_table_output(args.output, inputs=[args.model, args.data])
    model = read_model(args.model).model
    labelled = None if args.target is None else True
    table = model_table(args, args.data, model.schema, labelled=labelled, target=args.target)
    with working(PREDICTING, args.lang):
        leaves, judged = _checked(model, table, args.lang)
    if args.output:
        output_table(leaves, args.output, args.lang)
    if args.json:
        print_json(_summary(leaves, len(table.X), judged))
        return
    rows = UNLABELLED(args.lang, n=len(table.X)) if table.y is None else f"{len(table.X):,}"
    _print_verdict(leaves, rows, judged, args.lang)
    _print_leaves(model, leaves, args.lang)


def _checked(model: Model, table: Table, lang: str) -> tuple[pd.DataFrame, Scores | None]:
    """The leaves' figures, and the model's own if the table has labels for its one output."""
    columns = encode_columns(table.X, model.schema)
    if table.y is None:
        return drift(model, columns, lang=lang), None
    model = knowing(model, table.y)
    truth = encode_targets(table.y, columns.n_rows, model.schema.targets)
    judged = scores(model, truth, model.values(columns)) if len(truth) == 1 else None
    return drift(model, columns, truth, lang=lang), judged


def _summary(leaves: pd.DataFrame, n_rows: int, judged: Scores | None) -> dict[str, Any]:
    return {
        "rows": n_rows,
        "drifted": leaves["leaf"][leaves["drifted"]].tolist(),
        **_stability(leaves),
        "scores": None if judged is None else score_summary(judged),
        "leaves": leaves.to_dict("records"),
    }


def _stability(leaves: pd.DataFrame) -> dict[str, float]:
    return {name: leaves.attrs[name] for name in ("psi", "psi_by_chance")}


def _print_verdict(leaves: pd.DataFrame, rows: str, judged: Scores | None, lang: str) -> None:
    drifted = int(leaves["drifted"].sum())
    facts = [
        (ROWS(lang), rows),
        (DRIFT(lang), (DRIFTED if drifted else STEADY)(lang, n=drifted, leaves=len(leaves))),
        (STABILITY(lang), PSI(lang, **_stability(leaves))),
        *([] if judged is None else headline(judged, lang)),
    ]
    section(VERDICT(lang), aligned(facts, "<"))


def _print_leaves(model: Model, leaves: pd.DataFrame, lang: str) -> None:
    """Of a large tree, the leaves that changed and then the largest."""
    ranked = leaves.sort_values(["drifted", "new_rows"], ascending=False, kind="stable")
    top = ranked.head(MOST_LEAVES).sort_index()
    shown = top.filter(regex="^(leaf$|prediction|new_rows|(training|new)_(share|rate))")
    flags = {kind: top.filter(regex=f"^{kind}_drifted").any(axis=1) for kind in CHANGES}
    shown["drifted"] = [
        ", ".join(word(lang) for kind, word in CHANGES.items() if flags[kind][at])
        for at in top.index
    ]
    lines = table_lines(shown, lang, COLUMNS if model.is_classifier else COLUMNS | MEANS)
    hidden = len(leaves) - len(top)
    section(LEAVES(lang), lines + [OTHERS(lang, n=hidden)] * bool(hidden))
    if top["drifted"].any():
        section(CHANGED(lang), table_lines(top.loc[top["drifted"], ["leaf", "rule"]], lang))
