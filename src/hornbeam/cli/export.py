"""`hornbeam export`: a model as SQL, Python, ONNX or DOT, and proof that they agree."""

import sys
from argparse import Namespace
from typing import Any

import hornbeam
from hornbeam.atomic import replacing
from hornbeam.cli.files import WROTE, check_outputs, model_table
from hornbeam.cli.progress import PREDICTING, working
from hornbeam.cli.terminal import note, say
from hornbeam.errors import HornbeamError

DISAGREES = 1
SQL_FLAGS = ("dialect", "table", "prefix")


def run(args: Namespace) -> int:
    for_sql = {name: value for name in SQL_FLAGS if (value := getattr(args, name)) is not None}
    if for_sql and args.to != "sql":
        raise HornbeamError(f"--{next(iter(for_sql))} applies to --to sql only. Drop it.")
    if args.to == "onnx" and not (args.output or args.verify):
        raise HornbeamError("ONNX is not text. Name a file for it with --output.")
    check_outputs([args.output], inputs=[args.model, args.verify])
    estimator = hornbeam.load(args.model)
    exported = getattr(estimator, f"to_{args.to}")(**for_sql)
    if args.verify and not _verified(args, estimator):
        note("Nothing was exported.")
        return DISAGREES
    if args.output:
        with replacing(args.output) as draft:
            draft.write_bytes(
                exported.SerializeToString() if args.to == "onnx" else _ended(exported).encode()
            )
        note(WROTE(args.lang, path=args.output))
    elif args.to != "onnx":
        _print(_ended(exported))
    return 0


def _verified(args: Namespace, estimator: Any) -> bool:
    table = model_table(args, args.verify, estimator.model_.schema)
    with working(PREDICTING, args.lang):
        agreement = estimator.verify_export(table.X, args.to, args.dialect or "duckdb")
    # The verdict is the result, unless stdout is taken by the export itself.
    (say if args.output or args.to == "onnx" else note)(str(agreement))
    return bool(agreement.agrees)


def _ended(text: str) -> str:
    return text.removesuffix("\n") + "\n"


def _print(text: str) -> None:
    """Exact for a program to read. Only a terminal has control characters spelled out."""
    if sys.stdout.isatty():
        say(*text.split("\n")[:-1])
    else:
        sys.stdout.write(text)
