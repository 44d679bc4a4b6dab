"""From `sample_weight` and `class_weight` to one weight per row."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.data.categories import positions
from hornbeam.data.cells import quoted, row_name
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Target


def row_weights(
    sample_weight: Any, class_weight: Any, targets: Sequence[Target], encoded: Array
) -> Floats | None:
    """The product of the two, or None where every row weighs 1."""
    if sample_weight is None and class_weight is None:
        return None
    n_rows = encoded.shape[1]
    weights = np.ones(n_rows) if sample_weight is None else _sample_weights(sample_weight, n_rows)
    with np.errstate(over="ignore"):
        if class_weight is not None:
            per_output = _per_output(class_weight, len(targets))
            for given, target, codes in zip(per_output, targets, encoded, strict=True):
                weights = weights * _class_weights(given, target, codes)[codes]
        total = weights.sum()
    if total == 0:
        raise HornbeamError("Every weight is zero. Give at least one row a positive weight.")
    if not np.isfinite(total):
        raise HornbeamError("The weights are too large to add up. Divide them by a constant.")
    return weights


def _sample_weights(given: Any, n_rows: int) -> Floats:
    try:
        weights = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise HornbeamError("sample_weight must hold numbers, one for each row.") from error
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise HornbeamError(
            f"sample_weight.shape == {weights.shape}, expected ({n_rows},). Give one for each row."
        )
    if n_rows and not (weights.min() >= 0 and weights.max() < np.inf):
        row = int(np.argmin((weights >= 0) & (weights < np.inf)))
        raise HornbeamError(
            f"sample_weight is {weights[row]:g} in {row_name(row)}. "
            "Weights must be finite and not negative."
        )
    return np.require(weights, requirements=["C", "A"])


def _per_output(class_weight: Any, n_outputs: int) -> list[Any]:
    if isinstance(class_weight, str):
        return [class_weight] * n_outputs
    per_output = [class_weight] if isinstance(class_weight, Mapping) else list(class_weight)
    if len(per_output) != n_outputs:
        raise HornbeamError(
            "The number of elements in class_weight should match number of outputs. "
            f"Give a list of {n_outputs} dicts."
        )
    return per_output


def _class_weights(given: Any, target: Target, codes: Ints) -> Floats:
    assert target.classes is not None
    labels = target.classes.tolist()
    if isinstance(given, str) and given == "balanced":
        counts = np.bincount(codes, minlength=len(labels))
        return np.asarray(len(codes) / (np.count_nonzero(counts) * np.maximum(counts, 1)))
    if not isinstance(given, Mapping):
        raise HornbeamError('Each item of class_weight must be a dict of weights, or "balanced".')
    found = positions(list(given), labels)
    # A fold may lack a class, so a spare name is a slip only while some class has no weight.
    if -1 in found and len(set(found) - {-1}) < len(labels):
        raise HornbeamError(
            f"class_weight names {quoted(list(given)[found.index(-1)])}, which is not a class. "
            f"The classes include {', '.join(map(quoted, labels[:10]))}."
        )
    weights = np.ones(len(labels) + 1)
    for position, (label, weight) in zip(found, given.items(), strict=True):
        if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
            raise HornbeamError(
                f"class_weight gives {quoted(label)} the weight {quoted(weight)}. "
                "Weights must be finite and not negative."
            )
        weights[position] = weight
    return weights
