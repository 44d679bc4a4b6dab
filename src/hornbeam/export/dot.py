"""The tree as Graphviz text, with the words of the picture."""

from collections.abc import Callable
from dataclasses import dataclass

from hornbeam.explain.captions import ROUTE_OF_BLANKS, SPREAD, Captions

MOST_LEVELS, LINE_LENGTH = 200, 28
BLANK_MARK = "•"


@dataclass(frozen=True)
class DotStyle:
    fill: Callable[[int], str] | None = None
    """A leaf's colour, by its id."""
    rounded: bool = True
    rotate: bool = False
    leaves_parallel: bool = False
    font: str = "helvetica"


def digraph(captions: Captions, style: DotStyle, max_depth: int | None = None) -> str:
    """Every node down to `max_depth`, named by its id."""
    tree, font = captions.tree, _string(style.font)
    deepest = tree.max_depth if max_depth is None else max_depth
    nodes = (tree.depth <= deepest).nonzero()[0].tolist()
    key = SPREAD if tree.spreads_missing else ROUTE_OF_BLANKS
    label = f"{'' if tree.spreads_missing else BLANK_MARK} {key(captions.lang)}".strip()
    lines = [
        "digraph Tree {",
        f"graph [fontname={font}, rankdir={'LR' if style.rotate else 'TB'}, ordering=out, "
        f"label={_string(label if len(nodes) > 1 else '')}];",
        f'node [shape=box, style="filled{",rounded" * style.rounded}", fillcolor=white, '
        f"fontname={font}];",
        f"edge [color=gray60, arrowhead=none, fontname={font}];",
    ]
    for node in nodes:
        n_shown = len(tree.children(node)) if tree.depth[node] < deepest else 0
        lines.append(_node(captions, style, node, n_shown))
        lines += [_edge(captions, node)] if node else []
    if style.leaves_parallel:
        lines.append(f"{{rank=same; {' '.join(str(at) for at in nodes if tree.is_leaf[at])}}}")
    return "\n".join([*lines, "}\n"])


def _node(captions: Captions, style: DotStyle, node: int, n_shown: int) -> str:
    tag = [f"#{node}"] if captions.detail.ids else []
    words = *tag, *captions.headings(node), *captions.facts(node), *captions.marks(node, n_shown)
    fill = f', fillcolor="{style.fill(node)}"' if style.fill and captions.tree.is_leaf[node] else ""
    return f"{node} [label={_string(*words)}{fill}];"


def _edge(captions: Captions, node: int) -> str:
    tree = captions.tree
    first, *others = captions.edge(node, MOST_LEVELS).split(", ")
    lines = [first]
    for item in others:
        if len(lines[-1]) + len(item) > LINE_LENGTH:
            lines[-1:] = [lines[-1] + ",", item]
        else:
            lines[-1] += ", " + item
    lines[-1] += f" {BLANK_MARK}" * captions.takes_blanks(node)
    width = 1 + 9 * tree.rows[node] / tree.rows[0]
    return f"{tree.parent[node]} -> {node} [label={_string(*lines)}, penwidth={width:.1f}];"


def _string(*lines: str) -> str:
    # Graphviz reads backslash escapes and HTML entities even in a plain string.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
