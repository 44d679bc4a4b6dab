"""Fitting and predicting, as all the learners do them."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.metadata_routing import UNUSED

from hornbeam.arrays import Array, Ints
from hornbeam.atomic import PathLike
from hornbeam.estimators.editing import Editing
from hornbeam.estimators.explaining import Explaining
from hornbeam.estimators.exporting import Exporting
from hornbeam.estimators.progress import progress_for
from hornbeam.estimators.viewing import Viewing
from hornbeam.tree import routing


class TreeEstimator(Explaining, Viewing, Exporting, Editing):
    """A learner of one tree. `check_input` is accepted and ignored: the checks are cheap."""

    __metadata_request__fit = {"check_input": UNUSED}  # noqa: RUF012
    __metadata_request__predict = {"check_input": UNUSED}  # noqa: RUF012

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Learn a tree from the table `X` and the target `y`, which may have several columns."""
        schema, sample = self._encode(X, y, sample_weight)
        progress = progress_for(self.verbose, type(self).__name__)
        self.model_ = self._learn(schema, sample, progress)
        if progress:
            progress(1.0)
        return self

    def predict(self, X: Any, check_input: bool = True) -> Array:
        """Each row's class or number; a column for each output if there are several."""
        answers = self.model_.predict(self._columns(X, lazily=True), self.n_jobs)
        if len(answers) == 1:
            return answers[0]
        mixed = len({answer.dtype.kind for answer in answers}) > 1
        return np.stack(answers, axis=1, dtype=object if mixed else None)

    def apply(self, X: Any, check_input: bool = True) -> Ints:
        """The id of the leaf that each row reaches."""
        return routing.apply(self.tree_, self._columns(X, lazily=True), self.n_jobs)

    def decision_path(self, X: Any, check_input: bool = True) -> Any:
        """A sparse (rows, nodes) matrix that marks the nodes each row passes."""
        return routing.paths(self.tree_, self._columns(X))

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, which `hornbeam.load` reads."""
        from hornbeam.estimators.persistence import save

        save(self, path)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


class TreeClassifier(MultiOutputMixin, ClassifierMixin, TreeEstimator):
    """A learner of classes."""

    __metadata_request__predict_proba = {"check_input": UNUSED}  # noqa: RUF012

    @property
    def classes_(self) -> Any:
        """The labels in sorted order; a list of such arrays if there are several outputs."""
        return _single([target.classes for target in self.model_.schema.targets])

    @property
    def n_classes_(self) -> Any:
        """The number of classes; an array of them if there are several outputs."""
        return _single(self.tree_.n_classes)

    def predict_proba(self, X: Any, check_input: bool = True) -> Any:
        """(rows, classes) in the order of `classes_`; a list of them for several outputs."""
        values = self.model_.values(self._columns(X, lazily=True), self.n_jobs)
        if values.shape[1] == 1:
            return values[:, 0]
        return [values[:, k, :width] for k, width in enumerate(self.tree_.n_classes)]

    def predict_log_proba(self, X: Any) -> Any:
        """The natural logarithm of `predict_proba`."""
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return [np.log(part) for part in shares] if isinstance(shares, list) else np.log(shares)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class TreeRegressor(MultiOutputMixin, RegressorMixin, TreeEstimator):
    """A learner of numbers."""

    _classifies = False
    class_weight = None


def _single(per_output: Any) -> Any:
    return per_output[0] if len(per_output) == 1 else per_output
