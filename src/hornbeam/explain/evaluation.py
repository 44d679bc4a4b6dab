"""How good predictions are: the figures of the log and the report. Each row counts once."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.tree.model import Model

Z_95 = 1.959963984540054

ACCURACY = Phrase("accuracy", "准确率")
COST = Phrase("mean cost (lower is better)", "平均代价（越低越好）")
RMSE = Phrase("RMSE (lower is better)", "均方根误差（越低越好）")


def wilson_interval(
    rate: Floats | float, rows: Array | float, z: Floats | float = Z_95
) -> tuple[Floats, Floats]:
    """The Wilson interval of a share seen in so many rows: 0 to 1 where there are none."""
    centre = rows * rate + z**2 / 2
    reach = z * np.sqrt(np.maximum(rows * rate * (1 - rate), 0) + z**2 / 4)
    whole = rows + z**2
    return np.clip((centre - reach) / whole, 0, rate), np.clip((centre + reach) / whole, rate, 1)


def ratio(part: Array, whole: Array | float) -> Floats:
    """`part / whole`, and NaN where `whole` is 0."""
    quotient: Floats = part / np.where(whole == 0, np.nan, whole)
    return quotient


def largest(amounts: Array, most: int) -> list[int]:
    """The positions of the largest amounts, in their own order. Of equals, the first are kept."""
    return sorted(np.argsort(-amounts, kind="stable")[:most].tolist())


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Decisions beside true classes. Per-class arrays follow `classes`; NaN means undefined."""

    classes: Array
    truth: Ints
    decided: Ints
    probabilities: Floats
    costs: Floats | None = None

    @property
    def rows(self) -> int:
        return len(self.truth)

    @cached_property
    def confusion(self) -> Ints:
        """`confusion[true class, decision]`."""
        n = len(self.classes)
        cells = self.truth.astype(np.intp) * n + self.decided
        return np.bincount(cells, minlength=n * n).reshape(n, n)

    @cached_property
    def support(self) -> Ints:
        return np.bincount(self.truth, minlength=len(self.classes))

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.decided))

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        lower, upper = wilson_interval(self.accuracy, self.rows)
        return float(lower), float(upper)

    @property
    def majority(self) -> int:
        """The position of the commonest class."""
        return int(self.support.argmax())

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(self.support.max() / self.rows)

    @property
    def precision(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.support)

    @property
    def log_loss(self) -> float:
        """In nats. A probability of 0 counts as 2.2e-16, as in scikit-learn."""
        given = self.probabilities[np.arange(self.rows), self.truth]
        return float(-np.log(np.maximum(given, np.finfo(float).eps)).mean() + 0.0)

    def roc(self, position: int) -> tuple[Floats, Floats]:
        """False and true positive rates of one class against the rest, from (0, 0) to (1, 1)."""
        _, rank = np.unique(-self.probabilities[:, position], return_inverse=True)
        member = self.truth == position
        false, true = (np.append(0, np.bincount(rank, side).cumsum()) for side in (~member, member))
        return ratio(false, false[-1]), ratio(true, true[-1])

    def auc(self, position: int) -> float:
        false, true = self.roc(position)
        return float(np.trapezoid(true, false))

    @property
    def ranked(self) -> list[int]:
        """The classes that have a ROC curve. Of two, the rarer one's says it all."""
        present: list[int] = np.flatnonzero(
            (self.support > 0) & (self.support < self.rows)
        ).tolist()
        return [at for at in present if len(self.classes) > 2 or at != self.majority]

    @property
    def cost(self) -> float | None:
        """The mean cost of a decision; None without costs."""
        return None if self.costs is None else float(self.costs[self.truth, self.decided].mean())

    @property
    def policy_costs(self) -> Floats | None:
        """Per class, the mean cost of always deciding it; None without costs."""
        return None if self.costs is None else self.support @ self.costs / self.rows


@dataclass(frozen=True, eq=False)
class NumberScores:
    """Predicted numbers beside true ones."""

    truth: Floats
    predicted: Floats

    @property
    def rows(self) -> int:
        return len(self.truth)

    @cached_property
    def errors(self) -> Floats:
        return self.predicted - self.truth

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean(self.errors**2))

    @property
    def interval(self) -> tuple[float, float]:
        """The RMSE's 95% interval, by the normal approximation to the mean squared error."""
        squares = (self.errors / (self.rmse or 1.0)) ** 2
        reach = Z_95 * float(squares.std()) / math.sqrt(max(self.rows - 1, 1))
        return self.rmse * math.sqrt(max(1 - reach, 0)), self.rmse * math.sqrt(1 + reach)

    @property
    def mae(self) -> float:
        return float(abs(self.errors).mean())

    @property
    def baseline(self) -> float:
        """The RMSE of always answering the mean."""
        return float(self.truth.std())

    @property
    def r2(self) -> float:
        """As in scikit-learn, a constant target scores 1 if it is met exactly and 0 if not."""
        return 1 - (self.rmse / self.baseline) ** 2 if self.baseline else float(self.rmse == 0)


Scores = ClassScores | NumberScores


def headline(scores: Scores) -> tuple[Phrase, float, float]:
    """The one measure that a model is judged by, its value and its standard error."""
    if isinstance(scores, NumberScores):
        return RMSE, scores.rmse, (scores.interval[1] - scores.rmse) / Z_95
    if scores.costs is None:
        measure, each = ACCURACY, scores.truth == scores.decided
    else:
        measure, each = COST, scores.costs[scores.truth, scores.decided]
    return measure, float(each.mean()), float(each.std()) / math.sqrt(scores.rows)


def scores(model: Model, truth: Array, values: Floats, output: int = 0) -> Scores:
    """Judge one output. `truth` is shaped like `Sample.targets`, `values` like `Model.values`."""
    classes = model.schema.targets[output].classes
    if classes is None:
        return NumberScores(truth[output], values[:, output, 0])
    probabilities = values[:, output, : len(classes)]
    decided = model.decide(probabilities)
    return ClassScores(classes, truth[output], decided, probabilities, model.costs)


def evaluate(model: Model, sample: Sample, output: int = 0) -> Scores:
    """The model's figures on these rows."""
    return scores(model, sample.targets, model.values(sample.columns), output)
