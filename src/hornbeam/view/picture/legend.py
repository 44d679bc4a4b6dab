"""The title above a picture, and the key to its colours and marks."""

from collections.abc import Iterator, Sequence

from hornbeam.explain.captions import ROUTE_OF_BLANKS, SPREAD
from hornbeam.explain.literals import count, harmless, prose
from hornbeam.language import Phrase
from hornbeam.view import lettering, palette
from hornbeam.view.picture.cards import Cards, blank_mark
from hornbeam.view.picture.folding import Branches
from hornbeam.view.picture.shapes import Box, Panel, Text

MOST_CLASSES = 30
KEY_SIZE, NOTE_SIZE, TITLE_SIZE, LINE_HEIGHT = 12.0, 11.0, 17.0, 19.0

MORE_CLASSES = Phrase("and {n} more classes", "另有 {n} 个类别")
WIDTHS = Phrase("Wider edges carry more training rows.", "连线越粗，训练样本越多。")
LEAVES = Phrase(
    "A leaf counts how many of its rows are of the class that it decides.",
    "叶节点给出其样本中有多少属于所判定的类别。",
)
GAUGE = Phrase(
    "A bar places a prediction between the lowest and the highest.",
    "色条表示预测值在最低与最高之间的位置。",
)
COSTS = Phrase(
    "Errors have unequal costs: a leaf decides “{label}” beyond the break-even rate, "
    "which is the tick on each bar.",
    "各类错误的代价不同：{label} 的比例超过盈亏平衡点（色条上的刻线）时，叶节点判为 {label}。",
)
CHEAPEST = Phrase("Each leaf decides the class that costs least.", "叶节点判为期望代价最小的类别。")
WEIGHTED = Phrase("Class shares are weighted.", "类别比例已按权重计算。")
SMOOTHED = Phrase(
    "Decisions use adjusted probabilities, and counts are the true ones.",
    "判定依据调整后的概率，图中计数为真实计数。",
)
PART = Phrase("Leaves shown: {shown} of {n}.", "共 {n} 个叶节点，图中显示 {shown} 个。")
UNDER = Phrase("Node {node}: {rule}", "节点 {node}：{rule}")
HIGHLIGHTED = Phrase("The chosen row takes the dark path.", "深色路径为所选样本经过的路径。")


def heading(cards: Cards, shown: Branches, title: str | None, room: float) -> Panel:
    """The title, the way to a subtree, and the colours."""
    panel, root = Panel(), next(iter(shown))
    if title:
        _add_paragraph(panel, Text(0, 0, harmless(title), TITLE_SIZE, bold=True), room)
        panel.height += 6
    if root:
        rule = UNDER(cards.style.lang, node=root, rule=cards.captions.rule(root))
        _add_paragraph(panel, Text(0, 0, rule, KEY_SIZE), room)
        panel.height += 6
    for output in cards.captions.outputs:
        _add_row(panel, list(_colour_key(cards, output)), room)
    return panel


def footing(cards: Cards, shown: Branches, room: float, more: Sequence[str] = ()) -> Panel:
    """How to read the picture, and then any more sentences."""
    panel, tree, lang = Panel(), cards.tree, cards.style.lang
    if len(shown) > 1 and not tree.spreads_missing:
        words = Text(13, 12, ROUTE_OF_BLANKS(lang), NOTE_SIZE, palette.MUTED)
        _add_row(panel, [Panel(13 + words.width, 0, [blank_mark(4, 8)], [words])], room)
        panel.height -= 4
    notes = prose([*_notes(cards, shown), *more], lang)
    _add_paragraph(panel, Text(0, 0, notes, NOTE_SIZE, palette.MUTED), min(room, 900))
    return panel


def remarks(cards: Cards, shown: Branches, lit: bool) -> list[str]:
    """What this picture leaves out, and what it stresses."""
    tree, lang, root = cards.tree, cards.style.lang, next(iter(shown))
    n_leaves = int(tree.is_leaf[root : tree.subtree_end[root]].sum())
    n_shown = int(tree.is_leaf[list(shown)].sum())
    part = [PART(lang, shown=count(n_shown), n=count(n_leaves))]
    return part * (n_shown < n_leaves) + [HIGHLIGHTED(lang)] * lit


def _notes(cards: Cards, shown: Branches) -> list[str]:
    """The sentences that this model needs in order to be read rightly."""
    captions, tree, lang = cards.captions, cards.tree, cards.style.lang
    phrases = [WIDTHS, *[SPREAD] * tree.spreads_missing] if len(shown) > 1 else []
    if not cards.model.is_classifier:
        return [phrase(lang) for phrase in [*phrases, *[GAUGE] * (len(shown) > 1)]]
    leaves = [node for node in shown if tree.is_leaf[node] and tree.rows[node]]
    overruled = (captions.decision(at) != cards.model.decide(captions.shares(at)) for at in leaves)
    if not tree.spreads_missing and any(overruled):
        phrases.append(SMOOTHED)
    if captions.weighted:
        phrases.append(WEIGHTED)
    elif tree.n_outputs == 1 and cards.style.detail.counts and not captions.watched:
        phrases.append(LEAVES)
    if cards.model.costs is not None:
        phrases.append(COSTS if captions.watched else CHEAPEST)
    label = captions.label(captions.watched[0]) if captions.watched else ""
    return [phrase(lang, label=label) for phrase in phrases]


def _colour_key(cards: Cards, output: int) -> Iterator[Panel]:
    """The target's name, then a swatch for each class or a ramp of numbers."""
    target = cards.model.schema.targets[output]
    yield _entry(harmless(target.name), bold=True)
    if target.classes is None:
        low, high = map(cards.captions.number, cards.extremes[output])
        ramp = [Box(8 * at, 2, 8.3, 11, palette.number_colour(at / 11)) for at in range(12)]
        yield from (_entry(low), Panel(96, 0, ramp), _entry(high))
        return
    for position in range(min(len(target.classes), MOST_CLASSES)):
        yield _entry(cards.captions.label(position, output), cards.class_colour(position, output))
    if len(target.classes) > MOST_CLASSES:
        yield _entry(MORE_CLASSES(cards.style.lang, n=len(target.classes) - MOST_CLASSES))


def _entry(words: str, swatch: str | None = None, bold: bool = False) -> Panel:
    (line,) = lettering.wrapped(words, 240, KEY_SIZE, bold, most=1)
    text = Text(16 if swatch else 0, 12, line, KEY_SIZE, bold=bold)
    return Panel(
        text.x + text.width, 0, [Box(0, 2, 11, 11, swatch, radius=2)] if swatch else [], [text]
    )


def _add_row(panel: Panel, entries: list[Panel], room: float) -> None:
    x = 0.0
    for entry in entries:
        if x and x + entry.width > room:
            x, panel.height = 0.0, panel.height + LINE_HEIGHT
        panel.boxes += [box._replace(x=box.x + x, y=box.y + panel.height) for box in entry.boxes]
        panel.texts += [at._replace(x=at.x + x, y=at.y + panel.height) for at in entry.texts]
        panel.width = max(panel.width, x + entry.width)
        x += entry.width + 14
    panel.height += LINE_HEIGHT


def _add_paragraph(panel: Panel, text: Text, room: float) -> None:
    for line in lettering.wrapped(text.words, room, text.size, text.bold):
        panel.height += text.size + 4
        panel.texts.append(text._replace(y=panel.height - 4, words=line))
        panel.width = max(panel.width, panel.texts[-1].width)
