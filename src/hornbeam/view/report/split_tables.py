"""The table that a click on a node shows."""

from typing import Any

import numpy as np

from hornbeam.explain.literals import count, harmless, prose
from hornbeam.explain.split_table import SplitTable
from hornbeam.language import Phrase
from hornbeam.view.report.evidence import Evidence
from hornbeam.view.report.tables import numbers, shortened

MOST_RIVALS = 8
MOST_WORK = 5_000
"""Nodes times columns. Past it, only the nodes with the most rows get a table."""

BEST_FEW = Phrase(
    "These are the best {shown} of {n} columns.", "共 {n} 列，此处列出最优的 {shown} 列。"
)
NEEDS_TRAINING = Phrase(
    "The arithmetic of the splits needs the training table, and these are other rows.",
    "划分的计算过程需要训练表，而本报告由新数据生成。",
)
WITHHELD = Phrase("(has rare categories, not named here)", "（含罕见类别，此处不列出）")
ELSEWHERE = Phrase(
    "split_table(X, y, node={node}) gives this node's arithmetic.",
    "split_table(X, y, node={node}) 可给出该节点的计算过程。",
)


def arithmetic(evidence: Evidence, nodes: list[int], lang: str) -> dict[int, dict[str, Any]]:
    """For each node, most important first: lines of text, with the winner on top, and a remark."""
    tables = evidence.split_tables
    remark = ELSEWHERE if tables else NEEDS_TRAINING
    found = {node: {"table": [], "remark": remark(lang, node=node)} for node in nodes}
    if tables:
        for node in nodes[: max(1, MOST_WORK // evidence.model.tree.n_features)]:
            found[node] = _lines(tables.at(node), evidence.rare_categories, lang)
    return found


def _lines(table: SplitTable, rare: list[int], lang: str) -> dict[str, Any]:
    if table.stop:
        return {"table": [], "remark": table.verdict}
    frame = table.frame
    # A split that the tree does not use must not bring a customer's name into the page.
    withheld = (np.array(rare) > 0) & ~frame["chosen"] & (frame["split"] != "")
    frame = frame.assign(split=frame["split"].mask(withheld, WITHHELD(lang)))
    best = frame.sort_values(["chosen", "score"], ascending=False, kind="stable")[:MOST_RIVALS]
    texts = {
        name: [shortened(harmless(text)) for text in best[name]] for name in ("feature", "split")
    }
    for name in best.select_dtypes("float"):
        written = "{:.4f}" if 1e-3 < abs(best[name]).max() < 1e3 else "{:.4g}"
        texts[str(name)] = [cell.text for cell in numbers(best[name], written.format)]
    if best["note"].any():
        texts["note"] = best["note"].tolist()
    few = BEST_FEW(lang, shown=len(best), n=count(len(frame))) * (len(best) < len(frame))
    return {
        "table": [[table.headings[name] for name in texts], *zip(*texts.values(), strict=True)],
        "remark": prose([table.verdict, few], lang),
    }
