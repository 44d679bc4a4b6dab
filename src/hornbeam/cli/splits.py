"""`hornbeam splits`: the arithmetic behind a node's split."""

import math
from argparse import Namespace

import hornbeam
from hornbeam.cli.files import model_table, training_table
from hornbeam.cli.learner import PARAMETERS, check_flags, chosen_learner, flag_of
from hornbeam.cli.log import MOST_TREE_LINES, print_data
from hornbeam.cli.overview import Overview
from hornbeam.cli.progress import GROWING, working
from hornbeam.cli.terminal import aligned, print_json, section, short, wrapped
from hornbeam.data.reading import Table
from hornbeam.errors import HornbeamError
from hornbeam.estimators.base import TreeEstimator
from hornbeam.estimators.training import train
from hornbeam.explain.literals import LEARNERS, figure
from hornbeam.explain.split_table import SplitTable
from hornbeam.explain.worked_sums import worked_sums
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase

FOR_A_NEW_TREE = (
    *PARAMETERS,
    *("algorithm", "prune", "cost", "task", "ignore", "keep", "categorical", "numeric"),
)
WORDS = ("feature", "split", "chosen", "tied", "note")

MEASURING = Phrase("Measuring each split", "正在计算各个划分")
SUMS = Phrase("The sums", "计算过程")
TREE = Phrase(
    "The {learner} tree (--node takes a number in brackets)",
    "{learner} 决策树（--node 可取方括号中的编号）",
)


def run(args: Namespace) -> None:
    data, estimator, sample = _saved(args) if args.model else _grown(args)
    with working(MEASURING, args.lang):
        table = estimator._split_tables(sample, args.lang).at(args.node)
    if args.json:
        facts = {"node": args.node, "algorithm": estimator.model_.algorithm, **table.frame.attrs}
        sums = {"sums": worked_sums(table)} if args.worked else {}
        print_json(facts | {"splits": table.frame.to_dict("records")} | sums)
        return
    if not args.model:
        print_data(Overview.of(data), estimator.model_.schema, args)
    title = TREE(args.lang, learner=LEARNERS[estimator.model_.algorithm])
    section(title, estimator.to_text(max_lines=MOST_TREE_LINES, lang=args.lang).split("\n"))
    section(table.heading, [*_lines(table), "", *wrapped(table.verdict)])
    if args.worked:
        section(SUMS(args.lang), worked_sums(table).split("\n"))


def _saved(args: Namespace) -> tuple[Table, TreeEstimator, Sample]:
    for name in FOR_A_NEW_TREE:
        if getattr(args, name) not in (None, []):
            raise HornbeamError(
                f"{flag_of(name)} shapes a new tree, and --model names one. Drop it."
            )
    estimator = hornbeam.load(args.model)
    table = model_table(args, args.data, estimator.model_.schema, labelled=True, target=args.target)
    return table, estimator, estimator._sample(table.X, table.y)


def _grown(args: Namespace) -> tuple[Table, TreeEstimator, Sample]:
    """Unless told otherwise, the textbook's tree: ID3, or else CART without pruning."""
    check_flags(args)
    table = training_table(args)
    if args.algorithm is None:
        binary = table.task == "regression" or args.criterion or args.prune in ("cv", "1se")
        args.algorithm = "cart" if binary else "id3"
    if args.algorithm == "cart":
        args.prune = args.prune or "none"
    with working(GROWING, args.lang) as progress:
        training = train(chosen_learner(args, table), table.X, table.y, progress)
    return table, training.estimator, training.sample


def _lines(table: SplitTable) -> list[str]:
    frame, headings = table.frame, table.headings
    figures = [name for name in headings if name not in WORDS]
    # A heading of two words takes two lines, which keeps the table within a screen.
    tops, _, bottoms = zip(*(headings[name].rpartition(" ") for name in figures), strict=True)
    rows = [["", "", *tops, ""], [headings["feature"], "", *bottoms, headings["split"]]]
    for row in frame.to_dict("records"):
        mark = headings["chosen"] if row["chosen"] else headings["tied"] * row["tied"]
        note = f"({row['note']})" * bool(row["note"])
        cells = [_figure(row[name]) for name in figures]
        rows.append([short(row["feature"]), mark, *cells, f"{row['split']} {note}".strip()])
    return list(filter(None, aligned(rows, "<<" + ">" * len(figures) + "<")))


def _figure(value: float) -> str:
    if not math.isfinite(value):
        return "-"
    return f"{value:.4f}" if abs(value) < 10 else figure(value)
