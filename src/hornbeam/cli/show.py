"""`hornbeam show`: a saved model as text, as rules or as a picture."""

from argparse import Namespace

import hornbeam
from hornbeam.cli.files import WROTE, check_outputs, check_table_output, output_table
from hornbeam.cli.tables import table_lines
from hornbeam.cli.terminal import note, say
from hornbeam.errors import HornbeamError
from hornbeam.explain.rules import rules
from hornbeam.tree.model_file import read_model
from hornbeam.view.text import to_text


def run(args: Namespace) -> None:
    drawing = args.output is not None and not args.rules
    if not drawing and (args.node is not None or args.impurity):
        flag = "--impurity" if args.impurity else "--node"
        raise HornbeamError(f"{flag} applies to a picture. Ask for one with --output tree.svg.")
    if args.rules:
        _rules(args)
    elif drawing:
        _picture(args)
    else:
        say(*to_text(read_model(args.model).model, args.max_depth, lang=args.lang).split("\n"))


def _rules(args: Namespace) -> None:
    if args.max_depth is not None:
        raise HornbeamError("--max-depth does not apply to --rules, which lists every leaf.")
    check_table_output(args.output, inputs=[args.model])
    table = rules(read_model(args.model).model, args.lang)
    if args.output is not None:
        output_table(table, args.output, args.lang)
        return
    # Only smoothing sets a leaf's probability apart from its rate.
    if "rate" in table and not ((table["rate"] - table["probability"]).abs() > 1e-9).any():
        table = table.drop(columns="probability")
    say(*table_lines(table, args.lang))


def _picture(args: Namespace) -> None:
    check_outputs([args.output], inputs=[args.model])
    hornbeam.load(args.model).plot(
        args.output,
        node=args.node or 0,
        max_depth=args.max_depth,
        impurity=args.impurity,
        lang=args.lang,
    )
    note(WROTE(args.lang, path=args.output))
