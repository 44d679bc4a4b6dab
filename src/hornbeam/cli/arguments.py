"""Every command's arguments and help. It imports nothing heavy."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence

from hornbeam import __version__
from hornbeam.cli.parsing import (
    Parser,
    amount,
    at_least,
    cost,
    count_or_fraction,
    file,
    file_or_stdout,
    plain_word,
)

CRITERIA = "gini entropy log_loss gain_ratio squared_error absolute_error poisson"
DIALECTS = "duckdb, sqlite, postgres, mysql, tsql, bigquery, snowflake or spark"
DATA = "a table: CSV, TSV, xlsx, Parquet, ARFF or JSON; - for standard input"
MODEL = "a model file that fit has saved"
EXAMPLE = """\
For example:
  hornbeam fit loans.csv --model loans.json --report loans.html
  hornbeam predict loans.json new_loans.csv

`hornbeam COMMAND --help` lists a command's flags."""


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        parser.exit()
    return args


def build_parser() -> Parser:
    parser = Parser(
        prog="hornbeam",
        description="Fast, exact, readable decision trees: CART, ID3 and C4.5.",
        epilog=EXAMPLE,
    )
    parser.add_argument("--version", action="version", version=f"hornbeam {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, define, summary in (
        ("fit", _fit, "Grow a tree from a table, say how good it is, and save it."),
        ("predict", _predict, "Score new rows with a saved model."),
        ("show", _show, "Print a model's tree or its rules, or draw it."),
        ("splits", _splits, "Show the arithmetic behind a split."),
        ("compare", _compare, "Judge ID3, C4.5 and CART on the same folds."),
        ("check", _check, "See whether a model's leaves still hold on newer rows."),
        ("export", _export, "Write a model as SQL, Python, ONNX or Graphviz DOT."),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        define(command)
        command.shorten_usage()
    return parser


def _fit(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("data", metavar="DATA", help=DATA)
    flag("--model", metavar="OUT.json", type=file, help="save the model here (default: a new file)")
    flag("--no-save", action="store_true", help="save no model")
    flag("--report", metavar="OUT.html", type=file, help="also write a report, as one offline page")
    flag("--test", metavar="FILE", help="judge the tree on this table, not on held-out rows")
    _json(parser)
    _language(parser)
    _running(parser)
    _scheduler(parser)
    _columns(parser)
    _learner(parser, algorithm="cart", sizing="cv")
    _limits(parser)
    _reading(parser)


def _predict(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", metavar="MODEL", help=MODEL)
    flag("data", metavar="DATA", help=DATA)
    _output(parser, ".csv, .tsv, .xlsx or .parquet (default: stdout)")
    flag("--explain", action="store_true", help="add each row's reasons, and what would flip it")
    flag("--carry", metavar="COL", action="append", default=[], help="copy this input column too")
    flag("--carry-all", action="store_true", help="copy every input column too")
    _scheduler(parser)
    _language(parser)
    _reading(parser)


def _show(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", metavar="MODEL", help=MODEL)
    flag("--rules", action="store_true", help="a rule per leaf, in place of the tree")
    _output(parser, "draw the tree as .svg, .png or .pdf; with --rules, write a table")
    flag("--max-depth", metavar="N", type=at_least(1), help="fold the tree below this depth")
    flag("--node", metavar="N", type=at_least(0), help="draw this node's subtree alone")
    flag("--impurity", action="store_true", help="draw each node's impurity too")
    _language(parser)


def _splits(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("data", metavar="DATA", help=DATA)
    flag("--node", metavar="N", type=at_least(0), default=0, help="default: 0, the root")
    flag("--worked", action="store_true", help="write the sums out, as a textbook would")
    flag("--model", metavar="MODEL", help="explain this saved tree, fitted on DATA; grow none")
    _json(parser)
    _language(parser)
    _running(parser)
    _columns(parser)
    _learner(parser, algorithm="id3", sizing="none")
    _limits(parser)
    _reading(parser)


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=DATA)
    _json(parser)
    _language(parser)
    _running(parser)
    _columns(parser)
    _limits(parser)
    _reading(parser)


def _check(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", metavar="MODEL", help=MODEL)
    flag("data", metavar="DATA", help="newer rows, with or without their labels")
    flag("--target", metavar="COL", help="the labels, if their column has another name now")
    _output(parser, "write every leaf's figures: .csv, .xlsx, .parquet")
    _json(parser)
    _language(parser)
    _reading(parser)


def _export(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", metavar="MODEL", help=MODEL)
    flag("--to", choices=["sql", "python", "onnx", "dot"], type=plain_word, required=True)
    _output(parser, "default: stdout")
    flag("--verify", metavar="DATA", help="run the export on this table, against the model")
    flag = parser.add_argument_group("SQL").add_argument
    flag("--dialect", metavar="NAME", help=f"{DIALECTS} (default: duckdb)")
    flag("--table", metavar="NAME", help="the table that the query reads (default: data)")
    flag("--prefix", metavar="TEXT", help="put before the names of the added columns")
    parser.set_defaults(lang="en")
    _reading(parser)


def _output(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", type=file_or_stdout, help=meaning)


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")


def _language(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", choices=["en", "zh"], default="en", help="English or Chinese")


def _columns(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("columns (repeat a flag to name several)").add_argument
    flag("--target", metavar="COL", help="the column to predict (default: the last)")
    flag(
        "--task",
        choices=["classification", "regression"],
        help="default: regression if the target is continuous",
    )
    for name, effect in (
        ("--ignore", "leave this column out"),
        ("--keep", "use this column, though it looks like an identifier"),
        ("--categorical", "this column's numbers are codes, not amounts"),
        ("--numeric", "this column's digits are amounts, though they look like codes"),
    ):
        flag(name, metavar="COL", action="append", default=[], help=effect)
    flag("--keep-case", action="store_true", help='"a" and "A" are different categories')


def _learner(parser: ArgumentParser, algorithm: str, sizing: str) -> None:
    flag = parser.add_argument_group("learner").add_argument
    flag(
        "--algorithm", choices=["cart", "id3", "c45"], type=plain_word, help=f"default: {algorithm}"
    )
    flag("--criterion", metavar="NAME", choices=CRITERIA.split(), help="for CART: %(choices)s")
    flag(
        "--prune",
        choices=["cv", "1se", "none"],
        help="size CART by its best cross-validated score, as the smallest tree within one "
        f"standard error of it, or not at all (default: {sizing}); none also stops C4.5's pruning",
    )
    flag("--ccp-alpha", metavar="A", type=amount, help="prune at this cost per leaf instead")
    flag("--ccp-cost", choices=["impurity", "error"], help="what pruning weighs against leaves")
    flag(
        "--cost",
        metavar="CLASS=N",
        type=cost,
        action="append",
        help="missing this class costs N, other errors 1; TRUE:DECISION=N prices one kind of error",
    )
    flag("--first-split", metavar="COL", help="split the root on this column")
    flag("--lookahead", action=BooleanOptionalAction, help="judge a split by what can follow it")
    flag("--smoothing", metavar="ROWS", type=amount, help="shrink each node toward its parent")
    flag("--confidence", metavar="CF", type=amount, help="for C4.5: lower prunes more")
    flag("--min-cases", metavar="N", type=at_least(1), help="for C4.5: rows in two branches")


def _running(parser: ArgumentParser) -> None:
    flag = parser.add_argument
    flag("--seed", metavar="N", type=at_least(0), default=0, help="shuffles the folds (default: 0)")
    flag("--jobs", metavar="N", type=at_least(1), help="threads to use (default: every core)")


def _scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="local|ADDRESS",
        help="for Parquet files larger than memory: work on a Dask cluster, started here or yours",
    )


def _limits(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("limits on growth").add_argument
    flag("--max-depth", metavar="N", type=at_least(1), help="the most questions on a path")
    flag("--max-leaf-nodes", metavar="N", type=at_least(2), help="the most leaves")
    flag(
        "--min-samples-split",
        metavar="N",
        type=count_or_fraction(2),
        help="the fewest rows that may be split: a count, or a fraction such as 0.05",
    )
    flag(
        "--min-samples-leaf",
        metavar="N",
        type=count_or_fraction(1),
        help="the fewest rows in a leaf: a count or a fraction",
    )


def _reading(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("reading (found from the file unless given)").add_argument
    flag("--sheet", metavar="NAME", help="the sheet of a workbook")
    flag("--encoding", metavar="NAME", help="such as utf-8, gbk or shift_jis")
    flag("--separator", metavar="CHAR", help="one character, or tab, or space")
    flag("--header", action=BooleanOptionalAction, help="whether the first row holds names")
    flag("--decimal", metavar="CHAR", help="the decimal mark: a point or a comma")
    flag("--date-order", choices=["dmy", "mdy"], help="how to read 03/04/2025")
    flag("--missing", metavar="MARK", action="append", default=[], help="a mark for no value")
