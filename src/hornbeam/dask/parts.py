"""The second pass: each partition encoded, with a few of its rows drawn for the driver."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dask.sizeof import sizeof

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.dask.census import Census, Roles, in_partition
from hornbeam.data.encoding import encode_columns
from hornbeam.data.targets import encode_targets
from hornbeam.data.weights import row_weights
from hornbeam.explain.holdout import subsample
from hornbeam.growth.settings import Sample
from hornbeam.tree.columns import Columns


@sizeof.register(Sample)  # type: ignore[untyped-decorator]
def _bytes_of(sample: Sample) -> int:
    """Dask spills and places data by its size."""
    columns = sample.columns
    cells = sum(column.nbytes for column in columns.store) if columns.n_rows else 0
    return int(cells + sample.targets.nbytes + sizeof(sample.weights))


class Digest(NamedTuple):
    """What the driver learns of a partition."""

    drawn: Sample
    n_weighty: int
    weight: float
    some_weights: Floats
    """The least and greatest above zero, and one that is not whole if any is not."""
    blanks: Ints
    """Per feature."""
    target_range: Array


class Part(NamedTuple):
    """A partition. Its columns leave out the features, whose levels may be long."""

    sample: Sample
    drawn: Ints
    digest: Digest


def class_factors(class_weight: Any, census: Census) -> Floats | None:
    """Each class's weight, as the whole table sets it."""
    if class_weight is None:
        return None
    counts = census.class_rows
    if isinstance(class_weight, str):
        return np.asarray(census.n_rows / (len(counts) * counts))
    return row_weights(None, class_weight, census.schema.targets, np.arange(len(counts))[None])


def _weights(given: pd.Series | None, factors: Floats | None, labels: Array) -> Floats | None:
    weights = None
    if given is not None:
        # One partition may well have no weight at all.
        weightless = bool(given.notna().all() and (given == 0).all())
        weights = np.zeros(len(given)) if weightless else row_weights(given, None, (), labels)
    if factors is None:
        return weights
    by_class: Floats = factors[labels[0]]
    return by_class if weights is None else weights * by_class


def weighty_rows(sample: Sample) -> Ints:
    if sample.weights is None:
        return np.arange(sample.n_rows, dtype=np.uint32)
    return np.flatnonzero(sample.weights).astype(np.uint32)


def encode(
    frame: pd.DataFrame,
    number: int,
    census: Census,
    roles: Roles,
    factors: Floats | None,
    draw: tuple[float, int],
) -> Part:
    """`draw` is the share of rows to draw, and the seed."""
    schema, n_rows = census.schema, len(frame)
    with in_partition(number):
        columns = encode_columns(frame[roles.features].rename(columns=str), schema)
        targets = encode_targets(frame[roles.target], n_rows, schema.targets)
        weights = _weights(None if roles.weight is None else frame[roles.weight], factors, targets)
    store = [columns.column(feature) for feature in range(len(schema.features))]
    n_classes = (len(census.class_rows),) if len(census.class_rows) else ()
    sample = Sample(Columns(store, (), n_rows), targets, n_classes, weights)
    rows, rng = weighty_rows(sample), np.random.default_rng([draw[1], number])
    drawn = np.sort(rng.choice(rows, rng.binomial(len(rows), draw[0]), replace=False))
    if draw[0] == 1:  # Fractions of the rows count the weightless ones too.
        drawn = np.arange(n_rows, dtype=np.uint32)
    return Part(sample, drawn, _digest(sample, drawn))


def _digest(sample: Sample, drawn: Ints) -> Digest:
    weights, n_rows = sample.weights, sample.n_rows
    positive = np.ones(1) if weights is None else weights[weights > 0]
    return Digest(
        subsample(sample, drawn),
        n_rows if weights is None else len(positive),
        n_rows if weights is None else float(weights.sum()),
        np.append(_range(positive), positive[positive != np.rint(positive)][:1]),
        np.array([np.count_nonzero(np.isnan(column)) for column in sample.columns.store]),
        _range(sample.targets),
    )


def _range(values: Array) -> Array:
    return np.array([values.min(), values.max()] if values.size else [])


def joined(samples: Sequence[Sample]) -> Sample:
    """The rows of these parts of one table, in order."""
    stores = zip(*(sample.columns.store for sample in samples), strict=True)
    store = [np.concatenate(pieces) for pieces in stores]
    weights = [sample.weights for sample in samples if sample.weights is not None]
    return Sample(
        Columns(store, (), len(store[0])),
        np.concatenate([sample.targets for sample in samples], axis=1),
        samples[0].n_classes,
        np.concatenate(weights) if weights else None,
    )
