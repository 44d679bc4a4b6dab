"""`hornbeam compare`: ID3, C4.5 and CART on the same folds."""

from argparse import Namespace

from hornbeam.cli.files import training_table
from hornbeam.cli.learner import LIMITS
from hornbeam.cli.log import print_data
from hornbeam.cli.overview import Overview
from hornbeam.cli.progress import working
from hornbeam.cli.scores import METHOD, baseline
from hornbeam.cli.tables import table_lines
from hornbeam.cli.terminal import aligned, print_json, section
from hornbeam.errors import HornbeamError
from hornbeam.estimators.comparison import comparison
from hornbeam.estimators.multiway import C45Classifier, ID3Classifier
from hornbeam.estimators.self_sizing import DecisionTreeClassifierCV
from hornbeam.language import Phrase

COMPARING = Phrase("Comparing", "正在比较")
TITLE = Phrase("Three learners on the same folds", "三种算法在相同划分上的比较")
SIZES = Phrase("Sizes and times", "大小与用时")
ON_ALL_ROWS = Phrase(
    "on all rows; ID3 is unpruned, C4.5 prunes by error, CART by cross-validation",
    "基于全部数据；ID3 不剪枝，C4.5 按误差剪枝，CART 按交叉验证剪枝",
)


def run(args: Namespace) -> None:
    lang, table = args.lang, training_table(args)
    if table.task == "regression":
        raise HornbeamError(
            f'ID3 and C4.5 predict classes, but "{table.y.name}" holds amounts. '
            "Name another --target, or pass --task classification."
        )
    given = {name: value for name in LIMITS if (value := getattr(args, name)) is not None}
    estimators = {
        "ID3": ID3Classifier(n_jobs=args.jobs, **given),
        "C4.5": C45Classifier(n_jobs=args.jobs, **given),
        "CART": DecisionTreeClassifierCV(n_jobs=args.jobs, random_state=args.seed, **given),
    }
    with working(COMPARING, lang) as progress:
        results, held = comparison(estimators, table.X, table.y, args.seed, progress)
    scores, method = held.scores(), held.method(lang)
    if args.json:
        facts = {"rows": len(table.y), "target": table.y.name, "ignored": table.ignored}
        learners = results.to_dict("records")
        print_json(facts | {"method": method, "baseline": scores.baseline, "learners": learners})
        return
    print_data(Overview.of(table), held.trials[0].model.schema, args)
    notes = [baseline(scores, lang), (METHOD(lang), method), (SIZES(lang), ON_ALL_ROWS(lang))]
    section(TITLE(lang), [*table_lines(results, lang), "", *aligned(notes, "<")])
