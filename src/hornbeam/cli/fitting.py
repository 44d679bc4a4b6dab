"""The work of `hornbeam fit` once it has its table: grow, judge, save, and tell."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hornbeam.cli import log
from hornbeam.cli.files import model_table, source_name
from hornbeam.cli.learner import chosen_learner
from hornbeam.cli.overview import Overview
from hornbeam.cli.progress import GROWING, working
from hornbeam.cli.saving import save
from hornbeam.cli.scores import print_scores
from hornbeam.cli.summary import fit_summary
from hornbeam.cli.terminal import print_json, say
from hornbeam.data.reading import Table
from hornbeam.estimators.progress import Progress
from hornbeam.estimators.training import Training, train
from hornbeam.explain.holdout import HeldOut
from hornbeam.explain.literals import harmless
from hornbeam.language import Phrase
from hornbeam.tree.schema import Spelling

JUDGING = Phrase("Judging it on held-out rows", "正在用留出数据评估")
REPORTING = Phrase("Writing the report", "正在生成报告")
REPORTED = Phrase("Wrote the report to {path}.", "报告已写入 {path}。")
SAVED = Phrase("Saved the model to {path}. To use it:", "模型已保存到 {path}。使用方法：")


def fit_table(args: Namespace, table: Table) -> None:
    with working(GROWING, args.lang) as progress:
        training = train(chosen_learner(args, table), table.X, table.y, progress)
    conclude(args, Overview.of(table), training, partial(training.held_out, args.seed), table)


def conclude(
    args: Namespace,
    overview: Overview,
    training: Training,
    held_out: Callable[[Progress], HeldOut | None],
    table: Table | None = None,
) -> None:
    """All that follows the fit. Only a table in memory can have a report."""
    spelling = table.spelling if table else Spelling(keep_case=args.keep_case)
    lang, schema = args.lang, replace(training.model.schema, spelling=spelling)
    if table and table.clock:
        schema = replace(schema, targets=(replace(schema.targets[0], clock=True),))
    training.estimator.model_ = replace(training.model, schema=schema)
    test = model_table(args, args.test, schema, labelled=True) if args.test else None
    with working(JUDGING, lang) as progress:
        held = training.tested(test.X, test.y) if test else held_out(progress)
        scores, method = (held.scores(), held.method(lang)) if held else (None, "")
    # Files come first, so that a reader who closes the pipe early still has them.
    saved = save(training.estimator, args)
    if args.report and table:
        _report(args, table, training, held)
    if args.json:
        summary = fit_summary(overview, training, scores, method)
        print_json(summary | {"model": saved, "report": args.report})
        return
    log.print_data(overview, schema, args)
    log.print_growth(training, lang)
    print_scores(scores, method, lang)
    log.print_importances(training.model, lang)
    log.print_top(training.model, lang)
    if args.report:
        say(REPORTED(lang, path=args.report))
    if saved:
        say(SAVED(lang, path=saved), f"  hornbeam predict {shlex.quote(saved)} NEW_ROWS.csv")


def _report(args: Namespace, table: Table, training: Training, held: HeldOut | None) -> None:
    # The model that met a test table knows of any class that only that table has.
    model = held.trials[0].model if held and args.test else training.model
    with working(REPORTING, args.lang):
        training.estimator._with_model(model).report(
            table.X,
            table.y,
            args.report,
            evaluation=held,
            ignored=table.ignored,
            title=harmless(source_name(args.data)),
            lang=args.lang,
        )
