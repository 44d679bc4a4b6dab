"""`hornbeam fit`: check the request and read the table. `fitting` does the rest."""

import os
from argparse import Namespace
from importlib import import_module

from hornbeam.cli.files import check_one_file, check_outputs, training_table, while_reading
from hornbeam.cli.learner import check_flags
from hornbeam.errors import HornbeamError


def run(args: Namespace) -> None:
    _check(args)
    if args.scheduler:
        import_module("hornbeam.cli.cluster").fit(args)
        return
    check_one_file(args.data)
    with while_reading(args.data, lambda: import_module("hornbeam.cli.fitting")):
        table = training_table(args)
    from hornbeam.cli.fitting import fit_table

    fit_table(args, table)


def _check(args: Namespace) -> None:
    check_flags(args)
    if args.model and args.no_save:
        raise HornbeamError("--model and --no-save contradict each other. Give one.")
    if args.data == args.test == "-":
        raise HornbeamError("Standard input can be DATA or --test, not both. Name a file.")
    if args.test not in (None, "-") and not os.path.exists(args.test):
        raise HornbeamError(f'--test: there is no file "{args.test}". Check the path.')
    check_outputs([args.model, args.report], inputs=[args.data, args.test])
    if args.report and not args.report.lower().endswith((".html", ".htm")):
        raise HornbeamError(f'--report writes a page, so end "{args.report}" with .html.')
    if args.model and os.path.exists(args.model) and not args.model.lower().endswith(".json"):
        raise HornbeamError(
            f'--model would replace "{args.model}", which is not a .json file. Name another.'
        )
