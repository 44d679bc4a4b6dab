"""`hornbeam predict`: score a table. It reads the model without importing scikit-learn."""

from argparse import Namespace
from importlib import import_module

import numpy as np

from hornbeam.cli.files import (
    check_one_file,
    check_table_output,
    model_table,
    output_table,
    while_reading,
)
from hornbeam.cli.progress import PREDICTING, telling_of_compilation, working
from hornbeam.data.encoding import encode_columns, unseen_categories
from hornbeam.export.table import beside, explanations, predictions
from hornbeam.tree.columns import checked_columns
from hornbeam.tree.model import Model
from hornbeam.tree.model_file import read_model


def run(args: Namespace) -> None:
    if args.scheduler:
        import_module("hornbeam.cli.cluster").predict(args)
        return
    check_one_file(args.data)
    check_table_output(args.output, inputs=[args.model, args.data])
    model = read_model(args.model).model
    with telling_of_compilation(args.lang), while_reading(args.data, lambda: _load_kernels(model)):
        table = model_table(args, args.data, model.schema, cells=args.carry_all or args.carry)
    with working(PREDICTING, args.lang):
        columns = encode_columns(table.X, model.schema, lazily=True)
        answers = predictions(model, columns)
        if args.explain:
            unseen = unseen_categories(table.X, model.schema)
            answers = answers.join(explanations(model, columns, unseen, args.lang))
    if table.cells is not None:
        answers = beside(table.cells, answers)
    output_table(answers, args.output, args.lang)


def _load_kernels(model: Model) -> None:
    features = model.schema.features
    predictions(model, checked_columns(np.zeros((1, len(features))), features))
