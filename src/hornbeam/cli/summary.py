"""What `fit --json` prints."""

from typing import Any

from hornbeam.cli.overview import Overview
from hornbeam.estimators.training import Training
from hornbeam.explain.evaluation import ClassScores, NumberScores, Scores

MOST_CLASSES_IN_A_MATRIX = 1000


def fit_summary(
    table: Overview, training: Training, scores: Scores | None, method: str
) -> dict[str, Any]:
    model, counts = training.model, table.classes
    names = [feature.name for feature in model.schema.features]
    return {
        "rows": table.rows,
        "target": model.schema.targets[0].name,
        "task": table.task,
        "features": {feature.name: feature.kind for feature in model.schema.features},
        "ignored": table.ignored,
        "classes": {str(label): rows for label, rows in counts.items()} or None,
        "algorithm": model.algorithm,
        "settings": _settings(training),
        "chosen": training.chosen,
        "depth": model.tree.max_depth,
        "leaves": model.tree.n_leaves,
        "seconds": round(training.seconds, 4),
        "importances": dict(zip(names, model.tree.compute_feature_importances(), strict=True)),
        "holdout": None if scores is None else score_summary(scores) | {"method": method},
        "notes": table.notes,
    }


def _settings(training: Training) -> dict[str, Any]:
    """A JSON key is text, so a pair of classes is written as --cost takes it."""
    settings = training.settings
    if costs := settings.get("cost_matrix"):
        keys = (key if isinstance(key, str) else ":".join(key) for key in costs)
        settings |= {"cost_matrix": dict(zip(keys, costs.values(), strict=True))}
    return settings


def score_summary(scores: Scores) -> dict[str, Any]:
    if isinstance(scores, NumberScores):
        lead, more = {"rmse": scores.rmse}, {"mae": scores.mae, "r2": scores.r2}
    else:
        lead, more = {"accuracy": scores.accuracy}, _class_figures(scores)
    shared = {"interval": scores.interval, "baseline": scores.baseline}
    return {**lead, **shared, "rows": scores.rows, **more}


def _class_figures(scores: ClassScores) -> dict[str, Any]:
    def by_class(values: Any) -> dict[str, Any]:
        return dict(zip(map(str, scores.classes), values, strict=True))

    figures = {
        "log_loss": scores.log_loss,
        "precision": by_class(scores.precision),
        "recall": by_class(scores.recall),
    }
    if len(scores.classes) == 2:
        figures["auc"] = scores.auc(1)
    if len(scores.classes) <= MOST_CLASSES_IN_A_MATRIX:
        figures["confusion"] = by_class(scores.confusion)
    if scores.costs is not None:
        figures |= {"cost": scores.cost, "always_costs": by_class(scores.policy_costs)}
    return figures
